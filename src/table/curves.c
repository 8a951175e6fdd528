#include "table/curves.h"

#include "base/tasks.h"
#include "numeric/moments.h"
#include "numeric/order.h"
#include "table/label.h"
#include "table/values.h"

enum { MEAN, MEDIAN, MINIMUM, MAXIMUM, MODE, DEVIATION, SLOPE, AREA, MOST_PHASES = 100 };

const char *const statistic_names[] = {"mean", "median", "min", "max", "mode", "deviation", "slope", "area", NULL};

/* The part that each column of a table of curves plays. */
typedef struct {
    const Reduction *reduction;
    const Column *axis; /* or NULL */
    GPtrArray *channels;
    const char **phases; /* by row, or NULL */
    Arena arena;
} Plan;

static void plan_clear(Plan *plan)
{
    g_ptr_array_unref(plan->channels);
    arena_clear(&plan->arena);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, plan_clear)

static bool is_evident_axis(const Column *column)
{
    Span first_word = {column->name, strcspn(column->name, " ([/")};
    return column->type == COLUMN_TIME || json_object_get(column->reading, "clock") ||
           (column->numbers &&
            (span_equal(first_word, span_of("t")) ||
             span_is_any(first_word, "time|time_s|time_ms|t_s|t_ms|seconds|elapsed|Zeit|时间|시간")));
}

static bool make_plan(Plan *plan, const Table *curves, const char *const *keys, GError **error)
{
    const Reduction *reduction = plan->reduction;
    const Column *phase = reduction->phase ? table_require(curves, reduction->phase, error) : NULL;
    if (reduction->phase && !phase)
        return false;
    plan->axis = reduction->along ? table_require(curves, reduction->along, error) : NULL;
    if (reduction->along && (!plan->axis || !plan->axis->numbers))
        return plan->axis && FAIL(error, ERROR_DATA, "%s: --along needs numbers or times, but \"%s\" is text",
                                  curves->source, reduction->along);
    for (size_t i = 0; i < curves->column_count; i++) {
        Column *column = curves->columns[i];
        if (column == phase || column == plan->axis || g_strv_contains(keys, column->name))
            continue;
        if (!plan->axis && is_evident_axis(column))
            plan->axis = column;
        else if (column->type == COLUMN_NUMBER)
            g_ptr_array_add(plan->channels, column);
        else
            notes_add(reduction->notes, "curves: column \"%s\" is not numbers, and is left out", column->name);
    }
    notes_add(reduction->notes, "curves: slope and area are along %s (see --along)",
              plan->axis ? plan->axis->name : "the rows");
    if (phase)
        plan->phases =
            values_as(values_of(phase, curves->rows, &plan->arena), COLUMN_CATEGORY, curves->rows, &plan->arena).labels;
    return arena_ok(&plan->arena, error);
}

/* Of equally common values, the mode is the least. */
static void rank_statistics(const double *y, const uint32_t *order, size_t count, double *out)
{
    out[MEDIAN] = y[order[(count - 1) / 2]] / 2 + y[order[count / 2]] / 2;
    size_t longest = 0;
    for (size_t i = 0, run = 0; i < count; i++) {
        run = i && y[order[i]] == y[order[i - 1]] ? run + 1 : 1;
        if (run > longest) {
            longest = run;
            out[MODE] = y[order[i]];
        }
    }
}

/* The deviation is a sample's, the slope is by least squares, and the area is by trapezoids. `x` ascends. */
static bool summarise(const double *x, const double *y, size_t count, double *out, GError **error)
{
    for (size_t i = 0; i < STATISTICS; i++)
        out[i] = NAN;
    g_auto(Arena) arena = {0};
    const uint32_t *order = order_ascending(&arena, y, count);
    if (!count || !order)
        return arena_ok(&arena, error);
    rank_statistics(y, order, count, out);
    Moments along = moments_of(x, count);
    Moments across = moments_of(y, count);
    double centre = moments_mean(&along);
    out[MEAN] = moments_mean(&across);
    out[MINIMUM] = across.low;
    out[MAXIMUM] = across.high;

    double xx = 0;
    double xy = 0;
    double yy = 0;
    double area = 0;
    for (size_t i = 0; i < count; i++) {
        xx += (x[i] - centre) * (x[i] - centre);
        xy += (x[i] - centre) * (y[i] - out[MEAN]);
        yy += (y[i] - out[MEAN]) * (y[i] - out[MEAN]);
        area += i ? (x[i] - x[i - 1]) * (y[i] + y[i - 1]) / 2 : 0;
    }
    out[DEVIATION] = sqrt(yy / (double)(count - 1));
    out[SLOPE] = xy / xx;
    out[AREA] = area;
    return true;
}

/* One cycle's samples, in the order of the axis. */
typedef struct {
    Arena arena;
    size_t count;
    uint32_t *rows;
    double *places;  /* along the axis, from the cycle's start */
    int32_t *phases; /* an index into `names` */
    GPtrArray *names;
} Cycle;

