/* Each step moves weight to the row that most wants to rise, from the row with which that gains most (Fan, Chen and
 * Lin, 2005). */
#include "learn/smo.h"

#include "base/lanes.h"
#include "numeric/kernels.h"

/* Stands in for the curvature between identical rows. */
static const float LEAST_CURVATURE = 1e-12F;

typedef struct {
    WorkingSet *set;
    size_t padded;
    _Alignas(SIMD_BYTES) float diagonal[WORKING_ROWS];
    float rise[WORKING_ROWS];
    float fall[WORKING_ROWS];
} Smo;

/* The largest value that each lane has seen, and the start of the vector that it was in. */
typedef struct {
    Floats values;
    Floats starts;
} Leaders;

static inline void challenge(Leaders *leaders, Floats values, Floats start)
{
    leaders->starts = floats_max(leaders->starts, (Floats)((values > leaders->values) & (Ints)start));
    leaders->values = floats_max(values, leaders->values);
}

static inline float largest(Floats values)
{
    float most = values[0];
    for (int lane = 1; lane < LANES; lane++)
        most = values[lane] > most ? values[lane] : most;
    return most;
}

static inline size_t winner(const Leaders *leaders)
{
    int lane = __builtin_ctz(ints_bits(leaders->values == largest(leaders->values)));
    return (size_t)leaders->starts[lane] + lane;
}

static inline const float *kernel_row(const Smo *smo, size_t i)
{
    return smo->set->kernel + i * smo->padded;
}

/* Accounts for `step` having moved from row j to row i, and returns the row that now most wants to rise. */
static size_t next_riser(const Smo *smo, size_t i, size_t j, float step)
{
    const float *to = kernel_row(smo, i);
    const float *from = kernel_row(smo, j);
    float *residuals = smo->set->residuals;
    Leaders leaders = {floats_splat(-INFINITY), {0}};
    Floats start = {0};
    for (size_t k = 0, end = smo->padded; k < end; k += LANES, start += LANES) {
        Floats residual = floats_load(residuals + k) - step * (floats_load(to + k) - floats_load(from + k));
        floats_store(residuals + k, residual);
        challenge(&leaders, residual + floats_load(smo->rise + k), start);
    }
    return winner(&leaders);
}

/* The best row to fall as row i rises; and through `gap`, the largest violation. */
static size_t best_partner(const Smo *smo, size_t i, float *gap)
{
    const float *row = kernel_row(smo, i);
    const float *residuals = smo->set->residuals;
    float pull = residuals[i] + smo->rise[i];
    Leaders leaders = {{0}, {0}};
    Floats steepest = {0};
    Floats start = {0};
    for (size_t k = 0; k < smo->padded; k += LANES, start += LANES) {
        Floats slope = floats_max(pull - (floats_load(residuals + k) + floats_load(smo->fall + k)), (Floats){0});
        Floats curvature = smo->diagonal[i] + floats_load(smo->diagonal + k) - 2 * floats_load(row + k);
        challenge(&leaders, slope * slope / floats_max(curvature, floats_splat(LEAST_CURVATURE)), start);
        steepest = floats_max(slope, steepest);
    }
    *gap = largest(steepest);
    return winner(&leaders);
}

static void set_offsets(Smo *smo, size_t i)
{
    smo->rise[i] = rise_offset(&smo->set->betas[i], smo->set->tube);
    smo->fall[i] = fall_offset(&smo->set->betas[i], smo->set->tube);
}

/* Goes to the minimum along the pair's direction, or to the first bound or the corner at zero. Returns how far. */
static double take_step(Smo *smo, size_t i, size_t j)
{
    WorkingSet *set = smo->set;
    Coefficient *riser = &set->betas[i];
    Coefficient *faller = &set->betas[j];
    double ceiling = riser->value < 0 ? 0 : riser->high;
    double floor = faller->value > 0 ? 0 : faller->low;
    double headroom = ceiling - riser->value;
    double footroom = faller->value - floor;

    float slope = (set->residuals[i] + smo->rise[i]) - (set->residuals[j] + smo->fall[j]);
    float curvature = smo->diagonal[i] + smo->diagonal[j] - 2 * kernel_row(smo, i)[j];
    double step = MIN(slope / MAX(curvature, LEAST_CURVATURE), MIN(headroom, footroom));
    riser->value = step < headroom ? riser->value + step : ceiling;
    faller->value = step < footroom ? faller->value - step : floor;
    set_offsets(smo, i);
    set_offsets(smo, j);
    return step;
}

size_t SIMD_NAME(smo_solve)(WorkingSet *set, double tolerance, size_t most_steps)
{
    Smo smo = {.set = set, .padded = basis_padded(set->count)};
    for (size_t i = set->count; i < smo.padded; i++)
        set->betas[i] = (Coefficient){0};
    for (size_t i = 0; i < smo.padded; i++) {
        smo.diagonal[i] = i < set->count ? kernel_row(&smo, i)[i] : 0;
        set_offsets(&smo, i);
    }

    size_t steps = 0;
    for (size_t i = next_riser(&smo, 0, 0, 0); steps < most_steps; steps++) {
        float gap = 0;
        size_t j = best_partner(&smo, i, &gap);
        if (gap < tolerance)
            break;
        i = next_riser(&smo, i, j, take_step(&smo, i, j));
    }
    return steps;
}
