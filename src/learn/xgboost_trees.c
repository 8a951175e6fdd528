/* In UBJSON, XGBoost writes a tree as arrays with an item for each node, in the alphabetical order of their names. An
 * array is its name, "[$", a letter for the type, "#L", a 64-bit count, and the items, all big-endian. Nodes are laid
 * out as ours are, but a number goes left if below its threshold, and the levels in a set go right. */
#include "learn/xgboost_trees.h"

typedef struct {
    const char *next;
    const char *end;
} Reader;

typedef struct {
    const char *items;
    size_t count;
    size_t item_size;
} Array;

static uint64_t big_endian(const char *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | (uint8_t)bytes[i];
    return value;
}

/* Moves past the next array whose name and opening are `key`. It has no items if there is none. */
static Array next_array(Reader *reader, const char *key)
{
    const char *found = memmem(reader->next, reader->end - reader->next, key, strlen(key));
    if (!found)
        return (Array){0};
    const char *type = found + strlen(key);
    const char *count = type + strlen("d#L");
    Array array = {count + sizeof(uint64_t), big_endian(count, sizeof(uint64_t)),
                   *type == 'U'   ? 1
                   : *type == 'L' ? 8
                                  : 4};
    reader->next = array.items + array.count * array.item_size;
    return array;
}

static uint32_t integer_at(Array array, size_t index)
{
    return (uint32_t)big_endian(array.items + index * array.item_size, array.item_size);
}

static float float_at(Array array, size_t index)
{
    uint32_t bits = integer_at(array, index);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static LevelSet all_levels_but(Array levels, size_t begin, size_t count)
{
    LevelSet set = {0};
    for (size_t i = begin; i < begin + count; i++)
        level_set_add(&set, integer_at(levels, i));
    for (size_t b = 0; b < sizeof set.bits; b++)
        set.bits[b] = ~set.bits[b];
    return set;
}

/* False if no tree is left. */
static bool read_tree(Reader *reader, Grove *grove)
{
    Array levels = next_array(reader, "categories[$");
    Array set_nodes = next_array(reader, "categories_nodes[$");
    Array set_begins = next_array(reader, "categories_segments[$");
    Array set_sizes = next_array(reader, "categories_sizes[$");
    Array missing_left = next_array(reader, "default_left[$");
    Array lefts = next_array(reader, "left_children[$");
    Array gains = next_array(reader, "loss_changes[$");
    Array values = next_array(reader, "split_conditions[$");
    Array inputs = next_array(reader, "split_indices[$");
    Array hessians = next_array(reader, "sum_hessian[$");
    if (lefts.count == 0)
        return false;

    Plot plot = grove_add_tree(grove, lefts.count);
    for (size_t n = 0; n < lefts.count; n++) {
        TreeNode *node = &plot.nodes[n];
        *node = (TreeNode){.value = float_at(values, n), .cover = fmaxf(float_at(hessians, n), 0)};
        if (integer_at(lefts, n) == UINT32_MAX)
            continue;
        node->kind = NODE_NUMBER;
        node->threshold = nextafterf(node->value, -INFINITY);
        node->left = integer_at(lefts, n);
        node->input = integer_at(inputs, n);
        node->missing_left = integer_at(missing_left, n);
        plot.gains[n] = float_at(gains, n);
    }
    for (size_t s = 0; s < set_nodes.count; s++) {
        LevelSet set = all_levels_but(levels, integer_at(set_begins, s), integer_at(set_sizes, s));
        TreeNode *node = &plot.nodes[integer_at(set_nodes, s)];
        node->kind = NODE_CATEGORY;
        node->set = grove_add_set(grove, &set);
    }
    return true;
}

void xgboost_read_trees(const char *model, size_t size, Grove *grove)
{
    Reader reader = {model, model + size};
    while (read_tree(&reader, grove))
        continue;
}
