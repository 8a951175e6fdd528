/* Many walks take one step each in turn, so that the processor overlaps their loads and has no branch to guess. */
#include "model/trees_scoring.h"

enum { WALKS = 1024 };

typedef struct {
    uint32_t root;
    uint32_t node;
    uint32_t row;
    uint32_t number;
} Walk;

/* Sets leaves[n] to the value at which the walk with that number ends. */
static void finish_walks(const TreesForm *trees, const Matrix *x, Walk *restrict walks, size_t count,
                         float *restrict leaves)
{
    const TreeNode *nodes = trees->nodes;
    const Matrix inputs = *x;
    while (count) {
        size_t unfinished = 0;
        for (size_t w = 0; w < count; w++) {
            Walk walk = walks[w];
            const TreeNode *node = &nodes[walk.node];
            bool left = trees_go_left(trees, node, matrix_column(&inputs, node->input)[walk.row]);
            walk.node = walk.root + node->left + !left;
            __builtin_prefetch(&nodes[walk.node]);
            leaves[walk.number] = node->value;
            walks[unfinished] = walk;
            unfinished += node->kind != NODE_LEAF;
        }
        count = unfinished;
    }
}

/* Trees begin .. end - 1, for rows so few that there are at most WALKS pairs of a tree and a row. */
static void walk_together(const TreesForm *trees, size_t begin, size_t end, const Matrix *x, double *sums)
{
    Walk walks[WALKS];
    float leaves[WALKS];
    size_t count = 0;
    for (size_t row = 0, number = 0; row < x->rows; row++) {
        for (size_t t = begin; t < end; t++, number++) {
            uint32_t root = trees->roots[t];
            leaves[number] = trees->nodes[root].value;
            walks[count] = (Walk){root, root, row, number};
            count += trees->nodes[root].kind != NODE_LEAF;
        }
    }
    finish_walks(trees, x, walks, count, leaves);
    for (size_t row = 0, number = 0; row < x->rows; row++) {
        double sum = sums[row];
        for (size_t t = begin; t < end; t++, number++)
            sum += leaves[number];
        sums[row] = sum;
    }
}

void walk_trees(const TreesForm *trees, const Matrix *x, double *sums)
{
    for (size_t row = 0; row < x->rows; row += WALKS) {
        Matrix block = matrix_slice(x, row, MIN(row + WALKS, x->rows));
        size_t together = WALKS / block.rows;
        for (size_t t = 0; t < trees->tree_count; t += together)
            walk_together(trees, t, MIN(t + together, trees->tree_count), &block, sums + row);
    }
}