static void cycle_clear(Cycle *cycle)
{
    arena_clear(&cycle->arena);
    g_ptr_array_unref(cycle->names);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cycle, cycle_clear)

static bool order_samples(Cycle *cycle, const Plan *plan, const uint32_t *rows, size_t count, GError **error)
{
    double *axis = arena_new(&cycle->arena, double, count);
    for (size_t i = 0; axis && i < count; i++)
        axis[i] = plan->axis ? plan->axis->numbers[rows[i]] : (double)i;
    const uint32_t *order = axis ? order_ascending(&cycle->arena, axis, count) : NULL;
    cycle->rows = arena_new(&cycle->arena, uint32_t, count);
    cycle->places = arena_new(&cycle->arena, double, count);
    cycle->phases = arena_new(&cycle->arena, int32_t, count);
    for (; order && !cycle->arena.refused && cycle->count < count && !isnan(axis[order[cycle->count]]);
         cycle->count++) {
        cycle->rows[cycle->count] = rows[order[cycle->count]];
        cycle->places[cycle->count] = axis[order[cycle->count]] - axis[order[0]];
    }
    return arena_ok(&cycle->arena, error);
}

static bool assign_phases(Cycle *cycle, const Plan *plan, GError **error)
{
    const Reduction *reduction = plan->reduction;
    for (size_t i = 0; !plan->phases && i <= reduction->cut_count; i++)
        g_ptr_array_add(cycle->names, reduction->cut_count ? g_strdup_printf("_%zu", i + 1) : g_strdup(""));
    for (size_t i = 0; i < cycle->count; i++)
        for (size_t cut = 0; cut < reduction->cut_count; cut++)
            cycle->phases[i] += cycle->places[i] >= reduction->cuts[cut];
    if (!plan->phases)
        return true;

    LabelIndex index =
        label_index_new(&cycle->arena, arena_new(&cycle->arena, const char *, cycle->count), cycle->count);
    for (size_t i = 0; !cycle->arena.refused && i < cycle->count; i++) {
        const char *label = plan->phases[cycle->rows[i]];
        cycle->phases[i] = label ? label_index_add(&index, label, label_hash(label)) : MISSING_CODE;
    }
    if (index.count > MOST_PHASES)
        return FAIL(error, ERROR_DATA, "column \"%s\" has more values than the limit of %d phases", reduction->phase,
                    MOST_PHASES);
    for (size_t i = 0; i < index.count; i++) {
        g_autofree char *key = label_key(index.labels[i]);
        g_ptr_array_add(cycle->names, g_strconcat("_", key, NULL));
    }
    return arena_ok(&cycle->arena, error);
}

static void summary_clear(void *summary)
{
    g_free(((Summary *)summary)->name);
}

void summaries_free(void *summaries)
{
    if (summaries)
        g_array_unref(summaries);
}

static GArray *summarise_cycle(const Plan *plan, const uint32_t *rows, size_t count, GError **error)
{
    g_auto(Cycle) cycle = {.names = g_ptr_array_new_with_free_func(g_free)};
    double *x = arena_new(&cycle.arena, double, count);
    double *y = arena_new(&cycle.arena, double, count);
    if (!order_samples(&cycle, plan, rows, count, error) || !assign_phases(&cycle, plan, error))
        return NULL;
    g_autoptr(GArray) summaries = g_array_new(false, false, sizeof(Summary));
    g_array_set_clear_func(summaries, summary_clear);
    for (size_t c = 0; c < plan->channels->len; c++) {
        const Column *channel = plan->channels->pdata[c];
        for (size_t phase = 0; phase < cycle.names->len; phase++) {
            size_t taken = 0;
            for (size_t i = 0; i < cycle.count; i++) {
                x[taken] = cycle.places[i];
                y[taken] = channel->numbers[cycle.rows[i]];
                taken += cycle.phases[i] == (int32_t)phase && !isnan(y[taken]);
            }
            Summary summary;
            if (!summarise(x, y, taken, summary.statistics, error))
                return NULL;
            summary.name = g_strconcat(channel->name, cycle.names->pdata[phase], NULL);
            g_array_append_val(summaries, summary);
        }
    }
    return g_steal_pointer(&summaries);
}

GArray *curves_summarise(const Table *curves, const Reduction *reduction, GError **error)
{
    g_auto(Plan) plan = {.reduction = reduction, .channels = g_ptr_array_new()};
    const uint32_t *rows = order_identity(&plan.arena, curves->rows);
    return make_plan(&plan, curves, (const char *[]){NULL}, error) ? summarise_cycle(&plan, rows, curves->rows, error)
                                                                   : NULL;
}

