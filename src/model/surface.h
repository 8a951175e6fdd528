/* The response-surface form: a linear model whose terms are slopes, bends, squares and products of its inputs.
 * Inputs have no missing values. */
#pragma once

#include "model/form.h"

/* An input, clipped to low .. high, less `centre`. Clipping on one side makes a bend. */
typedef struct {
    uint32_t input;
    float low, high;
    float centre;
} Factor;

/* Always 1. */
#define FACTOR_ONE ((Factor){0, 1, 1, 0})

/* The product of two factors. Stored in model files as it is. */
typedef struct {
    Factor a, b;
} Product;

static inline float factor_value(Factor factor, float input)
{
    input = input < factor.low ? factor.low : input;
    return (input > factor.high ? factor.high : input) - factor.centre;
}

/* out += weight x product, for each row. */
void product_add(Product product, double weight, const Matrix *x, double *restrict out);

typedef struct {
    Form form;
    size_t count;
    Product *terms;
    double *weights;
} SurfaceForm;

extern const FormClass surface_class;

/* Copies the arrays. */
Form *surface_new(const Product *terms, const double *weights, size_t count, GError **error);
