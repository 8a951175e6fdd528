/* LightGBM writes a tree as lines of "name=item item ...", with one item for each split or for each leaf. Splits are
 * numbered parents first, and a child is the number of a split, or the complement of the number of a leaf. */
#include "learn/lightgbm_trees.h"

/* The bits of a split's decision type. */
enum { IS_CATEGORY = 1, DEFAULTS_LEFT = 2, SAW_MISSING = 8 };

/* LightGBM reads any input this close to zero as zero. */
static const float NEAR_ZERO = 1e-35F;

/* The next unread item of each line. */
typedef struct {
    char *leaf_count, *inputs, *gains, *thresholds, *decisions, *lefts, *rights;
    char *leaf_values, *leaf_rows, *split_rows, *set_ends, *set_words;
} Lines;

/* Moves on to the line that starts with `name`, and returns its items. */
static char *line(char **text, const char *name)
{
    *text = strstr(*text, name) + strlen(name);
    return *text;
}

static int64_t next_integer(char **items)
{
    return g_ascii_strtoll(*items, items, 10);
}

static double next_number(char **items)
{
    return g_ascii_strtod(*items, items);
}

static Lines find_lines(char **text)
{
    Lines lines = {0};
    lines.leaf_count = line(text, "\nnum_leaves=");
    bool has_sets = *line(text, "\nnum_cat=") != '0';
    lines.inputs = line(text, "\nsplit_feature=");
    lines.gains = line(text, "\nsplit_gain=");
    lines.thresholds = line(text, "\nthreshold=");
    lines.decisions = line(text, "\ndecision_type=");
    lines.lefts = line(text, "\nleft_child=");
    lines.rights = line(text, "\nright_child=");
    lines.leaf_values = line(text, "\nleaf_value=");
    lines.leaf_rows = line(text, "\nleaf_count=");
    lines.split_rows = line(text, "\ninternal_count=");
    if (has_sets) {
        lines.set_ends = line(text, "\ncat_boundaries=");
        lines.set_words = line(text, "\ncat_threshold=");
    }
    return lines;
}

/* The float that parts all floats as LightGBM's double does. */
static float float_threshold(double threshold)
{
    if (fabs(threshold) <= NEAR_ZERO)
        return threshold < 0 ? nextafterf(-NEAR_ZERO, -INFINITY) : NEAR_ZERO;
    float nearest = (float)CLAMP(threshold, -FLT_MAX, FLT_MAX);
    return nearest > threshold ? nextafterf(nearest, -INFINITY) : nearest;
}

/* Sets are runs of 32-bit words, in the order of their splits. */
static LevelSet next_set(Lines *lines)
{
    int64_t begin = next_integer(&lines->set_ends);
    int64_t end = g_ascii_strtoll(lines->set_ends, NULL, 10);
    uint32_t words[sizeof(LevelSet) / sizeof(uint32_t)] = {0};
    for (int64_t w = 0; w < end - begin; w++)
        words[w] = (uint32_t)next_integer(&lines->set_words);
    LevelSet set;
    memcpy(&set, words, sizeof set);
    return set;
}

static TreeNode next_split(Lines *lines, Grove *grove)
{
    TreeNode node = {.input = next_integer(&lines->inputs), .cover = (float)next_integer(&lines->split_rows)};
    double threshold = next_number(&lines->thresholds);
    int64_t decision = next_integer(&lines->decisions);
    if (decision & IS_CATEGORY) {
        LevelSet set = next_set(lines);
        node.kind = NODE_CATEGORY;
        node.set = grove_add_set(grove, &set);
    } else {
        node.kind = NODE_NUMBER;
        node.threshold = float_threshold(threshold);
        /* In a column that was complete in training, missing counts as zero. */
        node.missing_left = decision & SAW_MISSING ? (decision & DEFAULTS_LEFT) != 0 : threshold >= 0;
    }
    return node;
}

/* The children of split s become nodes 2s + 1 and 2s + 2. */
static void read_tree(Lines lines, Grove *grove)
{
    size_t leaves = next_integer(&lines.leaf_count);
    Plot plot = grove_add_tree(grove, 2 * leaves - 1);
    g_autofree uint32_t *places = g_new0(uint32_t, 2 * leaves);
    uint32_t *place_of = places + leaves; /* by child number, which is negative for a leaf */
    for (size_t s = 0; s + 1 < leaves; s++) {
        TreeNode *node = &plot.nodes[place_of[s]];
        *node = next_split(&lines, grove);
        node->left = 2 * s + 1;
        plot.gains[place_of[s]] = (float)next_number(&lines.gains);
        place_of[next_integer(&lines.lefts)] = node->left;
        place_of[next_integer(&lines.rights)] = node->left + 1;
    }
    for (int64_t leaf = 0; leaf < (int64_t)leaves; leaf++) {
        TreeNode *node = &plot.nodes[place_of[~leaf]];
        node->value = (float)next_number(&lines.leaf_values);
        node->cover = (float)next_integer(&lines.leaf_rows);
    }
}

void lightgbm_read_trees(const char *model, Grove *grove)
{
    for (char *text = strstr(model, "\nTree="); text; text = strstr(text, "\nTree="))
        read_tree(find_lines(&text), grove);
}
