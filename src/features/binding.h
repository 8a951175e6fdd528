/* A model's inputs, found by name in one table. */
#pragma once

#include "features/inputs.h"

typedef struct {
    Arena arena;
    const Inputs *inputs;
    const Column **columns; /* NULL for an input that is not needed */
    float **codes;          /* for a category: the model's code for each of the table's, NaN if it never saw that one */
} Binding;

/* Fails, naming them, if needed columns are absent. */
bool binding_init(Binding *binding, const Inputs *inputs, const Table *table, GError **error);

void binding_clear(Binding *binding);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Binding, binding_clear)

/* Fills a matrix from inputs_matrix with the listed rows of the table. */
void binding_encode(const Binding *binding, const uint32_t *rows, const Matrix *out);

/* Whether a column that matters has an unseen category in this row, or lies far outside its training range. */
bool binding_is_unfamiliar(const Binding *binding, size_t row);

/* How a measurement is standardised for the learners: (y - centre) / scale, after any wild one is brought within
 * low .. high. For pass/fail this changes nothing. */
typedef struct {
    double centre, scale;
    double low, high;
} Standard;

bool standard_of(const Dataset *dataset, const uint32_t *parts, size_t count, Standard *standard, GError **error);

/* The best guess without a model: the mean result of these parts, or with times that of the latest fifth of them. */
double baseline_of(const Dataset *dataset, Standard standard, const uint32_t *parts, size_t count);

/* The listed parts as learners take them. Each row's origin is its row of the table. */
Samples *samples_of(const Dataset *dataset, const Inputs *inputs, Standard standard, const uint32_t *parts,
                    size_t count, GError **error);
