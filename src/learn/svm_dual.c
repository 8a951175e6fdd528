/* Decomposition (Joachims, 1999): solve for the rows that violate optimality most, pass their changes on to every
 * residual y - K b, and repeat. Only the working set's kernel values are stored. The others take about as long to compute
 * as to fetch from memory, so memory is linear in the rows. */
#include "learn/svm_dual.h"

#include "base/rng.h"
#include "base/tasks.h"
#include "learn/kernel_learning.h"
#include "learn/smo.h"
#include "numeric/moments.h"
#include "numeric/order.h"

enum {
    TASK_VALUES = 1 << 16,            /* kernel values in one task */
    KEPT_ROWS = WORKING_ROWS / 4, /* the most that pass from one working set to the next */
    STEPS_PER_SET = 8 * WORKING_ROWS, /* after which fresh rows gain more */
};

/* The largest violation that a solution may have; the same measure and value as LIBSVM's. */
static const double TOLERANCE = 1e-3;

/* A working set aims a little lower, since it sees the residuals in float32. */
static const double ROUNDING_ROOM = 0.9;

/* A working set, or a shrunken problem, is left once its violation is this share of the larger problem's. */
static const double SET_PROGRESS = 0.3;
static const double FRONT_PROGRESS = 0.01;

/* The problem shrinks when no more than this share of its rows are in play. */
static const double SHRINK_SHARE = 0.75;

/* The first solution grows by this factor at a time, and is kept within this violation: the width of the margin. */
static const double GROWTH = 1.2;
static const double ROUGH_TOLERANCE = 2;

/* Rows start in random order, and are moved so that those still in play come first. */
struct SvmDual {
    Arena arena;
    Kernel kernel;
    double tube;
    const Samples *samples;
    Matrix x;
    uint32_t *rows; /* the sample in each place */
    Coefficient *betas;
    double *residuals;
    bool *chosen;
    size_t steps_left;
    bool warm;      /* there is an earlier solution */
    bool set_is_all; /* the working set holds the kernel of every row */
    WorkingSet *set;
    Basis basis;
};

SvmDual *svm_dual_new(const Samples *samples, Kernel kernel, double tube, GError **error)
{
    size_t count = samples->x.rows;
    g_autoptr(SvmDual) dual = g_new0(SvmDual, 1);
    Arena *arena = &dual->arena;
    dual->kernel = kernel;
    dual->samples = samples;
    dual->tube = samples->goal == GOAL_PASS_FAIL ? 0 : tube;
    dual->rows = order_identity(arena, count);
    if (!arena_ok(arena, error))
        return NULL;
    rng_draw(&(Rng){0}, dual->rows, count, count);
    dual->x = matrix_take_rows(arena, &samples->x, dual->rows, count);
    dual->betas = arena_new(arena, Coefficient, count);
    dual->residuals = arena_new(arena, double, count);
    dual->chosen = arena_new(arena, bool, count);
    dual->set = arena_new(arena, WorkingSet, 1);
    dual->basis = basis_new(arena, WORKING_ROWS, samples->x.columns);
    if (!arena_ok(arena, error))
        return NULL;
    for (size_t i = 0; i < count; i++)
        dual->residuals[i] = signed_target(samples, dual->rows[i]);
    return g_steal_pointer(&dual);
}

void svm_dual_free(SvmDual *dual)
{
    if (!dual)
        return;
    arena_clear(&dual->arena);
    g_free(dual);
}

/* The bias must be at least a row's floor and at most its ceiling, or the row's coefficient should rise or fall. */
static double bias_floor(const SvmDual *dual, size_t i)
{
    return dual->residuals[i] + rise_offset(&dual->betas[i], dual->tube);
}

static double bias_ceiling(const SvmDual *dual, size_t i)
{
    return dual->residuals[i] + fall_offset(&dual->betas[i], dual->tube);
}

/* Changes of coefficients, on their way to the residuals of places begin .. end - 1. */
typedef struct {
    SvmDual *dual;
    size_t begin, end;
    size_t count;
    uint32_t places[WORKING_ROWS];
    float drops[WORKING_ROWS];
} Changes;

