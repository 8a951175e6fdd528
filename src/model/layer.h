/* A layer is a row of members, each of which was fitted several times: once for each fold, or once on all rows. A
 * member's value for a part is the mean over these replicas. */
#pragma once

#include "features/transform.h"
#include "model/form.h"

/* A form, and the transform that makes its inputs. */
typedef struct {
    Transform *transform;
    Form *form;
} Fitted;

void fitted_clear(Fitted *fitted);

/* On the calling thread. */
bool fitted_score(const Fitted *fitted, const Matrix *x, double *out, GError **error);

/* On all cores. */
bool fitted_score_all(const Fitted *fitted, const Matrix *x, double *out, GError **error);

/* From a form's output to calibrated log-odds, or to the standardised measurement. */
typedef struct {
    bool from_probability;
    double slope; /* positive */
    double offset;
} Link;

#define LINK_AS_IT_IS ((Link){false, 1, 0})

double link_apply(Link link, double output);

typedef struct {
    char *name;
    Link link;
    Fitted *replicas;
} Member;

typedef struct {
    size_t member_count;
    size_t replica_count;
    Member *members;
    bool gives_probabilities; /* replicas are averaged, and passed on, as probabilities and not as log-odds */
} Layer;

/* Members without names, forms or links. */
Layer layer_new(size_t member_count, size_t replica_count);
void layer_clear(Layer *layer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Layer, layer_clear)

void layer_drop_member(Layer *layer, size_t index);

/* Frees all but the replicas from `first` on. */
void layer_keep_replicas(Layer *layer, size_t first);

/* What the layer passes on for one replica's output. */
double layer_value(const Layer *layer, size_t member, double output);

typedef struct {
    size_t first, count;
} Replicas;

/* Writes x->rows values for one member after another, on the calling thread. */
bool layer_score(const Layer *layer, Replicas replicas, const Matrix *x, double *values, GError **error);

json_t *layer_save(const Layer *layer, Pack *pack);

/* `shape` has the columns and levels of the matrices that the layer will score. */
bool layer_load(Layer *layer, const json_t *saved, const Pack *pack, const Matrix *shape, GError **error);
