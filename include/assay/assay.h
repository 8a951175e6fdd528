/* assay: learns from process records which parts will fail inspection, or what they will measure.
 *
 * A function that can fail returns NULL or false and, unless `error` is NULL, sets *error to a message that the caller
 * releases with assay_text_free. Text is UTF-8. Any number of threads may predict with one model at once. */
#ifndef ASSAY_ASSAY_H
#define ASSAY_ASSAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct AssayModel AssayModel;
typedef struct AssayPredictions AssayPredictions;

const char *assay_version(void);

/* The most threads that the library uses, in the whole process. 0, the default, means every core. */
void assay_set_threads(size_t threads);

void assay_text_free(char *text);

/* As the options of `assay train` with the same names. Only `target` is required; zero means the default. */
typedef struct {
    const char *target;
    const char *defect;
    const char *time;
    const char *id;
    const char *group;
    const char *recipe;
    double budget;
    uint32_t seed;
} AssayTraining;

AssayModel *assay_train_file(const char *path, const AssayTraining *training, char **error);

AssayModel *assay_model_load(const char *path, char **error);
bool assay_model_save(const AssayModel *model, const char *path, char **error);
void assay_model_free(AssayModel *model);

/* The JSON that `assay show --json` prints. Release it with assay_text_free. */
char *assay_model_describe(const AssayModel *model);

AssayPredictions *assay_predict_file(const AssayModel *model, const char *path, char **error);
void assay_predictions_free(AssayPredictions *predictions);

size_t assay_predictions_rows(const AssayPredictions *predictions);

/* A value for each row, in the input's order, or NULL if the model gives no such column. The names are those of
 * `assay predict`: risk, inspect, prediction, low, high, unfamiliar. The array lives as long as `predictions`. */
const double *assay_predictions_column(const AssayPredictions *predictions, const char *name);

#ifdef __cplusplus
}
#endif

#endif
