/* The kernel form. A machine's output is its bias plus, over every expansion, the sum of weight x k(input, support
 * vector). The form is one machine, or a vote of several that share their support vectors. Inputs have no missing
 * values. */
#pragma once

#include "model/form.h"
#include "numeric/kernels.h"

/* A mu-SVM has an expansion for each class. */
enum { MAX_EXPANSIONS = 2, MAX_MACHINES = 500 };

typedef struct {
    Kernel kernel;
    Basis support;  /* support.x has a row for each support vector, and may have none */
    float *weights; /* see expansion_weights */
} Expansion;

typedef struct {
    Form form;
    size_t expansion_count;
    Expansion expansions[MAX_EXPANSIONS];
    size_t machines;
    double *biases;
    double *votes; /* NULL for one machine. Otherwise the output is the sum of vote x (machine > 0 ? 1 : -1). */
} KernelForm;

extern const FormClass kernel_class;

/* The machine's weight for each support vector. */
static inline float *expansion_weights(const Expansion *expansion, size_t machine)
{
    return expansion->weights + machine * basis_padded(expansion->support.x.rows);
}

/* With no expansions, and all biases 0. It has votes, all 0, if there are several machines. */
KernelForm *kernel_form_new(size_t machines, GError **error);

/* Adds an expansion over the listed rows of x (the first `count`, if `rows` is NULL), with all weights 0. */
Expansion *kernel_form_expand(KernelForm *form, Kernel kernel, const Matrix *x, const uint32_t *rows, size_t count,
                              GError **error);

static inline void kernel_form_free(KernelForm *form)
{
    form_free((Form *)form);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KernelForm, kernel_form_free)
