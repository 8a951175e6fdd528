#include "learn/cart.h"

#include "learn/cart_split.h"
#include "numeric/order.h"

/* A node's rows are a range of one of two buffers, and its children's are the same range of the other. */
typedef struct {
    uint32_t node;
    uint32_t depth;
    uint32_t begin;
    uint32_t count;
} Pending;

typedef struct {
    const CartPlan *plan;
    Searcher *searcher;
    Drawn *buffers[2];
    uint32_t *columns; /* all of them, in the order last drawn */
    Cart *cart;
    double *gain;
} Grower;

/* How often each row is drawn. */
static void count_draws(const CartPlan *plan, Rng *rng, uint32_t *times)
{
    size_t rows = plan->train->x.rows;
    if (plan->bootstrap) {
        for (size_t draw = 0; draw < plan->draws; draw++)
            times[rng_below(rng, rows)]++;
        return;
    }
    for (size_t row = 0, wanted = plan->draws; row < rows; row++) {
        times[row] = rng_below(rng, rows - row) < wanted;
        wanted -= times[row];
    }
}

/* Returns the number of different rows. `drawn` has room for one more. */
static size_t list_drawn(const Samples *train, const uint32_t *times, Drawn *drawn)
{
    size_t count = 0;
    for (size_t row = 0; row < train->x.rows; row++) {
        float weight = (float)times[row] * (train->weight ? train->weight[row] : 1);
        drawn[count] = (Drawn){weight, weight * train->y[row], train->y[row], row};
        count += times[row] > 0;
    }
    return count;
}

static bool is_pure(const Drawn *rows, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (rows[i].y != rows[0].y)
            return false;
    return true;
}

static CartSplit find_split(const Grower *grower, const Drawn *rows, size_t count)
{
    size_t columns = grower->plan->bins->count;
    size_t tries = grower->plan->tries;
    CartSplit best = {.gain = -1};
    for (size_t tried = 0; tried < columns && (tried < tries || best.gain < 0);) {
        size_t next = tried < tries ? MIN(tries - tried, COLUMNS_TOGETHER) : 1;
        rng_draw(&grower->searcher->rng, grower->columns + tried, columns - tried, next);
        SIMD_CALL(cart_search)(grower->searcher, rows, count, grower->columns + tried, next, &best);
        tried += next;
    }
    return best;
}

/* Fills `to` with the left rows from the front and the right ones from the back, and returns the number on the left.
 * Each row is written to both ends, which is quicker than a branch. */
static size_t partition(const BinnedRows *bins, CartSplit split, const Drawn *rows, size_t count, Drawn *restrict to)
{
    /* Adding 1 to a byte wraps MISSING_BIN round to the lowest. */
    const uint8_t shift = split.missing_left;
    const uint8_t last_left = split.below + shift;
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        uint8_t bin = binned_row(bins, rows[i].row)[split.column];
        memcpy(&to[left], &rows[i], sizeof *to);
        memcpy(&to[count - 1 - i + left], &rows[i], sizeof *to);
        left += (uint8_t)(bin + shift) <= last_left;
    }
    return left;
}

static TreeNode leaf_of(const Drawn *rows, size_t count)
{
    double weight = 0;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        weight += rows[i].weight;
        sum += (double)rows[i].weight * rows[i].y;
    }
    return (TreeNode){.value = (float)(sum / weight), .cover = (float)weight};
}

/* Makes the node a leaf and returns false, or else a split with the two children that it writes. */
static bool grow_node(const Grower *grower, Pending at, Pending children[2])
{
    const CartPlan *plan = grower->plan;
    Cart *cart = grower->cart;
    const Drawn *rows = grower->buffers[at.depth % 2] + at.begin;
    CartSplit split = {.gain = -1};
    if (at.depth < plan->depth && at.count >= 2 * plan->min_leaf && !is_pure(rows, at.count))
        split = find_split(grower, rows, at.count);
    if (split.gain < 0) {
        cart->nodes[at.node] = leaf_of(rows, at.count);
        return false;
    }

    TreeNode *node = &cart->nodes[at.node];
    *node = binned_node(&plan->bins->columns[split.column], split.below, split.above, split.missing_left);
    node->left = cart->count;
    cart->count += 2;
    grower->gain[node->input] += split.gain;
    uint32_t left = partition(plan->bins, split, rows, at.count, grower->buffers[(at.depth + 1) % 2] + at.begin);
    children[0] = (Pending){node->left, at.depth + 1, at.begin, left};
    children[1] = (Pending){node->left + 1, at.depth + 1, at.begin + left, at.count - left};
    return true;
}

/* Depth first, so that a branch's rows stay in cache. The smaller child goes first, so that each node left waiting
 * has more rows than all that come after it, and 32 bits of rows need no more places than these. */
static void grow_nodes(const Grower *grower, size_t rows)
{
    Pending stack[34] = {{.count = rows}};
    for (size_t height = 1; height;) {
        Pending children[2];
        if (!grow_node(grower, stack[--height], children))
            continue;
        bool smaller = children[1].count < children[0].count;
        stack[height++] = children[!smaller];
        stack[height++] = children[smaller];
    }
}

static void add_up_covers(Cart *cart)
{
    for (size_t n = cart->count; n-- > 0;) {
        TreeNode *node = &cart->nodes[n];
        if (node->kind != NODE_LEAF)
            node->cover = cart->nodes[node->left].cover + cart->nodes[node->left + 1].cover;
    }
}

bool cart_grow(const CartPlan *plan, uint64_t seed, Arena *arena, Cart *cart, double *gain, GError **error)
{
    size_t most_rows = MIN(plan->draws, plan->train->x.rows);
    *cart = (Cart){1, arena_new(arena, TreeNode, 2 * most_rows)};
    float *gathered = arena_new(arena, float, plan->random_cuts ? (most_rows + PREFETCH_ROWS) * COLUMNS_TOGETHER : 0);
    uint32_t *times = arena_new(arena, uint32_t, plan->train->x.rows);
    Grower grower = {
        .plan = plan,
        .searcher = arena_new(arena, Searcher, 1),
        .buffers = {arena_new(arena, Drawn, most_rows + PREFETCH_ROWS),
                    arena_new(arena, Drawn, most_rows + PREFETCH_ROWS)},
        .columns = order_identity(arena, plan->bins->count),
        .cart = cart,
        .gain = gain,
    };
    if (!arena_ok(arena, error))
        return false;
    Searcher *searcher = grower.searcher;
    searcher->bins = plan->bins;
    searcher->min_leaf = (float)plan->min_leaf;
    searcher->random_cuts = plan->random_cuts;
    searcher->gathered = gathered;
    searcher->rng = (Rng){seed};

    count_draws(plan, &searcher->rng, times);
    grow_nodes(&grower, list_drawn(plan->train, times, grower.buffers[0]));
    add_up_covers(cart);
    return true;
}
