/* Coordinate descent (Friedman, Hastie and Tibshirani, 2010) soon finds which weights are zero, but crawls where
 * columns are correlated. So it alternates with a Newton step on the other weights, which is exact once their signs are
 * right. */
#include "learn/lasso.h"

enum { SWEEPS_PER_ROUND = 8, MOST_ROUNDS = 300, MOST_HALVINGS = 20 };

/* The penalty is approached from above in steps of this ratio, which keeps the weights in play few. */
static const double PATH_RATIO = 0.25;
static const double PATH_END = 1e-7;

typedef struct {
    const Dense *hessian;
    size_t count;
    Penalty penalty;
    double *weights;
    double *gradient;

    /* For Newton steps: the weights that are not zero, and their system and direction. */
    uint32_t *free;
    size_t free_count;
    Dense system;
    double *direction;
    double *move; /* by weight */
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

static void find_direction(Lasso *lasso)
{
    size_t count = 0;
    for (size_t j = 0; j < lasso->count; j++) {
        if (j && lasso->weights[j] == 0)
            continue;
        Penalty penalty = penalty_on(&lasso->penalty, j);
        double *row = dense_row(&lasso->system, count);
        lasso->free[count] = j;
        for (size_t k = 0; k <= count; k++)
            row[k] = dense_row(lasso->hessian, j)[lasso->free[k]];
        row[count] += penalty.l2;
        lasso->direction[count++] = downhill_slope(penalty, lasso->weights[j], lasso->gradient[j]);
    }
    lasso->free_count = count;
    Dense system = dense_part(&lasso->system, 0, 0, count, count);
    dense_solve(&system, lasso->direction);
}

static bool has_corner(const Lasso *lasso, size_t j)
{
    return j && (lasso->penalty.l1 > 0 || lasso->penalty.positive);
}

/* Sets the move to `length` times the direction, with each weight stopping at zero. Returns the objective's change. */
static double try_length(const Lasso *lasso, double length)
{
    memset(lasso->move, 0, lasso->count * sizeof *lasso->move);
    for (size_t k = 0; k < lasso->free_count; k++) {
        size_t j = lasso->free[k];
        double to_zero = -lasso->weights[j] / lasso->direction[k];
        bool stops = has_corner(lasso, j) && to_zero > 0 && to_zero <= length;
        lasso->move[j] = stops ? -lasso->weights[j] : length * lasso->direction[k];
    }
    double change = 0;
    for (size_t k = 0; k < lasso->free_count; k++) {
        size_t j = lasso->free[k];
        Penalty penalty = penalty_on(&lasso->penalty, j);
        double bend = SIMD_CALL(doubles_dot)(dense_row(lasso->hessian, j), lasso->move, lasso->count);
        double slope = downhill_slope(penalty, lasso->weights[j], lasso->gradient[j]);
        change += lasso->move[j] * ((bend + penalty.l2 * lasso->move[j]) / 2 - slope);
    }
    return change;
}

/* As far as the first weight that reaches zero, the direction is sure to lead downhill. */
static double safe_length(const Lasso *lasso)
{
    double length = 1;
    for (size_t k = 0; k < lasso->free_count; k++) {
        double to_zero = -lasso->weights[lasso->free[k]] / lasso->direction[k];
        if (has_corner(lasso, lasso->free[k]) && to_zero > 0)
            length = fmin(length, to_zero);
    }
    return length;
}

/* Returns whether the step was cut short by a weight that reached zero. */
static bool newton_step(Lasso *lasso)
{
    find_direction(lasso);
    double safe = safe_length(lasso);
    double length = 1;
    for (int halvings = 0; !(try_length(lasso, length) < 0); halvings++) {
        if (length == safe)
            return false;
        length = halvings < MOST_HALVINGS ? fmax(length / 2, safe) : safe;
    }
    for (size_t j = 0; j < lasso->count; j++)
        set_weight(lasso, j, lasso->weights[j] + lasso->move[j]);
    return safe < 1;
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
        while (newton_step(lasso) && round < MOST_ROUNDS)
            round++;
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
        .free = arena_new(&arena, uint32_t, count),
        .system = dense_new(&arena, count, count),
        .direction = arena_new(&arena, double, count),
        .move = arena_new(&arena, double, count),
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
