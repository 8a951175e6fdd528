/* Kernel ridge regression: minimise sum weight x (y - bias - f(x))^2 + lambda |f|^2. Pass/fail is fitted as 1 and -1.
 * Exactly, that takes time O(n^3) and memory O(n^2). With more rows, f is confined to m random landmarks (Nystrom's
 * method; Williams and Seeger, 2001), which takes time O(n m^2) and memory O(m^2). */
#include "learn/kernel_learning.h"

#include "base/tasks.h"
#include "numeric/cholesky.h"
#include "numeric/rows.h"

typedef struct {
    int kernel;
    double gamma;
    int degree;
    double lambda;
    int exact_rows;
    int landmarks;
} RidgeParams;

typedef struct {
    const Samples *train;
    double lambda;
    const Expansion *centres;
    size_t count;
    Dense system;     /* a row for each centre; then, with landmarks, for the bias and for the target */
    double *solution; /* a weight for each centre, then the bias */
} Ridge;

/* Rows begin .. end - 1 of the centres' kernel matrix, as far as the diagonal. */
static void fill_kernel_rows(void *context, size_t begin, size_t end)
{
    const Ridge *ridge = context;
    const Basis *centres = &ridge->centres->support;
    Matrix rows = matrix_slice(&centres->x, begin, end);
    float values[PANEL_FEATURES][PANEL_SAMPLES];
    for (size_t first = 0; first < end; first += PANEL_SAMPLES) {
        Basis part = basis_slice(centres, first, MIN(first + PANEL_SAMPLES, end));
        SIMD_CALL(kernel_block)(&ridge->centres->kernel, &rows, &part, values[0], PANEL_SAMPLES);
        for (size_t i = 0; i < rows.rows; i++)
            for (size_t j = 0; j < part.x.rows; j++)
                dense_row(&ridge->system, begin + i)[first + j] = values[i][j];
    }
}

/* How far rounding the kernel to float32 can move an eigenvalue, relative to the diagonal. */
static double rounding_noise(size_t centres)
{
    return 4 * FLT_EPSILON * sqrt(centres);
}

/* (K + lambda / weight) a = y - bias, with the bias that makes a sum to zero. */
static bool solve_exactly(const Ridge *ridge, GError **error)
{
    g_auto(Arena) arena = {0};
    double *per_bias = arena_new(&arena, double, ridge->count);
    if (!arena_ok(&arena, error))
        return false;
    for (size_t i = 0; i < ridge->count; i++) {
        double *diagonal = dense_row(&ridge->system, i) + i;
        *diagonal += MAX(ridge->lambda / samples_weight(ridge->train, i), *diagonal * rounding_noise(ridge->count));
        ridge->solution[i] = signed_target(ridge->train, i);
        per_bias[i] = 1;
    }
    Dense factor = dense_part(&ridge->system, 0, 0, ridge->count, ridge->count);
    cholesky_factor(&factor);
    cholesky_solve(&factor, ridge->solution);
    cholesky_solve(&factor, per_bias);

    double sum = 0;
    double sum_per_bias = 0;
    for (size_t i = 0; i < ridge->count; i++) {
        sum += ridge->solution[i];
        sum_per_bias += per_bias[i];
    }
    double bias = sum_per_bias > 0 ? sum / sum_per_bias : 0;
    SIMD_CALL(doubles_add)(ridge->solution, -bias, per_bias, ridge->count);
    ridge->solution[ridge->count] = bias;
    return true;
}

/* A sample's kernel with each landmark, then 1, then its target; all times the root of its weight. */
static void landmark_features(const void *context, size_t first, size_t begin, const Dense *panel)
{
    const Ridge *ridge = context;
    Matrix rows = matrix_slice(&ridge->train->x, begin, begin + panel->columns);
    Basis part = basis_slice(&ridge->centres->support, first, CLAMP(ridge->count, first, first + panel->rows));
    float values[PANEL_SAMPLES][PANEL_FEATURES];
    SIMD_CALL(kernel_block)(&ridge->centres->kernel, &rows, &part, values[0], PANEL_FEATURES);
    for (size_t i = 0; i < rows.rows; i++) {
        double root = sqrt(samples_weight(ridge->train, begin + i));
        for (size_t j = 0; j < part.x.rows; j++)
            dense_row(panel, j)[i] = root * values[i][j];
        for (size_t j = part.x.rows; j < panel->rows; j++)
            dense_row(panel, j)[i] = first + j == ridge->count ? root : root * signed_target(ridge->train, begin + i);
    }
}
G_STATIC_ASSERT(PANEL_FEATURES % BASIS_STEP == 0 && PANEL_SAMPLES % BASIS_STEP == 0);

