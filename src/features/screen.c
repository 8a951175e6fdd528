#include "features/screen.h"

#include "base/rng.h"
#include "numeric/moments.h"
#include "numeric/order.h"

enum {
    SAMPLE_OF_EACH_CLASS = 3000,
    FEWEST_TO_JUDGE = 20, /* cells, before all being different means anything */
};

bool screen_init(Screen *screen, const Dataset *dataset, GError **error)
{
    screen->dataset = dataset;
    screen->parts = order_identity(&screen->arena, dataset->count);
    if (!arena_ok(&screen->arena, error))
        return false;

    size_t defects = dataset_count_defects(dataset, NULL, dataset->count);
    size_t sizes[2] = {dataset->count - defects, defects};
    for (int defect = 0; defect <= 1; defect++)
        screen->weight[defect] = fmax(1, (double)sizes[defect] / SAMPLE_OF_EACH_CLASS);
    Rng rng = {0};
    for (size_t part = 0; part < dataset->count; part++)
        if (rng_uniform(&rng) * screen->weight[dataset->defect && dataset->defect[part]] < 1)
            screen->parts[screen->count++] = part;
    return true;
}

void screen_clear(Screen *screen)
{
    arena_clear(&screen->arena);
}

typedef struct {
    Moments values;
    bool whole;
    bool by_ones;        /* nearly every step is +1 */
    size_t rises, falls; /* from one part to the next */
} Profile;

static Profile profile_of(const Dataset *dataset, const Column *column)
{
    Profile profile = {.whole = true};
    double previous = NAN;
    size_t ones = 0;
    for (size_t part = 0; part < dataset->count; part++) {
        double value = dataset_value(dataset, column, part);
        if (isnan(value))
            continue;
        moments_add(&profile.values, value);
        profile.whole = profile.whole && value == floor(value);
        profile.rises += value > previous;
        profile.falls += value < previous;
        ones += value == previous + 1;
        previous = value;
    }
    profile.by_ones = ones >= 0.9 * profile.values.count;
    return profile;
}

/* Whether whole numbers repeat far less than readings would: n readings over a range r collide about n^2 / 2r times. */
static bool avoids_repeats(const Dataset *dataset, const Column *column, const Moments *values, bool *avoids,
                           GError **error)
{
    double n = values->count;
    double range = values->high - values->low + 1;
    double expected = n * n / (2 * range);
    if (range < 0.9 * n || expected < FEWEST_TO_JUDGE / 2.0)
        return true;

    g_auto(Arena) arena = {0};
    double *cells = arena_new(&arena, double, dataset->count);
    for (size_t part = 0; cells && part < dataset->count; part++)
        cells[part] = dataset_value(dataset, column, part);
    const uint32_t *order = cells ? order_ascending(&arena, cells, dataset->count) : NULL;
    size_t repeats = 0;
    for (size_t i = 1; order && i < values->count; i++)
        repeats += cells[order[i]] == cells[order[i - 1]];
    *avoids = repeats < expected / 10;
    return arena_ok(&arena, error);
}

/* Whether it keeps rising and falling back to its start, as the wear of a tool does. */
static bool starts_over(const Dataset *dataset, const Column *column, const Profile *profile)
{
    double near_start = profile->values.low + 0.05 * (profile->values.high - profile->values.low);
    size_t restarts = 0;
    for (size_t part = 1; part < dataset->count; part++) {
        double value = dataset_value(dataset, column, part);
        restarts += value <= near_start && dataset_value(dataset, column, part - 1) > near_start;
    }
    return restarts && profile->falls <= restarts + 1 && profile->rises > 10 * profile->falls && !profile->by_ones;
}

static bool give_reason(LeftOut *verdict, const char *reason, const char *why)
{
    *verdict = (LeftOut){verdict->column, reason, g_strdup(why)};
    return true;
}

bool screen_column(const Screen *screen, bool kept, LeftOut *verdict, GError **error)
{
    const Dataset *dataset = screen->dataset;
    const Column *column = verdict->column;
    Profile profile = profile_of(dataset, column);
    size_t filled = profile.values.count;
    if (!filled)
        return give_reason(verdict, "empty", "empty");
    if (filled == dataset->count && profile.values.low == profile.values.high)
        return give_reason(verdict, "constant", "always the same");
    if (kept)
        return true;
    if (column->type == COLUMN_TIME)
        return give_reason(verdict, "time", "a time, which new parts never repeat");

    const char *how = NULL;
    if (dataset->target && !screen_give_away(screen, column, &how, error))
        return false;
    if (how)
        return give_reason(verdict, "give-away", how);

    if (filled < FEWEST_TO_JUDGE || !profile.whole)
        return true;
    if (column->type == COLUMN_CATEGORY) {
        bool unique = column->level_count >= 0.9 * (filled + dataset->without_result + dataset->without_time);
        return !unique || give_reason(verdict, "id", "different in nearly every row, like an id");
    }
    bool counts = MAX(profile.rises, profile.falls) == filled - 1;
    if (!counts && !starts_over(dataset, column, &profile) &&
        !avoids_repeats(dataset, column, &profile.values, &counts, error))
        return false;
    return !counts || give_reason(verdict, "counter", "numbers the rows");
}
