/* Binary particle swarm optimisation (Kennedy and Eberhart, 1997):
 *
 *     v <- w v + 2U (own best - x) + 2U (swarm's best - x), and each bit is set with chance 1 / (1 + exp(-v)). */
#include "numeric/logistic.h"
#include "select/swarm.h"

void particle_swarm_move(Swarm *swarm)
{
    for (size_t at = 0; at < swarm->agents * swarm->axes; at++) {
        double x = swarm->positions[at];
        double velocity = swarm_inertia(swarm) * swarm->steps[at];
        velocity += 2 * rng_uniform(&swarm->rng) * (swarm->own_bests[at] - x);
        velocity += 2 * rng_uniform(&swarm->rng) * (swarm->best[at % swarm->axes] - x);
        swarm->next_steps[at] = (float)CLAMP(velocity, -BINARY_STEP, BINARY_STEP);
        swarm->next_positions[at] = rng_uniform(&swarm->rng) < sigmoid(swarm->next_steps[at]);
    }
}

static Selection *select_columns(const Selecting *job, GError **error)
{
    return swarm_select(job, particle_swarm_move, error);
}

const Selector particle_swarm_selector = {
    {"particle-swarm", "Searches subsets of columns with a swarm of particles", swarm_params, sizeof(SwarmParams),
     NULL},
    SWARM_HEADINGS,
    select_columns,
};
