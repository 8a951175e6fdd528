/* A recipe is a short key file that names a resampler, a selector, members, a combiner and their parameters.
 * docs/recipes.md describes it. A Recipe never changes; editing one makes another. */
#pragma once

#include "base/embedded.h"
#include "learn/learner.h"

typedef enum { USE_ALWAYS, USE_NEVER, USE_IF_CHOSEN, USE_FOR_PASS_FAIL, USE_FOR_MEASUREMENT } Use;

/* What a member's section may say besides its learner's parameters. */
typedef struct {
    int use;
    int patience;
    int columns;
    double emphasis;
    int pairs;
} MemberOptions;

typedef struct {
    int folds;
    int forward_folds;
    int pooled_folds;
    int refits;
    double good_per_defect;
    int max_rows;
    double recency;
    bool impute;
} RecipeOptions;

typedef struct {
    int inputs; /* 0 for log-odds, 1 for probabilities */
} CombineOptions;

extern const Method member_options, recipe_options, combine_options;

/* One section of the file: a method with its parameters, and the section's own options. Either may be NULL. */
typedef struct {
    char *name;
    Params *params;
    Params *options;
} Stage;

/* Values to try for one parameter. */
typedef struct {
    char *stage;
    char *name;
    GStrv values;
} Axis;

typedef struct {
    char *name;
    GKeyFile *file;
    Stage general, resample, select, combine;
    GPtrArray *members; /* of Stage */
    GPtrArray *grid;    /* of Axis, in the file's order */
    int metric;         /* the Metric to tune for, or -1 for the goal's usual one */
} Recipe;

extern const Embedded builtin_recipes[];

/* A built-in recipe, or else the file of that name. */
Recipe *recipe_load(const char *name, GError **error);

Recipe *recipe_parse(const char *name, const char *text, GError **error);

/* The recipe with each "STAGE.NAME=VALUE" applied; "NAME=VALUE" will do where only one stage has that parameter.
 * `settings` ends with NULL, or is NULL. A parameter that is set is no longer tuned. */
Recipe *recipe_with(const Recipe *recipe, char *const *settings, GError **error);

void recipe_free(Recipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recipe, recipe_free)

char *recipe_text(const Recipe *recipe);

/* The stage of that name, or NULL. */
const Stage *recipe_stage(const Recipe *recipe, const char *name);

/* The key that names a section's method: "method" or "learner". */
const char *recipe_method_key(const char *section);

/* Whichever of the stage's parameters and options has that name, or NULL. */
Params *stage_holder_of(const Stage *stage, const char *name);

static inline const Learner *stage_learner(const Stage *stage)
{
    return (const Learner *)stage->params->method;
}

static inline const RecipeOptions *recipe_general(const Recipe *recipe)
{
    return recipe->general.options->values;
}

/* All zero for the combiner, which has other options. */
static inline MemberOptions stage_member_options(const Stage *stage)
{
    return stage->options->method == &member_options ? *(MemberOptions *)stage->options->values : (MemberOptions){0};
}

/* The members to train for this goal, which the recipe still owns. Fails if some stage cannot serve the goal. */
GPtrArray *recipe_members(const Recipe *recipe, Goal goal, bool with_candidates, GError **error);
