/* Finds columns that must not be learned from: those that say nothing, those that only name or count the rows, and
 * those that give the answer away. */
#pragma once

#include "features/dataset.h"

typedef struct {
    Arena arena;
    const Dataset *dataset;

    /* The search for give-aways looks at a sample, which stands for `weight[defect]` parts each. */
    size_t count;
    uint32_t *parts;
    double weight[2];
} Screen;

bool screen_init(Screen *screen, const Dataset *dataset, GError **error);
void screen_clear(Screen *screen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Screen, screen_clear)

/* Gives verdict->column a reason, if there is one. A `kept` column gets one only if nothing could be learned from it.
 */
bool screen_column(const Screen *screen, bool kept, LeftOut *verdict, GError **error);

/* How the column gives the answer away, through `how`, which stays NULL if it does not. */
bool screen_give_away(const Screen *screen, const Column *column, const char **how, GError **error);
