/* A plain genetic algorithm (Holland, 1975): tournaments of two, one-point crossover, one mutation to a child on
 * average, and one elite. */
#include "select/swarm.h"

static const double CROSSOVER_CHANCE = 0.8;

static const float *tournament(Swarm *swarm)
{
    size_t a = rng_below(&swarm->rng, swarm->agents);
    size_t b = rng_below(&swarm->rng, swarm->agents);
    return swarm->positions + (swarm->fitness[b] < swarm->fitness[a] ? b : a) * swarm->axes;
}

void genetic_move(Swarm *swarm)
{
    size_t axes = swarm->axes;
    memcpy(swarm->next_positions, swarm->best, axes * sizeof(float));
    for (size_t child = 1; child < swarm->agents; child++) {
        const float *mother = tournament(swarm);
        const float *father = tournament(swarm);
        size_t cut = rng_uniform(&swarm->rng) < CROSSOVER_CHANCE ? 1 + rng_below(&swarm->rng, axes - 1) : axes;
        for (size_t axis = 0; axis < axes; axis++) {
            float gene = axis < cut ? mother[axis] : father[axis];
            swarm->next_positions[child * axes + axis] = rng_below(&swarm->rng, axes) ? gene : 1 - gene;
        }
    }
}

static Selection *select_columns(const Selecting *job, GError **error)
{
    return swarm_select(job, genetic_move, error);
}

const Selector genetic_selector = {
    {"genetic", "Breeds subsets of columns", swarm_params, sizeof(SwarmParams), NULL},
    SWARM_HEADINGS,
    select_columns,
};
