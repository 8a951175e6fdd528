/* The dragonfly algorithm (Mirjalili, 2016). Over its neighbours j, an agent at X feels
 *
 *     separation S = -sum (X - Xj)     alignment A = mean of their steps     cohesion C = mean Xj - X
 *     food F = best - X                enemy E = worst + X, with the plus as published
 *
 * and its step becomes sS + aA + cC + fF + eE + w x its last step. */
#include "select/swarm.h"

#include <math.h>

static const double CONTINUOUS_STEP = 0.1;

/* Mantegna's Levy flight. The deviation is that which his formula gives for this exponent. */
static const double LEVY_EXPONENT = 1.5;
static const double LEVY_DEVIATION = 0.6965745;

static const ParamSpec dragonfly_params[] = {
    SWARM_PARAMS,
    PARAM_BOOL(SwarmParams, continuous, "no", "Fly through the unit cube, with Levy flights, instead of flipping bits"),
    {0},
};

typedef struct {
    double separation, alignment, cohesion, food, enemy, inertia;
} Urges;

static Urges draw_urges(Swarm *swarm)
{
    double q = fmax(0, 0.1 - 0.2 * swarm->progress);
    Urges urges = {.enemy = q, .inertia = swarm_inertia(swarm)};
    urges.separation = 2 * rng_uniform(&swarm->rng) * q;
    urges.alignment = 2 * rng_uniform(&swarm->rng) * q;
    urges.cohesion = 2 * rng_uniform(&swarm->rng) * q;
    urges.food = 2 * rng_uniform(&swarm->rng);
    return urges;
}

static bool are_neighbours(const Swarm *swarm, size_t a, size_t b)
{
    if (!swarm->params->continuous)
        return true;
    double squares = 0;
    for (size_t axis = 0; axis < swarm->axes; axis++) {
        double difference = swarm->positions[a * swarm->axes + axis] - swarm->positions[b * swarm->axes + axis];
        squares += difference * difference;
    }
    return sqrt(squares / (double)swarm->axes) <= 0.25 + 2 * swarm->progress;
}

/* Leaves the sums of its neighbours' positions and steps in the agent's next ones, and returns how many they are. */
static size_t add_up_neighbours(const Swarm *swarm, size_t agent)
{
    size_t axes = swarm->axes;
    float *positions = memset(swarm->next_positions + agent * axes, 0, axes * sizeof(float));
    float *steps = memset(swarm->next_steps + agent * axes, 0, axes * sizeof(float));
    size_t count = 0;
    for (size_t other = 0; other < swarm->agents; other++) {
        if (other == agent || !are_neighbours(swarm, agent, other))
            continue;
        count++;
        for (size_t axis = 0; axis < axes; axis++) {
            positions[axis] += swarm->positions[other * axes + axis];
            steps[axis] += swarm->steps[other * axes + axis];
        }
    }
    return count;
}

static double step_at(const Swarm *swarm, const Urges *urges, size_t agent, size_t axis, double neighbours)
{
    size_t at = agent * swarm->axes + axis;
    double x = swarm->positions[at];
    double separation = swarm->next_positions[at] - neighbours * x;
    double alignment = swarm->next_steps[at] / neighbours;
    double cohesion = swarm->next_positions[at] / neighbours - x;
    double step = urges->separation * separation + urges->alignment * alignment + urges->cohesion * cohesion +
                  urges->food * (swarm->best[axis] - x) + urges->enemy * (swarm->worst[axis] + x) +
                  urges->inertia * swarm->steps[at];
    double longest = swarm->params->continuous ? CONTINUOUS_STEP : BINARY_STEP;
    return CLAMP(step, -longest, longest);
}

static double levy(Rng *rng)
{
    double u = rng_normal(rng);
    return 0.01 * LEVY_DEVIATION * u / pow(fabs(rng_normal(rng)), 1 / LEVY_EXPONENT);
}

void dragonfly_move(Swarm *swarm)
{
    Urges urges = draw_urges(swarm);
    for (size_t agent = 0; agent < swarm->agents; agent++) {
        size_t neighbours = add_up_neighbours(swarm, agent);
        for (size_t axis = 0, at = agent * swarm->axes; axis < swarm->axes; axis++, at++) {
            double x = swarm->positions[at];
            double step = neighbours ? step_at(swarm, &urges, agent, axis, (double)neighbours) : 0;
            if (swarm->params->continuous)
                x += neighbours ? step : levy(&swarm->rng) * x;
            else if (rng_uniform(&swarm->rng) < fabs(step) / sqrt(1 + step * step))
                x = 1 - x;
            swarm->next_positions[at] = (float)CLAMP(x, 0, 1);
            swarm->next_steps[at] = (float)step;
        }
    }
}

static Selection *select_columns(const Selecting *job, GError **error)
{
    return swarm_select(job, dragonfly_move, error);
}

const Selector dragonfly_selector = {
    {"dragonfly", "Searches subsets of columns with a swarm of dragonflies", dragonfly_params, sizeof(SwarmParams),
     NULL},
    SWARM_HEADINGS,
    select_columns,
};
