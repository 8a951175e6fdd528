#include "learn/grove.h"

Grove grove_empty(void)
{
    return (Grove){
        .roots = g_array_set_size(g_array_new(false, true, sizeof(uint32_t)), 1),
        .nodes = g_array_new(false, true, sizeof(TreeNode)),
        .gains = g_array_new(false, true, sizeof(float)),
        .sets = g_array_new(false, true, sizeof(LevelSet)),
    };
}

void grove_clear(Grove *grove)
{
    g_array_unref(grove->roots);
    g_array_unref(grove->nodes);
    g_array_unref(grove->gains);
    g_array_unref(grove->sets);
}

Plot grove_add_tree(Grove *grove, size_t node_count)
{
    uint32_t root = grove->nodes->len;
    uint32_t end = root + node_count;
    g_array_append_val(grove->roots, end);
    g_array_set_size(grove->nodes, end);
    g_array_set_size(grove->gains, end);
    return (Plot){&g_array_index(grove->nodes, TreeNode, root), &g_array_index(grove->gains, float, root)};
}

uint32_t grove_add_set(Grove *grove, const LevelSet *set)
{
    return g_array_append_vals(grove->sets, set, 1)->len - 1;
}

TreesForm *grove_form(const Grove *grove, size_t begin, size_t end, GError **error)
{
    const uint32_t *roots = &g_array_index(grove->roots, uint32_t, begin);
    size_t node_count = roots[end - begin] - roots[0];
    size_t set_count = 0;
    for (size_t n = 0; n < node_count; n++)
        set_count += g_array_index(grove->nodes, TreeNode, roots[0] + n).kind == NODE_CATEGORY;
    g_autoptr(TreesForm) trees = trees_new(end - begin, node_count, set_count, error);
    if (!trees)
        return NULL;

    trees->bias = grove->bias;
    for (size_t t = 0; t <= trees->tree_count; t++)
        trees->roots[t] = roots[t] - roots[0];
    for (size_t n = 0, set = 0; n < node_count; n++) {
        TreeNode *node = &trees->nodes[n];
        *node = g_array_index(grove->nodes, TreeNode, roots[0] + n);
        if (node->kind == NODE_CATEGORY) {
            trees->sets[set] = g_array_index(grove->sets, LevelSet, node->set);
            node->set = set++;
        }
    }
    return trees_finish(trees, error) ? g_steal_pointer(&trees) : NULL;
}