static void update_residuals(void *context, size_t begin, size_t end)
{
    const Changes *changes = context;
    const SvmDual *dual = changes->dual;
    Matrix x = matrix_slice(&dual->x, changes->begin + begin, changes->begin + end);
    double *residuals = dual->residuals + changes->begin + begin;
    SIMD_CALL(kernel_add_sums)(&dual->kernel, &x, &dual->basis, changes->drops, 1, residuals);
}

static void flush_changes(Changes *changes)
{
    if (!changes->count)
        return;
    basis_fill(&changes->dual->basis, &changes->dual->x, changes->places, changes->count);
    for (size_t i = changes->count; i < basis_padded(changes->count); i++)
        changes->drops[i] = 0;
    tasks_run_blocks(changes->end - changes->begin, basis_padded(TASK_VALUES / changes->count), update_residuals,
                     changes);
    changes->count = 0;
}

static void add_change(Changes *changes, size_t place, double before)
{
    double drop = before - changes->dual->betas[place].value;
    if (drop == 0)
        return;
    changes->places[changes->count] = place;
    changes->drops[changes->count++] = (float)drop;
    if (changes->count == WORKING_ROWS)
        flush_changes(changes);
}

typedef struct {
    float key;
    uint32_t place;
} Candidate;

/* The candidates with the highest keys: a heap, with the lowest at the root. */
typedef struct {
    size_t size;
    Candidate heap[WORKING_ROWS];
} Shortlist;

static void shortlist_start(Shortlist *list, size_t size)
{
    list->size = size;
    for (size_t i = 0; i <= size; i++)
        list->heap[i] = (Candidate){i < size ? -INFINITY : INFINITY, 0};
}

static inline void shortlist_offer(Shortlist *list, float key, size_t place)
{
    Candidate *heap = list->heap;
    if (!(key > heap[0].key))
        return;
    size_t at = 0;
    for (size_t child = 1; child < list->size; at = child, child = 2 * child + 1) {
        child += heap[child + 1].key < heap[child].key;
        if (heap[child].key >= key)
            break;
        heap[at] = heap[child];
    }
    heap[at] = (Candidate){key, place};
}

typedef struct {
    size_t count;
    uint32_t places[WORKING_ROWS];
} Choice;

static void choose(SvmDual *dual, Choice *choice, size_t place)
{
    if (dual->chosen[place])
        return;
    dual->chosen[place] = true;
    choice->places[choice->count++] = place;
}

static void choose_listed(SvmDual *dual, Choice *choice, const Shortlist *list)
{
    for (size_t i = 0; i < list->size; i++)
        if (list->heap[i].key > -INFINITY)
            choose(dual, choice, list->heap[i].place);
}

/* The last set's free rows stay, or successive sets would undo each other's work. The worst violators join them. */
static Choice next_choice(SvmDual *dual, size_t active, const Choice *last)
{
    Choice choice = {0};
    if (active <= WORKING_ROWS) {
        for (; choice.count < active; choice.count++)
            choice.places[choice.count] = choice.count;
        return choice;
    }
    for (size_t i = last->count; i-- > 0 && choice.count < KEPT_ROWS;)
        if (bias_floor(dual, last->places[i]) == bias_ceiling(dual, last->places[i]))
            choose(dual, &choice, last->places[i]);

    Shortlist risers;
    Shortlist fallers;
    shortlist_start(&risers, (WORKING_ROWS - choice.count) / 2);
    shortlist_start(&fallers, risers.size);
    for (size_t i = 0; i < active; i++) {
        if (dual->chosen[i])
            continue;
        shortlist_offer(&risers, bias_floor(dual, i), i);
        shortlist_offer(&fallers, -bias_ceiling(dual, i), i);
    }
    choose_listed(dual, &choice, &risers);
    choose_listed(dual, &choice, &fallers);
    for (size_t i = 0; i < choice.count; i++)
        dual->chosen[choice.places[i]] = false;
    return choice;
}

