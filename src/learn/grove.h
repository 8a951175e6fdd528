/* The trees taken over from a boosting library so far. */
#pragma once

#include "model/trees.h"

typedef struct {
    double bias;
    GArray *roots; /* uint32_t, as in TreesForm */
    GArray *nodes; /* TreeNode */
    GArray *gains; /* float, for each node */
    GArray *sets;  /* LevelSet */
} Grove;

Grove grove_empty(void);
void grove_clear(Grove *grove);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grove, grove_clear)

static inline size_t grove_size(const Grove *grove)
{
    return grove->roots->len - 1;
}

/* Room for one more tree, all zeros, valid until the next is added. */
typedef struct {
    TreeNode *nodes;
    float *gains;
} Plot;
Plot grove_add_tree(Grove *grove, size_t node_count);

/* Returns the set's index. */
uint32_t grove_add_set(Grove *grove, const LevelSet *set);

/* Trees begin .. end - 1, and the bias. */
TreesForm *grove_form(const Grove *grove, size_t begin, size_t end, GError **error);
