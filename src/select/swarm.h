/* The search that the wrapper selectors share. Agents stand in the unit cube, with an axis for each column, and choose
 * the columns where they stand above a half. Each iteration scores them all, and then the method moves them. */
#pragma once

#include "base/rng.h"
#include "select/selector.h"

typedef struct {
    int agents;
    int iterations;
    int error;       /* a FitnessError */
    bool continuous; /* the dragonfly's alone: agents start anywhere in the cube, not at its corners */
} SwarmParams;

#define SWARM_PARAMS                                                                                                   \
    PARAM_INT(SwarmParams, agents, 2, 200, "10", "Subsets of columns that are tried in each iteration"),               \
        PARAM_INT(SwarmParams, iterations, 1, 10000, "100", "Rounds of the search"),                                   \
        PARAM_CHOICE(SwarmParams, error, "balanced|plain", "balanced",                                                 \
                     "Whether both classes count alike, or every row")

extern const ParamSpec swarm_params[];

/* Each array of floats has `axes` of them for every agent, or just once. */
typedef struct {
    const SwarmParams *params;
    size_t agents, axes;
    double progress; /* t / T */
    Rng rng;
    float *positions, *steps;
    double *fitness;     /* of each position; lower is better */
    float *own_bests;    /* each agent's best position so far */
    float *best, *worst; /* of any agent so far */
    float *next_positions, *next_steps;
} Swarm;

/* Fills next_positions, and next_steps if the method has steps. */
typedef void (*Move)(Swarm *swarm);

/* The job's parameters are SwarmParams. A column's score is the share of the best tenth of all subsets tried that
 * hold it. */
Selection *swarm_select(const Selecting *job, Move move, GError **error);

/* The rest of a Selector, after its Method and before its function. */
#define SWARM_HEADINGS "share of best subsets", "iteration", "best fitness"

/* w, the share of its last step that an agent keeps. */
static inline double swarm_inertia(const Swarm *swarm)
{
    return 0.9 - 0.5 * swarm->progress;
}

/* The longest step along an axis for an agent that keeps to the corners. */
#define BINARY_STEP 6.0

void dragonfly_move(Swarm *swarm);
void genetic_move(Swarm *swarm);
void particle_swarm_move(Swarm *swarm);

extern const Selector dragonfly_selector, genetic_selector, particle_swarm_selector;
