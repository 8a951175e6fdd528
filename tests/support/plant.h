/* Simulated plant tables as text, and short ways to train on them. Each fails the test instead of returning an error.
 */
#pragma once

#include "train/train.h"

/* One simulated part. The CSV has its columns x0 .. x3, machine and result, after whatever a test adds. */
typedef struct {
    size_t number;
    double x[4];    /* standard normal; the first three matter */
    size_t machine; /* 0 .. 3; the last is worse */
    double size;    /* the effect of those, with noise */
    bool defect;    /* the size is high */
    Rng rng;
} Part;

typedef struct {
    size_t parts;
    uint64_t seed;
    bool measured;                          /* `result` is the size, and not OK or NG */
    bool no_signal;                         /* the size is all noise */
    const char *added;                      /* names of more columns, each followed by a comma; or NULL */
    void (*add)(Part *part, GString *line); /* appends their cells likewise, and may change the part */
} Plant;

/* Writes the CSV to a new scratch file. */
const char *plant_file(Plant plant);

/* Reads a file as `assay train` would for these roles; the target is `result` unless they name another. */
Table *read_with_roles(const char *path, Roles *roles);

typedef struct {
    Roles roles;
    const char *recipe; /* its text; NULL for a quick one */
    Rule rule;          /* all zero for the standard budget */
    bool cross_validate;
    bool tune;
    uint64_t seed;
} Order;

Model *try_to_train(const char *path, Order order, GError **error);
Model *train_on(const char *path, Order order);
Predictions *predict_on(const Model *model, const char *path);

/* A value by its path, such as "test.intervals.roc_auc.0"; NULL, NaN or "" if there is none. */
const json_t *json_at(const json_t *json, const char *path);
double number_at(const json_t *json, const char *path);
const char *text_at(const json_t *json, const char *path);

/* Why the column is not a feature, or "" if it is one. */
const char *reason_left_out(const json_t *about, const char *column);

double share_marked(const Predictions *predictions);
