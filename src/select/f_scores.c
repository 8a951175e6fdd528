#include "select/f_scores.h"

#include "base/tasks.h"

#include <math.h>

typedef struct {
    const Samples *samples;
    double mean;    /* of the target */
    double squares; /* of the target, about its mean */
    double *scores;
} Scoring;

/* Of the values present, or 0. Sums are about the first of them, so that a constant is its own mean exactly. */
static double mean_of(const Samples *samples, const float *values)
{
    double origin = NAN;
    double weight = 0;
    double sum = 0;
    for (size_t i = 0; i < samples->x.rows; i++) {
        if (isnan(values[i]))
            continue;
        origin = isnan(origin) ? values[i] : origin;
        weight += samples_weight(samples, i);
        sum += samples_weight(samples, i) * (values[i] - origin);
    }
    return weight > 0 ? origin + sum / weight : 0;
}

/* With d degrees of freedom, the root of d x F is nearly normal about the root of d - 1 under chance (Fisher), so
 * taking that off leaves a statistic like one with a single degree. It changes nothing where d is 1. */
static double f_statistic(const Scoring *scoring, double explained, size_t degrees)
{
    double spare_rows = (double)scoring->samples->x.rows - (double)degrees - 1;
    if (!(explained > 0) || spare_rows < 1)
        return 0;
    double share = explained / scoring->squares;
    double root = sqrt(spare_rows * share / fmax(1 - share, DBL_EPSILON)) - sqrt((double)degrees - 1);
    return root > 0 ? root * root : 0;
}

static double score_number(const Scoring *scoring, const float *values)
{
    const Samples *samples = scoring->samples;
    double mean = mean_of(samples, values);
    double squares = 0;
    double products = 0;
    for (size_t i = 0; i < samples->x.rows; i++) {
        double offset = isnan(values[i]) ? 0 : values[i] - mean;
        squares += samples_weight(samples, i) * offset * offset;
        products += samples_weight(samples, i) * offset * (samples->y[i] - scoring->mean);
    }
    return squares > 0 ? f_statistic(scoring, products * products / squares, 1) : 0;
}

/* `weights` and `sums` are zeros, for each level and then for missing. */
static double score_category(const Scoring *scoring, const float *codes, size_t levels, double *weights, double *sums)
{
    const Samples *samples = scoring->samples;
    for (size_t i = 0; i < samples->x.rows; i++) {
        size_t level = isnan(codes[i]) ? levels : (size_t)codes[i];
        weights[level] += samples_weight(samples, i);
        sums[level] += samples_weight(samples, i) * (samples->y[i] - scoring->mean);
    }
    size_t seen = 0;
    double explained = 0;
    for (size_t level = 0; level <= levels; level++) {
        if (weights[level] > 0) {
            seen++;
            explained += sums[level] * sums[level] / weights[level];
        }
    }
    return seen > 1 ? f_statistic(scoring, explained, seen - 1) : 0;
}

static bool score_column(void *context, size_t column, GError **error)
{
    const Scoring *scoring = context;
    const float *values = matrix_column(&scoring->samples->x, column);
    size_t levels = scoring->samples->x.levels[column];
    g_auto(Arena) scratch = {0};
    double *weights = arena_new(&scratch, double, levels + 1);
    double *sums = arena_new(&scratch, double, levels + 1);
    if (!arena_ok(&scratch, error))
        return false;
    scoring->scores[column] =
        levels ? score_category(scoring, values, levels, weights, sums) : score_number(scoring, values);
    return true;
}

double *f_scores(Arena *arena, const Samples *samples, GError **error)
{
    Scoring scoring = {samples, mean_of(samples, samples->y), 0, arena_new(arena, double, samples->x.columns)};
    for (size_t i = 0; i < samples->x.rows; i++)
        scoring.squares += samples_weight(samples, i) * pow(samples->y[i] - scoring.mean, 2);
    return arena_ok(arena, error) && tasks_run(samples->x.columns, score_column, &scoring, error) ? scoring.scores
                                                                                                  : NULL;
}
