/* MCDC-MF-SMOTE's test of a proposed defect. It is refused if a core of the good parts is within reach and nearer to it
 * than every member of its cluster; or, in the strict form, if such a core is within reach at all. */
#pragma once

#include "numeric/clusters.h"
#include "numeric/search.h"
#include "resample/blend.h"

/* Where the classes lie. */
typedef struct {
    Points defects, good;
    float reach;       /* DBSCAN's */
    size_t least;      /* points within reach of a core */
    Clusters clusters; /* of the defects */
    bool *core;        /* for each defect */
} Terrain;

typedef struct Validity Validity;

/* The effort is for about that many proposals. The terrain must outlive the result. */
Validity *validity_new(const Terrain *terrain, bool strict, size_t proposals, Effort effort, GError **error);

void validity_free(Validity *validity);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Validity, validity_free)

/* Sets valid[row] for each listed row of `blends`, whose two parents are of one cluster. */
bool validity_judge(const Validity *validity, const Blends *blends, Rows rows, bool *valid, GError **error);
