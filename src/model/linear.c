#include "model/linear.h"

LinearForm *linear_new(size_t inputs, GError **error)
{
    g_autoptr(LinearForm) linear = g_new0(LinearForm, 1);
    linear->form.class = &linear_class;
    linear->inputs = inputs;
    linear->weights = arena_new(&linear->form.arena, double, inputs);
    return arena_ok(&linear->form.arena, error) ? g_steal_pointer(&linear) : NULL;
}

static void linear_score(const Form *form, const Matrix *x, double *out)
{
    const LinearForm *linear = (const LinearForm *)form;
    for (size_t i = 0; i < x->rows; i++)
        out[i] = linear->bias;
    for (size_t c = 0; c < linear->inputs; c++) {
        const float *column = matrix_column(x, c);
        double weight = linear->weights[c];
        if (weight == 0)
            continue;
        for (size_t i = 0; i < x->rows; i++)
            out[i] += weight * column[i];
    }
}

static json_t *linear_save(const Form *form, Pack *pack)
{
    const LinearForm *linear = (const LinearForm *)form;
    return json_pack("{s:f, s:o}", "bias", linear->bias, "weights", pack_array(pack, linear->weights, linear->inputs));
}

static Form *linear_load(const json_t *saved, const Pack *pack, size_t inputs, GError **error)
{
    g_autoptr(LinearForm) linear = g_new0(LinearForm, 1);
    linear->form.class = &linear_class;
    linear->bias = json_number_at(saved, "bias");
    linear->weights =
        unpack_array(pack, json_object_get(saved, "weights"), double, &linear->inputs, &linear->form.arena, error);
    if (!linear->weights)
        return NULL;
    if (linear->inputs != inputs || isnan(linear->bias))
        return DAMAGED(error, "linear model");
    return (Form *)g_steal_pointer(&linear);
}

const FormClass linear_class = {"linear", linear_score, linear_save, linear_load};