/* The numbers of a column for each statistic, and NULL for those not wanted. */
static double **add_statistics(Table *table, const char *name, unsigned wanted, GError **error)
{
    if (table->column_count > MOST_CURVE_COLUMNS)
        return FAIL_NULL(error, ERROR_DATA,
                         "the curves make over %d columns, which is the limit; do their files have one header?",
                         MOST_CURVE_COLUMNS);
    g_autofree double **columns = g_new0(double *, STATISTICS);
    for (size_t i = 0; i < STATISTICS; i++) {
        if (wanted && !(wanted >> i & 1))
            continue;
        g_autofree char *whole = g_strdup_printf("%s_%s", name, statistic_names[i]);
        columns[i] = table_add_numbers(table, whole, error);
        if (!columns[i])
            return NULL;
        for (size_t row = 0; row < table->rows; row++)
            columns[i][row] = NAN;
    }
    return g_steal_pointer(&columns);
}

bool table_add_summaries(Table *table, GArray *const *cycles, const uint32_t *cycle_of_row, const Reduction *reduction,
                         GError **error)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (size_t row = 0; row < table->rows; row++) {
        const GArray *cycle = cycles[cycle_of_row ? cycle_of_row[row] : row];
        for (size_t i = 0; cycle && i < cycle->len; i++) {
            const Summary *summary = &g_array_index(cycle, Summary, i);
            double **columns = g_hash_table_lookup(by_name, summary->name);
            if (!columns) {
                columns = add_statistics(table, summary->name, reduction->statistics, error);
                if (!columns)
                    return false;
                g_hash_table_insert(by_name, summary->name, columns);
            }
            for (size_t s = 0; s < STATISTICS; s++)
                if (columns[s] && isfinite(summary->statistics[s]))
                    columns[s][row] = summary->statistics[s];
        }
    }
    return true;
}

/* Cycle i has rows[starts[i]] .. rows[starts[i + 1] - 1]. */
typedef struct {
    const Plan *plan;
    size_t count;
    uint32_t *starts;
    uint32_t *rows;
    GArray **summaries;
} Grouping;

static bool group_rows(Grouping *grouping, const Table *curves, const char *const *keys, Arena *arena, GError **error)
{
    g_auto(Arena) scratch = {0};
    Values key = {0};
    for (const char *const *name = keys; *name; name++) {
        const Column *column = table_require(curves, *name, error);
        if (!column)
            return false;
        Values next = values_as(values_of(column, curves->rows, &scratch), COLUMN_CATEGORY, curves->rows, &scratch);
        key = name == keys ? next : values_pair(key, next, curves->rows, &scratch);
    }
    LabelIndex index = label_index_new(&scratch, arena_new(&scratch, const char *, curves->rows), curves->rows);
    int32_t *cycles = arena_new(&scratch, int32_t, curves->rows);
    for (size_t row = 0; key.labels && !scratch.refused && row < curves->rows; row++)
        cycles[row] =
            key.labels[row] ? label_index_add(&index, key.labels[row], label_hash(key.labels[row])) : MISSING_CODE;

    grouping->count = index.count;
    uint32_t *starts = grouping->starts = arena_new(arena, uint32_t, index.count + 2);
    grouping->rows = arena_new(arena, uint32_t, curves->rows);
    if (!arena_ok(&scratch, error) || !arena_ok(arena, error))
        return false;
    for (size_t row = 0; row < curves->rows; row++)
        starts[cycles[row] + 2] += cycles[row] != MISSING_CODE;
    for (size_t i = 0; i < index.count; i++)
        starts[i + 2] += starts[i + 1];
    for (size_t row = 0; row < curves->rows; row++)
        if (cycles[row] != MISSING_CODE)
            grouping->rows[starts[cycles[row] + 1]++] = row;
    return true;
}

static bool summarise_group(void *context, size_t index, GError **error)
{
    const Grouping *grouping = context;
    const uint32_t *start = &grouping->starts[index];
    grouping->summaries[index] = summarise_cycle(grouping->plan, grouping->rows + start[0], start[1] - start[0], error);
    return grouping->summaries[index];
}

Table *curves_reduce(const Table *curves, const char *const *keys, const Reduction *reduction, GError **error)
{
    g_auto(Plan) plan = {.reduction = reduction, .channels = g_ptr_array_new()};
    Grouping grouping = {.plan = &plan};
    if (!group_rows(&grouping, curves, keys, &plan.arena, error))
        return NULL;
    uint32_t *firsts = arena_new(&plan.arena, uint32_t, grouping.count);
    if (!make_plan(&plan, curves, keys, error))
        return NULL;
    g_autoptr(GPtrArray) summaries = g_ptr_array_new_with_free_func(summaries_free);
    g_ptr_array_set_size(summaries, (int)grouping.count);
    grouping.summaries = (GArray **)summaries->pdata;
    if (!tasks_run(grouping.count, summarise_group, &grouping, error))
        return NULL;

    g_autoptr(Table) table = table_new(curves->source, grouping.count);
    for (size_t i = 0; i < grouping.count; i++)
        firsts[i] = grouping.rows[grouping.starts[i]];
    for (; *keys; keys++)
        if (!table_add_copy(table, table_find(curves, *keys), firsts, error))
            return NULL;
    return table_add_summaries(table, grouping.summaries, NULL, reduction, error) ? g_steal_pointer(&table) : NULL;
}