static void fill_set_kernel(void *context, size_t begin, size_t end)
{
    const SvmDual *dual = context;
    Matrix rows = matrix_slice(&dual->basis.x, begin, end);
    size_t stride = basis_padded(dual->set->count);
    SIMD_CALL(kernel_block)(&dual->kernel, &rows, &dual->basis, dual->set->kernel + begin * stride, stride);
}

static void improve(SvmDual *dual, size_t active, const Choice *choice, double tolerance)
{
    WorkingSet *set = dual->set;
    set->count = choice->count;
    set->tube = dual->tube;
    for (size_t i = 0; i < choice->count; i++) {
        set->betas[i] = dual->betas[choice->places[i]];
        set->residuals[i] = (float)dual->residuals[choice->places[i]];
    }
    if (!dual->set_is_all) {
        basis_fill(&dual->basis, &dual->x, choice->places, choice->count);
        tasks_run_blocks(set->count, TASK_VALUES / WORKING_ROWS, fill_set_kernel, dual);
        dual->set_is_all = dual->x.rows <= WORKING_ROWS;
    }
    size_t steps = SIMD_CALL(smo_solve)(set, tolerance, MIN(STEPS_PER_SET, dual->steps_left));

    /* A set counts for no less than it costs to prepare, so that the cap bounds the time. */
    dual->steps_left -= MIN(MAX(steps, WORKING_ROWS), dual->steps_left);

    Changes changes = {.dual = dual, .end = active};
    for (size_t i = 0; i < choice->count; i++) {
        Coefficient *beta = &dual->betas[choice->places[i]];
        double before = beta->value;
        *beta = set->betas[i];
        add_change(&changes, choice->places[i], before);
    }
    flush_changes(&changes);
}

/* The solution is optimal once the highest floor is no higher than the lowest ceiling. */
typedef struct {
    double floor, ceiling;
} BiasRange;

static BiasRange bias_range(const SvmDual *dual, size_t active)
{
    BiasRange range = {-INFINITY, INFINITY};
    for (size_t i = 0; i < active; i++) {
        range.floor = MAX(range.floor, bias_floor(dual, i));
        range.ceiling = MIN(range.ceiling, bias_ceiling(dual, i));
    }
    return range;
}

static bool is_in_play(const SvmDual *dual, size_t i, BiasRange range)
{
    return bias_floor(dual, i) >= range.ceiling || bias_ceiling(dual, i) <= range.floor;
}

static size_t count_in_play(const SvmDual *dual, size_t active, BiasRange range)
{
    size_t count = 0;
    for (size_t i = 0; i < active; i++)
        count += is_in_play(dual, i, range);
    return count;
}

#define SWAP(Type, items, i, j)                                                                                        \
    do {                                                                                                               \
        Type kept = (items)[i];                                                                                        \
        (items)[i] = (items)[j];                                                                                       \
        (items)[j] = kept;                                                                                             \
    } while (0)

static void bring_forward(SvmDual *dual, size_t active, BiasRange range)
{
    for (size_t i = 0, front = 0; i < active; i++) {
        if (!is_in_play(dual, i, range))
            continue;
        SWAP(uint32_t, dual->rows, i, front);
        SWAP(Coefficient, dual->betas, i, front);
        SWAP(double, dual->residuals, i, front);
        for (size_t c = 0; c < dual->x.columns; c++)
            SWAP(float, matrix_column(&dual->x, c), i, front);
        front++;
    }
}

static bool optimise(SvmDual *dual, size_t active, double tolerance, GError **error);

/* Shrinking: optimises the first `front` places alone, and only then tells the others of the net change. */
static bool optimise_front(SvmDual *dual, size_t front, size_t active, double tolerance, GError **error)
{
    g_auto(Arena) arena = {0};
    double *before = arena_new(&arena, double, dual->x.rows);
    if (!arena_ok(&arena, error))
        return false;
    for (size_t i = 0; i < front; i++)
        before[dual->rows[i]] = dual->betas[i].value;
    if (!optimise(dual, front, tolerance, error))
        return false;

    Changes changes = {.dual = dual, .begin = front, .end = active};
    for (size_t i = 0; i < front; i++)
        add_change(&changes, i, before[dual->rows[i]]);
    flush_changes(&changes);
    return true;
}