/* The normal equations of those features, with lambda times the landmarks' own kernel added. */
static bool solve_on_landmarks(const Ridge *ridge, GError **error)
{
    for (size_t i = 0; i < ridge->count; i++) {
        double *row = dense_row(&ridge->system, i);
        row[i] *= 1 + rounding_noise(ridge->count);
        for (size_t j = 0; j <= i; j++)
            row[j] *= ridge->lambda;
    }
    if (!dense_add_gram(&ridge->system, ridge->train->x.rows, landmark_features, ridge, error))
        return false;
    size_t unknowns = ridge->count + 1;
    memcpy(ridge->solution, dense_row(&ridge->system, unknowns), unknowns * sizeof(double));
    Dense factor = dense_part(&ridge->system, 0, 0, unknowns, unknowns);
    cholesky_factor(&factor);
    cholesky_solve(&factor, ridge->solution);
    return true;
}

static Expansion *choose_centres(KernelForm *form, const Fit *fit, size_t count, GError **error)
{
    const RidgeParams *params = fit->params;
    const Matrix *x = &fit->train->x;
    g_auto(Arena) arena = {0};
    Rng rng = rng_stream(fit->seed, 0);
    Rows rows = rows_sample(&arena, x->rows, count, &rng);
    if (!arena_ok(&arena, error))
        return NULL;
    if (count < x->rows)
        notes_add(fit->notes, "kernel ridge was approximated on %zu landmark rows; raise its exact_rows to avoid that",
                  count);
    Kernel kernel = kernel_for(x, params->kernel, params->gamma, params->degree);
    return kernel_form_expand(form, kernel, x, rows.at, count, error);
}

static Form *fit_kernel_ridge(const Fit *fit, GError **error)
{
    const RidgeParams *params = fit->params;
    size_t rows = fit->train->x.rows;
    bool exact = rows <= (size_t)MAX(params->exact_rows, params->landmarks);
    size_t count = exact ? rows : (size_t)params->landmarks;
    g_autoptr(KernelForm) form = kernel_form_new(1, error);
    const Expansion *centres = form ? choose_centres(form, fit, count, error) : NULL;
    if (!centres)
        return NULL;

    g_auto(Arena) arena = {0};
    Ridge ridge = {
        .train = fit->train,
        .lambda = params->lambda,
        .centres = centres,
        .count = count,
        .system = dense_new(&arena, count + 2, count + 2),
        .solution = arena_new(&arena, double, count + 1),
    };
    if (!arena_ok(&arena, error))
        return NULL;
    tasks_run_blocks(count, PANEL_FEATURES, fill_kernel_rows, &ridge);
    if (!(exact ? solve_exactly : solve_on_landmarks)(&ridge, error))
        return NULL;

    for (size_t i = 0; i < count; i++)
        centres->weights[i] = (float)ridge.solution[i];
    form->biases[0] = ridge.solution[count];
    return simplest_form(g_steal_pointer(&form), error);
}

static const ParamSpec ridge_params[] = {
    KERNEL_PARAMS(RidgeParams),
    PARAM_REAL(RidgeParams, lambda, 1e-6, 1e6, "1", "Penalty on roughness"),
    PARAM_INT(RidgeParams, exact_rows, 1, 20000, "5000", "With more rows than this, use landmarks"),
    PARAM_INT(RidgeParams, landmarks, 1, 20000, "1000", "Rows that stand in for a large table"),
    {0},
};

const Learner kernel_ridge_learner = {
    .method = {"kernel-ridge", "Kernel ridge regression", ridge_params, sizeof(RidgeParams), NULL},
    .classifies = true,
    .measures = true,
    .coding = CODING_STANDARD,
    .output = OUTPUT_DECISION,
    .fit = fit_kernel_ridge,
};
