#include "learn/surface_terms.h"
#include "base/lanes.h"

static inline Floats factor_lanes(Factor factor, const Matrix *x, size_t row)
{
    Floats input = {0};
    if (row + LANES <= x->rows)
        input = floats_load(matrix_column(x, factor.input) + row);
    else
        memcpy(&input, matrix_column(x, factor.input) + row, (x->rows - row) * sizeof(float));
    return floats_min(floats_max(input, floats_splat(factor.low)), floats_splat(factor.high)) - factor.centre;
}

double SIMD_NAME(product_promise)(Product product, const Matrix *x, Residuals residuals)
{
    Floats pulls = {0};
    Floats weights = {0};
    Floats sums = {0};
    Floats squares = {0};
    for (size_t row = 0; row < x->rows; row += LANES) {
        Floats value = factor_lanes(product.a, x, row) * factor_lanes(product.b, x, row);
        Floats curvature = floats_load(residuals.curvature + row);
        pulls += floats_load(residuals.pull + row) * value;
        weights += curvature;
        sums += curvature * value;
        squares += curvature * value * value;
    }
    double pull = floats_sum(pulls);
    double sum = floats_sum(sums);
    double spread = floats_sum(squares) - sum * sum / floats_sum(weights);
    return spread > 1e-4 * floats_sum(squares) ? pull * pull / spread : 0;
}
