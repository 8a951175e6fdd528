/* A give-away is a column that was written after the result was known: a copy of it, a reason for rejection, the
 * measurement that decided it. No process setting predicts as well as they do. */
#include "features/screen.h"

#include "numeric/correlation.h"
#include "numeric/order.h"

enum { FEWEST_WITNESSES = 5 };

static const double GIVE_AWAY_F1 = 0.98;
static const double GIVE_AWAY_PURITY = 0.98;
static const double GIVE_AWAY_CORRELATION = 0.9995;

typedef struct {
    double good, defects;
} Tally;

typedef struct {
    const Screen *screen;
    const double *values;  /* by place in the sample */
    const uint32_t *order; /* ascending; the first `filled` are not missing */
    size_t filled;
} Sorted;

static Tally tally_range(const Sorted *sorted, size_t begin, size_t end)
{
    const Screen *screen = sorted->screen;
    Tally tally = {0};
    for (size_t i = begin; i < end; i++) {
        bool defect = screen->dataset->defect[screen->parts[sorted->order[i]]];
        *(defect ? &tally.defects : &tally.good) += screen->weight[defect];
    }
    return tally;
}

static size_t end_of_run(const Sorted *sorted, size_t begin)
{
    size_t end = begin + 1;
    while (end < sorted->filled && sorted->values[sorted->order[end]] == sorted->values[sorted->order[begin]])
        end++;
    return end;
}

/* Whether these parts are defects only, beyond what luck would give. */
static bool is_all_defects(Tally some, Tally all)
{
    double luck = pow(all.defects / (all.defects + all.good), some.defects);
    return some.defects >= FEWEST_WITNESSES && luck < 1e-4 &&
           some.defects >= GIVE_AWAY_PURITY * (some.defects + some.good);
}

/* Whether a rule with this many mistakes is too good. Measured against the smaller class, it is 1 - F1. */
static bool is_too_good(double mistakes, Tally all)
{
    double fewer = fmin(all.defects, all.good);
    return fewer >= FEWEST_WITNESSES && mistakes <= 2 * (1 - GIVE_AWAY_F1) * fewer;
}

/* The fewest mistakes of a rule "good between these two values", by Kadane's maximum subarray. */
static double mistakes_of_window(const Sorted *sorted, Tally filled)
{
    double best = 0;
    double ending_here = 0;
    for (size_t begin = 0, end = 0; begin < sorted->filled; begin = end) {
        end = end_of_run(sorted, begin);
        Tally run = tally_range(sorted, begin, end);
        ending_here = fmax(ending_here, 0) + run.good - run.defects;
        best = fmax(best, ending_here);
    }
    return filled.good - best;
}

/* The mistakes of judging each part by the majority of its level. A level seen once can only say "good". */
static double mistakes_of_levels(const Sorted *sorted)
{
    double mistakes = 0;
    for (size_t begin = 0, end = 0; begin < sorted->filled; begin = end) {
        end = end_of_run(sorted, begin);
        Tally run = tally_range(sorted, begin, end);
        mistakes += end - begin > 1 ? fmin(run.good, run.defects) : run.defects;
    }
    return mistakes;
}

/* The same for "one level is good, and anything else is a defect", which suits free-text reasons. */
static double mistakes_of_one_level(const Sorted *sorted, Tally filled)
{
    double best = 0;
    for (size_t begin = 0, end = 0; begin < sorted->filled; begin = end) {
        end = end_of_run(sorted, begin);
        Tally run = tally_range(sorted, begin, end);
        best = fmax(best, run.good - run.defects);
    }
    return filled.good - best;
}

static const char *gives_defects_away(const Sorted *sorted, const Column *column)
{
    Tally filled = tally_range(sorted, 0, sorted->filled);
    Tally blank = tally_range(sorted, sorted->filled, sorted->screen->count);
    Tally all = {filled.good + blank.good, filled.defects + blank.defects};
    if (is_all_defects(filled, all))
        return "gives the answer away: it is filled in only for defects";
    if (is_all_defects(blank, all) && blank.defects >= all.defects / 2)
        return "gives the answer away: it is blank only for defects";

    double mistakes = column->type == COLUMN_CATEGORY
                          ? fmin(mistakes_of_levels(sorted), mistakes_of_one_level(sorted, filled))
                          : mistakes_of_window(sorted, filled);
    bool covers_enough = filled.defects + filled.good >= (all.defects + all.good) / 2;
    if (is_too_good(mistakes + fmin(blank.good, blank.defects), all) ||
        (covers_enough && is_too_good(mistakes, filled)))
        return "gives the answer away: its value alone tells defects from good parts";
    return NULL;
}

bool screen_give_away(const Screen *screen, const Column *column, const char **how, GError **error)
{
    const Dataset *dataset = screen->dataset;
    g_auto(Arena) arena = {0};
    double *values = arena_new(&arena, double, screen->count);
    double *results = arena_new(&arena, double, screen->count);
    if (!arena_ok(&arena, error))
        return false;
    size_t filled = 0;
    for (size_t i = 0; i < screen->count; i++) {
        values[i] = dataset_value(dataset, column, screen->parts[i]);
        results[i] = dataset->y[screen->parts[i]];
        filled += !isnan(values[i]);
    }

    if (dataset->target->goal == GOAL_MEASUREMENT && column->type == COLUMN_NUMBER && filled >= 2 * FEWEST_WITNESSES &&
        fabs(correlation(values, results, screen->count)) >= GIVE_AWAY_CORRELATION) {
        *how = "gives the answer away: it is the target again, perhaps in other units";
    } else if (dataset->defect) {
        Sorted sorted = {screen, values, order_ascending(&arena, values, screen->count), filled};
        *how = sorted.order ? gives_defects_away(&sorted, column) : NULL;
    }
    return arena_ok(&arena, error);
}