static bool optimise(SvmDual *dual, size_t active, double tolerance, GError **error)
{
    Choice choice = {0};
    for (;;) {
        BiasRange range = bias_range(dual, active);
        double gap = range.floor - range.ceiling;
        if (!(gap >= tolerance) || !dual->steps_left)
            return true;

        size_t in_play = active > WORKING_ROWS ? count_in_play(dual, active, range) : active;
        if (in_play < active * SHRINK_SHARE) {
            bring_forward(dual, active, range);
            choice.count = 0;
            if (!optimise_front(dual, in_play, active, MAX(tolerance, gap * FRONT_PROGRESS), error))
                return false;
        } else {
            choice = next_choice(dual, active, &choice);
            double enough = active > WORKING_ROWS ? gap * SET_PROGRESS : 0;
            improve(dual, active, &choice, MAX(enough, tolerance * ROUNDING_ROOM));
        }
    }
}

/* From all zeros, most early changes are undone later. They cost less while the rows are few, so rows join in stages. */
static bool start_roughly(SvmDual *dual, GError **error)
{
    for (size_t active = 2 * WORKING_ROWS; active < dual->x.rows;) {
        if (!optimise(dual, active, ROUGH_TOLERANCE, error))
            return false;
        Changes changes = {.dual = dual, .begin = active, .end = MIN((size_t)(active * GROWTH), dual->x.rows)};
        for (size_t i = 0; i < active; i++)
            add_change(&changes, i, 0);
        flush_changes(&changes);
        active = changes.end;
    }
    return true;
}

/* Clips the coefficients to their new bounds, then scales down the heavier sign so that they still sum to zero. */
static void set_bounds(SvmDual *dual, double cost, const float *weights)
{
    double totals[2] = {0};
    for (size_t i = 0; i < dual->x.rows; i++) {
        double value = dual->betas[i].value;
        totals[value > 0] += MIN(fabs(value), cost * weights[dual->rows[i]]);
    }

    Changes changes = {.dual = dual, .end = dual->x.rows};
    for (size_t i = 0; i < dual->x.rows; i++) {
        uint32_t row = dual->rows[i];
        double side = dual->samples->goal == GOAL_PASS_FAIL ? signed_target(dual->samples, row) : 0;
        double bound = cost * weights[row];
        double before = dual->betas[i].value;
        double own = totals[before > 0];
        double other = totals[before <= 0];
        dual->betas[i] = (Coefficient){
            .value = CLAMP(before, -bound, bound) * (own > other ? other / own : 1),
            .low = side > 0 ? 0 : -bound,
            .high = side < 0 ? 0 : bound,
        };
        add_change(&changes, i, before);
    }
    flush_changes(&changes);
}

/* The mean of what the free rows ask for; without any, the middle of the range, or its only end. */
static double choose_bias(const SvmDual *dual, BiasRange range)
{
    Moments asked = {0};
    for (size_t i = 0; i < dual->x.rows; i++)
        if (bias_floor(dual, i) == bias_ceiling(dual, i))
            moments_add(&asked, bias_floor(dual, i));
    if (!asked.count) {
        moments_add(&asked, isfinite(range.floor) ? range.floor : NAN);
        moments_add(&asked, isfinite(range.ceiling) ? range.ceiling : NAN);
    }
    return asked.count ? moments_mean(&asked) : 0;
}

bool svm_dual_solve(SvmDual *dual, double cost, const float *weights, size_t most_steps, SvmSolution *solution,
                    GError **error)
{
    set_bounds(dual, cost, weights);
    dual->steps_left = most_steps;
    if (!(dual->warm || start_roughly(dual, error)) || !optimise(dual, dual->x.rows, TOLERANCE, error))
        return false;
    dual->warm = true;

    BiasRange range = bias_range(dual, dual->x.rows);
    solution->converged = range.floor - range.ceiling < TOLERANCE;
    solution->bias = choose_bias(dual, range);
    for (size_t i = 0; i < dual->x.rows; i++)
        solution->betas[dual->rows[i]] = dual->betas[i].value;
    return true;
}
