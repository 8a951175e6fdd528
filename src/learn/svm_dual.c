/* Decomposition (Joachims, 1999): solve for the rows that violate optimality most, pass their changes on to every
 * residual y - K b, and repeat. Only the working set's kernel values are stored. The others take about as long to
 * compute as to fetch from memory, so memory is linear in the rows. */
#include "learn/svm_dual.h"

#include "base/rng.h"
#include "base/tasks.h"
#include "learn/kernel_learning.h"
#include "learn/smo.h"
#include "numeric/moments.h"
#include "numeric/order.h"
#include "numeric/shortlist.h"

enum {
    TASK_VALUES = 1 << 17,            /* kernel values in one task */
    KEPT_ROWS = WORKING_ROWS / 4,     /* the most that pass from one working set to the next */
    STEPS_PER_SET = 8 * WORKING_ROWS, /* after which fresh rows gain more */
};

G_STATIC_ASSERT(WORKING_ROWS / 2 <= SHORTLIST_MOST);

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
    bool warm;       /* there is an earlier solution */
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

static bool is_free(const SvmDual *dual, size_t i)
{
    return bias_floor(dual, i) == bias_ceiling(dual, i);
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

#define SWAP(Type, items, i, j)                                                                                        \
    do {                                                                                                               \
        Type kept = (items)[i];                                                                                        \
        (items)[i] = (items)[j];                                                                                       \
        (items)[j] = kept;                                                                                             \
    } while (0)

/* Moves the chosen places to the front, in their order, and clears the choice. Returns how many there were. */
static size_t bring_forward(SvmDual *dual, size_t active)
{
    size_t front = 0;
    for (size_t i = 0; i < active; i++) {
        if (!dual->chosen[i])
            continue;
        dual->chosen[i] = false;
        SWAP(uint32_t, dual->rows, i, front);
        SWAP(Coefficient, dual->betas, i, front);
        SWAP(double, dual->residuals, i, front);
        for (size_t c = 0; c < dual->x.columns; c++)
            SWAP(float, matrix_column(&dual->x, c), i, front);
        front++;
    }
    return front;
}

/* The last set's newest free rows stay, or successive sets would undo each other's work. The rows that most want to
 * rise and to fall join them. */
static void choose_working_set(SvmDual *dual, size_t active, size_t last_count)
{
    size_t kept = 0;
    for (size_t i = last_count; i-- > 0 && kept < KEPT_ROWS;) {
        dual->chosen[i] = is_free(dual, i);
        kept += dual->chosen[i];
    }

    Shortlist risers;
    Shortlist fallers;
    shortlist_start(&risers, (WORKING_ROWS - kept) / 2);
    shortlist_start(&fallers, (WORKING_ROWS - kept) / 2);
    for (size_t i = 0; i < active; i++) {
        if (dual->chosen[i])
            continue;
        shortlist_offer(&risers, bias_floor(dual, i), i);
        shortlist_offer(&fallers, -bias_ceiling(dual, i), i);
    }
    shortlist_mark(&risers, dual->chosen);
    shortlist_mark(&fallers, dual->chosen);
}

static void fill_set_kernel(void *context, size_t begin, size_t end)
{
    const SvmDual *dual = context;
    Matrix rows = matrix_slice(&dual->basis.x, begin, end);
    size_t stride = basis_padded(dual->set->count);
    SIMD_CALL(kernel_block)(&dual->kernel, &rows, &dual->basis, dual->set->kernel + begin * stride, stride);
}

/* Optimises the first `count` places as a working set. */
static void improve(SvmDual *dual, size_t count, size_t active, double tolerance)
{
    WorkingSet *set = dual->set;
    set->count = count;
    set->tube = dual->tube;
    for (size_t i = 0; i < count; i++) {
        set->betas[i] = dual->betas[i];
        set->residuals[i] = (float)dual->residuals[i];
    }
    if (!dual->set_is_all) {
        basis_fill(&dual->basis, &dual->x, NULL, count);
        tasks_run_blocks(count, TASK_VALUES / WORKING_ROWS, fill_set_kernel, dual);
        dual->set_is_all = dual->x.rows <= WORKING_ROWS;
    }
    size_t steps = SIMD_CALL(smo_solve)(set, tolerance, MIN(STEPS_PER_SET, dual->steps_left));

    /* A set counts for no less than it costs to prepare, so that the cap bounds the time. */
    dual->steps_left -= MIN(MAX(steps, WORKING_ROWS), dual->steps_left);

    Changes changes = {.dual = dual, .begin = count, .end = active};
    for (size_t i = 0; i < count; i++) {
        double before = dual->betas[i].value;
        dual->betas[i] = set->betas[i];
        dual->residuals[i] = set->residuals[i];
        add_change(&changes, i, before);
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

/* Chooses the rows that are in some violating pair, if they are few enough to be worth solving for alone. */
static bool choose_rows_in_play(SvmDual *dual, size_t active, BiasRange range)
{
    size_t count = 0;
    for (size_t i = 0; i < active; i++) {
        dual->chosen[i] = bias_floor(dual, i) >= range.ceiling || bias_ceiling(dual, i) <= range.floor;
        count += dual->chosen[i];
    }
    if (count < active * SHRINK_SHARE)
        return true;
    memset(dual->chosen, false, active);
    return false;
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
    size_t set_count = 0;
    for (;;) {
        BiasRange range = bias_range(dual, active);
        double gap = range.floor - range.ceiling;
        if (!(gap >= tolerance) || !dual->steps_left)
            return true;

        if (active <= WORKING_ROWS) {
            improve(dual, active, active, tolerance * ROUNDING_ROOM);
        } else if (choose_rows_in_play(dual, active, range)) {
            set_count = 0;
            if (!optimise_front(dual, bring_forward(dual, active), active, MAX(tolerance, gap * FRONT_PROGRESS), error))
                return false;
        } else {
            choose_working_set(dual, active, set_count);
            set_count = bring_forward(dual, active);
            improve(dual, set_count, active, MAX(tolerance * ROUNDING_ROOM, gap * SET_PROGRESS));
        }
    }
}

/* From all zeros, most early changes are undone later. They cost less while the rows are few, so rows join in stages.
 */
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
        if (is_free(dual, i))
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
