/* Progress of nested, parallel work. A Progress stands for a share of the whole job: work that has parts divides it,
 * and whoever finishes a part says so. */
#pragma once

#include <glib.h>

typedef struct {
    void (*show)(double done, void *context); /* `done` is from 0 to 1; called by one thread at a time */
    void *context;
    GMutex lock;
    double done;
} Meter;

typedef struct {
    Meter *meter; /* NULL when nobody watches */
    double share;
} Progress;

static inline Progress progress_part(Progress whole, double fraction)
{
    return (Progress){whole.meter, whole.share * fraction};
}

static inline void progress_finish(Progress part)
{
    if (!part.meter)
        return;
    G_MUTEX_AUTO_LOCK(&part.meter->lock, locker);
    part.meter->done = MIN(part.meter->done + part.share, 1);
    part.meter->show(part.meter->done, part.meter->context);
}
