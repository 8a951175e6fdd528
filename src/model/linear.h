/* The linear form: bias + sum of weight x input. Inputs have no missing values. */
#pragma once

#include "model/form.h"

typedef struct {
    Form form;
    size_t inputs;
    double bias;
    double *weights;
} LinearForm;

extern const FormClass linear_class;

/* With all weights 0, for the learner to fill in. */
LinearForm *linear_new(size_t inputs, GError **error);

static inline void linear_free(LinearForm *linear)
{
    form_free((Form *)linear);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LinearForm, linear_free)
