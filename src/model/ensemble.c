#include "model/ensemble.h"

static const double TIE_BREAK = 1e-6;

void ensemble_clear(Ensemble *ensemble)
{
    layer_clear(&ensemble->base);
    layer_clear(&ensemble->top);
}

double ensemble_tie_break(const Matrix *base_values, size_t row)
{
    double sum = 0;
    for (size_t m = 0; m < base_values->columns; m++)
        sum += matrix_column(base_values, m)[row];
    return TIE_BREAK * sum / base_values->columns;
}

bool ensemble_score_with(const Ensemble *ensemble, Replicas base, Replicas top, const Matrix *x, double *margins,
                         GError **error)
{
    g_auto(Arena) arena = {0};
    size_t cells = x->rows * ensemble->base.member_count;
    double *values = arena_new(&arena, double, cells);
    Matrix between = matrix_new(&arena, x->rows, ensemble->base.member_count);
    if (!arena_ok(&arena, error) || !layer_score(&ensemble->base, base, x, values, error))
        return false;
    for (size_t i = 0; i < cells; i++)
        between.values[i] = (float)values[i];
    if (!layer_score(&ensemble->top, top, &between, margins, error))
        return false;
    for (size_t i = 0; i < x->rows; i++)
        margins[i] += ensemble_tie_break(&between, i);
    return true;
}

bool ensemble_score(const Ensemble *ensemble, const Matrix *x, double *margins, GError **error)
{
    return ensemble_score_with(ensemble, (Replicas){0, ensemble->base.replica_count},
                               (Replicas){0, ensemble->top.replica_count}, x, margins, error);
}
