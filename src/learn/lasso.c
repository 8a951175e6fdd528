/* Coordinate descent (Friedman, Hastie and Tibshirani, 2010) soon finds which weights may be zero, but crawls where
 * columns are correlated. So it alternates with Newton's method on the other weights, which is exact once their signs
 * are right. */
#include "learn/lasso.h"

#include "numeric/cholesky.h"

enum { SWEEPS_PER_ROUND = 8, MOST_ROUNDS = 100 };

/* From a cold start, l1 is approached from above in steps of this ratio, which keeps the weights in play few. The steps
 * end at this share of the first slope. */
static const double PATH_RATIO = 0.25;
static const double PATH_END = 1e-7;

/* Added to the curvature, as a share of it. Where columns are dependent, Newton's step then runs along the flat
 * direction until a weight reaches zero. */
static const double DAMPING = 1e-10;

typedef struct {
    const Dense *hessian;
    size_t count;
    Penalty penalty;
    double *weights;
    double *gradient;

    /* Newton's method, over the weights that are not zero. */
    uint32_t *members;
    Dense factor;
    double *values, *slopes, *direction;
} Lasso;

static Penalty penalty_on(const Penalty *penalty, size_t j)
{
    return j ? *penalty : (Penalty){0};
}

static double soft_threshold(Penalty penalty, double value)
{
    if (value > penalty.l1)
        return value - penalty.l1;
    return value < -penalty.l1 && !penalty.positive ? value + penalty.l1 : 0;
}

/* Of the whole objective, along one weight. */
static double downhill_slope(Penalty penalty, double weight, double gradient)
{
    if (weight == 0)
        return soft_threshold(penalty, -gradient);
    return -gradient - penalty.l2 * weight - copysign(penalty.l1, weight);
}

double penalty_violation(const Penalty *penalty, const double *weights, const double *gradient, size_t count)
{
    double most = 0;
    for (size_t j = 0; j < count; j++)
        most = fmax(most, fabs(downhill_slope(penalty_on(penalty, j), weights[j], gradient[j])));
    return most;
}

static void set_weight(const Lasso *lasso, size_t j, double weight)
{
    if (weight != lasso->weights[j])
        SIMD_CALL(doubles_add)(lasso->gradient, weight - lasso->weights[j], dense_row(lasso->hessian, j), lasso->count);
    lasso->weights[j] = weight;
}

static void sweep(const Lasso *lasso)
{
    for (size_t j = 0; j < lasso->count; j++) {
        Penalty penalty = penalty_on(&lasso->penalty, j);
        double curvature = dense_row(lasso->hessian, j)[j];
        double pull = soft_threshold(penalty, curvature * lasso->weights[j] - lasso->gradient[j]);
        set_weight(lasso, j, curvature > 0 ? pull / (curvature + penalty.l2) : 0);
    }
}

static void factor_members(Lasso *lasso)
{
    size_t count = 0;
    for (size_t j = 0; j < lasso->count; j++) {
        if (j && lasso->weights[j] == 0)
            continue;
        Penalty penalty = penalty_on(&lasso->penalty, j);
        double *row = dense_row(&lasso->factor, count);
        lasso->members[count] = j;
        for (size_t k = 0; k <= count; k++)
            row[k] = dense_row(lasso->hessian, j)[lasso->members[k]];
        row[count] += row[count] * DAMPING + penalty.l2;
        lasso->values[count] = lasso->weights[j];
        lasso->slopes[count++] = downhill_slope(penalty, lasso->weights[j], lasso->gradient[j]);
    }
    lasso->factor.rows = lasso->factor.columns = count;
    cholesky_factor(&lasso->factor);
}

/* Steps to the members' minimum, or as far as the first that reaches zero, where the penalty has a corner. Returns that
 * member, or 0. */
static size_t newton_step(const Lasso *lasso)
{
    size_t count = lasso->factor.rows;
    memcpy(lasso->direction, lasso->slopes, count * sizeof(double));
    cholesky_solve(&lasso->factor, lasso->direction);

    bool has_corner = lasso->penalty.l1 > 0 || lasso->penalty.positive;
    double length = 1;
    size_t stopped = 0;
    for (size_t k = 1; has_corner && k < count; k++) {
        double inward = lasso->weights[lasso->members[k]] > 0 ? -lasso->direction[k] : lasso->direction[k];
        if (inward * length > fabs(lasso->values[k])) {
            length = fabs(lasso->values[k]) / inward;
            stopped = k;
        }
    }
    for (size_t k = 0; k < count; k++) {
        lasso->values[k] += length * lasso->direction[k];
        lasso->slopes[k] *= 1 - length;
    }
    return stopped;
}

static void solve_members(Lasso *lasso)
{
    factor_members(lasso);
    for (size_t stopped = newton_step(lasso); stopped; stopped = newton_step(lasso)) {
        lasso->values[stopped] = 0;
        cholesky_drop(&lasso->factor, stopped, lasso->direction);
    }
    for (size_t k = 0; k < lasso->factor.rows; k++)
        set_weight(lasso, lasso->members[k], lasso->values[k]);
}

static bool is_within(const Lasso *lasso, double tolerance)
{
    return penalty_violation(&lasso->penalty, lasso->weights, lasso->gradient, lasso->count) <= tolerance;
}

static void descend(Lasso *lasso, double tolerance)
{
    for (int round = 0; round < MOST_ROUNDS; round++) {
        for (int i = 0; i < SWEEPS_PER_ROUND; i++) {
            if (is_within(lasso, tolerance))
                return;
            sweep(lasso);
        }
        solve_members(lasso);
    }
}

bool lasso_solve(const Dense *hessian, const Penalty *penalty, double tolerance, double *weights, double *gradient,
                 GError **error)
{
    size_t count = hessian->rows;
    g_auto(Arena) arena = {0};
    Lasso lasso = {
        .hessian = hessian,
        .count = count,
        .penalty = *penalty,
        .weights = weights,
        .gradient = gradient,
        .members = arena_new(&arena, uint32_t, count),
        .factor = dense_new(&arena, count, count),
        .values = arena_new(&arena, double, count),
        .slopes = arena_new(&arena, double, count),
        .direction = arena_new(&arena, double, count),
    };
    if (!arena_ok(&arena, error))
        return false;

    bool from_zero = SIMD_CALL(doubles_dot)(weights + 1, weights + 1, count - 1) == 0;
    double steepest = from_zero && penalty->l1 > 0 ? penalty_violation(penalty, weights, gradient, count) : 0;
    lasso.penalty.l1 = steepest * PATH_RATIO;
    while (lasso.penalty.l1 > fmax(penalty->l1, steepest * PATH_END)) {
        descend(&lasso, fmax(tolerance, lasso.penalty.l1 * PATH_RATIO));
        lasso.penalty.l1 *= PATH_RATIO;
    }
    lasso.penalty = *penalty;
    descend(&lasso, tolerance);
    return true;
}
