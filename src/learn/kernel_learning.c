#include "learn/kernel_learning.h"

#include "model/linear.h"
#include "numeric/moments.h"

static double gamma_from_variance(const Matrix *x)
{
    Moments moments = {0};
    for (size_t c = 0; c < x->columns; c++)
        for (size_t i = 0; i < x->rows; i++)
            moments_add(&moments, matrix_column(x, c)[i]);
    double deviation = moments_deviation(&moments);
    return deviation > 0 ? 1 / (x->columns * deviation * deviation) : 1;
}

Kernel kernel_for(const Matrix *x, KernelKind kind, double gamma, int degree)
{
    gamma = gamma > 0 ? gamma : gamma_from_variance(x);
    return (Kernel){kind, degree, CLAMP(gamma, KERNEL_MIN_GAMMA, KERNEL_MAX_GAMMA)};
}

Form *simplest_form(KernelForm *form, GError **error)
{
    if (!form || form->votes || form->expansions->kernel.kind != KERNEL_LINEAR)
        return (Form *)form;

    const Matrix *support = &form->expansions->support.x;
    LinearForm *linear = linear_new(support->columns, error);
    if (linear) {
        linear->bias = form->biases[0];
        for (size_t c = 0; c < support->columns; c++)
            for (size_t i = 0; i < support->rows; i++)
                linear->weights[c] += (double)form->expansions->weights[i] * matrix_column(support, c)[i];
    }
    kernel_form_free(form);
    return (Form *)linear;
}
