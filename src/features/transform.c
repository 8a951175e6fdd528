#include "features/transform.h"

#include <math.h>

void transform_free(Transform *transform)
{
    if (!transform)
        return;
    arena_clear(&transform->arena);
    g_free(transform);
}

static void apply_term(const Transform *transform, const Term *term, const Matrix *x, float *restrict out)
{
    const Term t = *term;
    const float *in = matrix_column(x, t.input);
    const size_t rows = x->rows;
    switch ((TermKind)t.kind) {
    case TERM_SCALED:
        for (size_t i = 0; i < rows; i++) {
            float value = (in[i] - t.centre) * t.scale;
            value = value < t.low ? t.low : value;
            value = value > t.high ? t.high : value;
            out[i] = isnan(value) ? t.fill : value;
        }
        break;
    case TERM_LEVEL: {
        const float missing = (float)x->levels[t.input];
        for (size_t i = 0; i < rows; i++)
            out[i] = (isnan(in[i]) ? missing : in[i]) == (float)t.other;
        break;
    }
    case TERM_LOOKUP:
        for (size_t i = 0; i < rows; i++)
            out[i] = isnan(in[i]) ? t.fill : transform->lookups[t.other + (size_t)in[i]];
        break;
    default:
        memcpy(out, in, rows * sizeof *out);
    }
}

void transform_apply(const Transform *transform, const Matrix *x, const Matrix *out)
{
    for (size_t t = 0; t < transform->term_count; t++) {
        const Term *term = &transform->terms[t];
        apply_term(transform, term, x, matrix_column(out, t));
        out->levels[t] = term->kind == TERM_COPY ? x->levels[term->input] : 0;
    }
}
