#include "select/swarm.h"

#include "base/tasks.h"
#include "numeric/order.h"
#include "select/fitness.h"

#include <math.h>

const ParamSpec swarm_params[] = {SWARM_PARAMS, {0}};

/* Every distinct subset that has been tried. */
typedef struct {
    Fitness judge;
    GHashTable *places; /* from a mask to its place in `fitness` */
    size_t count, scored;
    size_t best; /* the first with the lowest fitness */
    bool *masks;
    double *fitness;
} Trials;

static bool *mask_of(const Trials *trials, size_t trial)
{
    return trials->masks + trial * trials->judge.axes;
}

/* Where the fitness of that position is, or will be once the new trials are scored. */
static const double *enter(Trials *trials, const float *position)
{
    bool *mask = mask_of(trials, trials->count);
    for (size_t axis = 0; axis < trials->judge.axes; axis++)
        mask[axis] = position[axis] > 0.5F;
    g_autoptr(GBytes) key = g_bytes_new_static(mask, trials->judge.axes);
    double *fitness = g_hash_table_lookup(trials->places, key);
    if (!fitness) {
        fitness = &trials->fitness[trials->count++];
        g_hash_table_insert(trials->places, g_steal_pointer(&key), fitness);
    }
    return fitness;
}

static bool score_trial(void *context, size_t index, GError **error)
{
    const Trials *trials = context;
    size_t trial = trials->scored + index;
    return fitness_of(&trials->judge, mask_of(trials, trial), &trials->fitness[trial], error);
}

static bool score_agents(Swarm *swarm, Trials *trials, GError **error)
{
    g_autofree const double **places = g_new(const double *, swarm->agents);
    for (size_t agent = 0; agent < swarm->agents; agent++)
        places[agent] = enter(trials, swarm->positions + agent * swarm->axes);
    if (!tasks_run(trials->count - trials->scored, score_trial, trials, error))
        return false;
    size_t was_best = trials->best;
    for (; trials->scored < trials->count; trials->scored++)
        if (trials->fitness[trials->scored] < trials->fitness[trials->best])
            trials->best = trials->scored;
    for (size_t agent = 0; agent < swarm->agents; agent++)
        swarm->fitness[agent] = *places[agent];
    return trials->best == was_best || fitness_expect(&trials->judge, mask_of(trials, trials->best), error);
}

/* The fitness of the positions that the swarm remembers. */
typedef struct {
    double best, worst;
    double *own_bests;
} Records;

static void remember(const Swarm *swarm, Records *records)
{
    size_t size = swarm->axes * sizeof(float);
    for (size_t agent = 0; agent < swarm->agents; agent++) {
        const float *position = swarm->positions + agent * swarm->axes;
        double fitness = swarm->fitness[agent];
        if (fitness < records->own_bests[agent]) {
            records->own_bests[agent] = fitness;
            memcpy(swarm->own_bests + agent * swarm->axes, position, size);
        }
        if (fitness < records->best) {
            records->best = fitness;
            memcpy(swarm->best, position, size);
        }
        if (fitness > records->worst) {
            records->worst = fitness;
            memcpy(swarm->worst, position, size);
        }
    }
}

/* Check the arena. */
static Swarm swarm_new(Arena *arena, const Selecting *job, size_t axes)
{
    const SwarmParams *params = job->params;
    size_t cells = params->agents * axes;
    Swarm swarm = {
        .params = params,
        .agents = params->agents,
        .axes = axes,
        .rng = rng_stream(job->seed, 1),
        .positions = arena_new(arena, float, cells),
        .steps = arena_new(arena, float, cells),
        .fitness = arena_new(arena, double, params->agents),
        .own_bests = arena_new(arena, float, cells),
        .best = arena_new(arena, float, axes),
        .worst = arena_new(arena, float, axes),
        .next_positions = arena_new(arena, float, cells),
        .next_steps = arena_new(arena, float, cells),
    };
    for (size_t i = 0; swarm.positions && i < cells; i++) {
        double place = rng_uniform(&swarm.rng);
        swarm.positions[i] = (float)(params->continuous ? place : round(place));
    }
    return swarm;
}

