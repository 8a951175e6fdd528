/* Many learners, few fitted forms: whatever trained it, a fitted function is a tree ensemble, a kernel expansion, a
 * linear model or a response surface. Scoring and saving are written once for each form. */
#pragma once

#include "model/pack.h"
#include "numeric/matrix.h"

typedef struct Form Form;

typedef struct {
    const char *name; /* in model files */

    /* One output for each row of x, on the calling thread. A row's output has the same bits in any batch. */
    void (*score)(const Form *form, const Matrix *x, double *out);

    json_t *(*save)(const Form *form, Pack *pack);

    /* Trusts nothing: whatever it returns can score any matrix of `inputs` columns without a fault, in bounded time. */
    Form *(*load)(const json_t *saved, const Pack *pack, size_t inputs, GError **error);
} FormClass;

/* The first member of each form's own struct, which comes from g_new0 and keeps all its arrays in this arena. */
struct Form {
    const FormClass *class;
    Arena arena;
};

static inline void form_free(Form *form)
{
    if (!form)
        return;
    arena_clear(&form->arena);
    g_free(form);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Form, form_free)

/* The class's `score`, on all cores. */
void form_score(const Form *form, const Matrix *x, double *out);

/* Rows that are scored together: few enough to stay in cache. */
enum { SCORING_BLOCK = 1024 };
