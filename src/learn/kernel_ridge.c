/* Kernel ridge regression: minimise sum weight x (y - mean - f(x))^2 + lambda |f|^2. Pass/fail is fitted as 1 and -1.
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
    double mean;
    const Expansion *centres;
    Dense system; /* a row for each centre; with landmarks, then one for the target */
} Ridge;

static double weighted_mean(const Samples *train)
{
    double sum = 0;
    double total = 0;
    for (size_t i = 0; i < train->x.rows; i++) {
        sum += samples_weight(train, i) * signed_target(train, i);
        total += samples_weight(train, i);
    }
    return total > 0 ? sum / total : 0;
}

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

/* (K + lambda / weight) a = y */
static void pose_exactly(const Ridge *ridge, double lambda, double *right)
{
    for (size_t i = 0; i < ridge->system.rows; i++) {
        double *diagonal = dense_row(&ridge->system, i) + i;
        *diagonal += MAX(lambda / samples_weight(ridge->train, i), *diagonal * rounding_noise(ridge->system.rows));
        right[i] = signed_target(ridge->train, i) - ridge->mean;
    }
}

/* A sample's kernel with each landmark, then its target; all times the root of its weight. */
static void landmark_features(const void *context, size_t first, size_t begin, const Dense *panel)
{
    const Ridge *ridge = context;
    const Basis *centres = &ridge->centres->support;
    Matrix rows = matrix_slice(&ridge->train->x, begin, begin + panel->columns);
    Basis part = basis_slice(centres, first, MIN(first + panel->rows, centres->x.rows));
    float values[PANEL_SAMPLES][PANEL_FEATURES];
    SIMD_CALL(kernel_block)(&ridge->centres->kernel, &rows, &part, values[0], PANEL_FEATURES);
    for (size_t i = 0; i < rows.rows; i++) {
        double root = sqrt(samples_weight(ridge->train, begin + i));
        for (size_t j = 0; j < part.x.rows; j++)
            dense_row(panel, j)[i] = root * values[i][j];
        if (part.x.rows < panel->rows)
            dense_row(panel, part.x.rows)[i] = root * (signed_target(ridge->train, begin + i) - ridge->mean);
    }
}
G_STATIC_ASSERT(PANEL_FEATURES % BASIS_STEP == 0 && PANEL_SAMPLES % BASIS_STEP == 0);

/* (Kmn W Knm + lambda Kmm) a = Kmn W y */
static bool pose_on_landmarks(const Ridge *ridge, double lambda, double *right, GError **error)
{
    size_t count = ridge->centres->support.x.rows;
    for (size_t i = 0; i < count; i++) {
        double *row = dense_row(&ridge->system, i);
        row[i] *= 1 + rounding_noise(count);
        for (size_t j = 0; j <= i; j++)
            row[j] *= lambda;
    }
    if (!dense_add_gram(&ridge->system, ridge->train->x.rows, landmark_features, ridge, error))
        return false;
    memcpy(right, dense_row(&ridge->system, count), count * sizeof *right);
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
    Ridge ridge = {fit->train, weighted_mean(fit->train), centres, dense_new(&arena, count + !exact, count + !exact)};
    double *weights = arena_new(&arena, double, count);
    if (!arena_ok(&arena, error))
        return NULL;
    tasks_run_blocks(count, PANEL_FEATURES, fill_kernel_rows, &ridge);
    if (exact)
        pose_exactly(&ridge, params->lambda, weights);
    else if (!pose_on_landmarks(&ridge, params->lambda, weights, error))
        return NULL;
    Dense square = dense_part(&ridge.system, 0, 0, count, count);
    cholesky_factor(&square);
    cholesky_solve(&square, weights);

    form->biases[0] = ridge.mean;
    for (size_t i = 0; i < count; i++)
        centres->weights[i] = (float)weights[i];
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