static bool fly(Arena *arena, const Selecting *job, Move move, Trials *trials, CurvePoint *curve, GError **error)
{
    Swarm swarm = swarm_new(arena, job, trials->judge.axes);
    Records records = {INFINITY, -INFINITY, arena_new(arena, double, swarm.agents)};
    if (!arena_ok(arena, error))
        return false;
    for (size_t agent = 0; agent < swarm.agents; agent++)
        records.own_bests[agent] = INFINITY;

    for (int t = 0; t < swarm.params->iterations; t++) {
        if (!score_agents(&swarm, trials, error))
            return false;
        remember(&swarm, &records);
        curve[t] = (CurvePoint){t + 1, records.best};
        swarm.progress = (double)t / swarm.params->iterations;
        move(&swarm);
        memcpy(swarm.positions, swarm.next_positions, swarm.agents * swarm.axes * sizeof(float));
        memcpy(swarm.steps, swarm.next_steps, swarm.agents * swarm.axes * sizeof(float));
    }
    return true;
}

/* Scores the columns, and marks those of the best subset. */
static bool tally(Arena *arena, const Trials *trials, double *scores, bool *chosen, GError **error)
{
    const uint32_t *best_first = order_ascending(arena, trials->fitness, trials->count);
    if (!arena_ok(arena, error))
        return false;
    size_t leading = (trials->count + 9) / 10;
    for (size_t axis = 0; axis < trials->judge.axes; axis++) {
        size_t holders = 0;
        for (size_t i = 0; i < leading; i++)
            holders += mask_of(trials, best_first[i])[axis];
        uint32_t column = trials->judge.space.axes[axis].column;
        scores[column] = (double)holders / (double)leading;
        chosen[column] = mask_of(trials, trials->best)[axis];
    }
    return true;
}

static bool search(const Selecting *job, Move move, Selection *selection, bool *chosen, GError **error)
{
    const SwarmParams *params = job->params;
    g_auto(Arena) arena = {0};
    g_autoptr(GHashTable) places =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    Trials trials = {.places = places};
    if (!fitness_prepare(&arena, job, params->error, &trials.judge, error))
        return false;
    if (!trials.judge.axes)
        return true;
    size_t most = (size_t)params->agents * params->iterations;
    trials.masks = arena_alloc(&arena, most, trials.judge.axes);
    trials.fitness = arena_new(&arena, double, most);
    selection->curve_length = params->iterations;
    return fly(&arena, job, move, &trials, selection->curve, error) &&
           tally(&arena, &trials, selection->scores, chosen, error);
}

Selection *swarm_select(const Selecting *job, Move move, GError **error)
{
    const SwarmParams *params = job->params;
    size_t columns = job->train->x.columns;
    g_autoptr(Selection) selection = g_new0(Selection, 1);
    Arena *arena = &selection->arena;
    selection->columns = arena_new(arena, uint32_t, columns);
    selection->scores = arena_new(arena, double, columns);
    selection->curve = arena_new(arena, CurvePoint, params->iterations);
    bool *chosen = arena_new(arena, bool, columns);
    if (!arena_ok(arena, error) || !search(job, move, selection, chosen, error))
        return NULL;

    if (!memchr(chosen, true, columns)) {
        notes_add(job->notes, "the search for columns found nothing to choose them by, and kept them all");
        memset(chosen, true, columns);
    }
    const uint32_t *best_first = order_descending(arena, selection->scores, columns);
    if (!arena_ok(arena, error))
        return NULL;
    for (size_t i = 0; i < columns; i++)
        if (chosen[best_first[i]])
            selection->columns[selection->count++] = best_first[i];
    return g_steal_pointer(&selection);
}
