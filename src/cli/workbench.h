/* What `resample` and `select` share: one method, run once on a whole table. */
#pragma once

#include "base/params.h"
#include "cli/command.h"
#include "features/binding.h"

typedef struct {
    Params *params;
    Table *table;
    Dataset *dataset;
    Inputs *inputs;
    Samples *samples;
} Workbench;

/* `settings` are each "NAME=VALUE", or NULL. */
bool workbench_init(Workbench *bench, Invocation *call, const Method *const *methods, const char *family,
                    const char *method, char **settings, GError **error);

void workbench_clear(Workbench *bench);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Workbench, workbench_clear)
