#include "features/dataset.h"

#include "base/rng.h"
#include "base/tasks.h"
#include "features/screen.h"
#include "numeric/moments.h"
#include "numeric/order.h"

/* A time column that is filled in less than this records some event, not when each part was made. */
static const double EVIDENT_TIME_FILLED = 0.95;

typedef struct {
    LeftOut verdict; /* no reason while the column is still a candidate */
    bool kept;       /* by the user */
} Candidate;

typedef struct {
    Dataset *dataset;
    Candidate *candidates; /* one for each column of the table */
    GHashTable *by_column; /* the same */
    const Screen *screen;
} Casting;

static Candidate *candidate_for(const Casting *casting, const Column *column)
{
    return g_hash_table_lookup(casting->by_column, column);
}

static void leave_out(const Casting *casting, const Column *column, const char *reason, const char *why)
{
    LeftOut *verdict = &candidate_for(casting, column)->verdict;
    if (!verdict->reason)
        *verdict = (LeftOut){column, reason, g_strdup(why)};
}

static bool cast_one(const Casting *casting, const char *name, const char *reason, const char *why,
                     const Column **column, GError **error)
{
    *column = name ? table_require(casting->dataset->table, name, error) : NULL;
    if (!*column)
        return !name;
    if (g_strcmp0(candidate_for(casting, *column)->verdict.reason, "target") == 0)
        return FAIL(error, ERROR_USAGE, "column \"%s\" cannot be both --target and --%s", name, reason);
    leave_out(casting, *column, reason, why);
    return true;
}

/* With no reason, only checks that the patterns match, and marks their columns as kept if `keep`. */
static bool cast_many(const Casting *casting, char **patterns, const char *reason, const char *why, bool keep,
                      GError **error)
{
    for (; patterns && *patterns; patterns++) {
        g_autoptr(GPtrArray) columns = table_match(casting->dataset->table, *patterns, error);
        if (!columns)
            return false;
        for (size_t i = 0; i < columns->len; i++) {
            candidate_for(casting, columns->pdata[i])->kept |= keep;
            if (reason)
                leave_out(casting, columns->pdata[i], reason, why);
        }
    }
    return true;
}

/* Of the time columns that nearly every row has, the first that the user did not set aside. */
static const Column *evident_time(const Casting *casting)
{
    const Table *table = casting->dataset->table;
    for (size_t c = 0; c < table->column_count; c++) {
        const Column *column = table->columns[c];
        if (column->type != COLUMN_TIME || casting->candidates[c].verdict.reason)
            continue;
        Moments times = moments_of(column->numbers, table->rows);
        if (times.count >= EVIDENT_TIME_FILLED * table->rows && times.high > times.low)
            return column;
    }
    return NULL;
}

static bool cast_roles(const Casting *casting, const Roles *roles, GError **error)
{
    Dataset *dataset = casting->dataset;
    if (roles->time && roles->no_time)
        return FAIL(error, ERROR_USAGE, "give --time or --no-time, not both");
    const Column *target = NULL;
    if (!cast_one(casting, roles->target, "target", "the target", &target, error) ||
        !cast_one(casting, roles->id, "id", "the id", &dataset->id, error) ||
        !cast_one(casting, roles->time, "time", "the time", &dataset->time_column, error) ||
        !cast_one(casting, roles->group, "group", "the group", &dataset->group_column, error) ||
        !cast_many(casting, roles->ignore, "ignored", "ignored, as asked", false, error) ||
        !cast_many(casting, roles->outcome, "outcome", "another result", false, error) ||
        !cast_many(casting, roles->categorical, NULL, NULL, false, error) ||
        !cast_many(casting, roles->keep, NULL, NULL, true, error))
        return false;

    if (!roles->time && !roles->no_time) {
        dataset->time_column = evident_time(casting);
        dataset->time_was_inferred = dataset->time_column != NULL;
        if (dataset->time_column)
            leave_out(casting, dataset->time_column, "time", "the time");
    }
    const Column *time = dataset->time_column;
    if (time && time->type == COLUMN_CATEGORY)
        return FAIL(error, ERROR_DATA,
                    "%s: column \"%s\" holds text such as \"%s\", not times; --time needs dates or a running number",
                    dataset->table->source, time->name, time->level_count ? time->levels[0] : "");
    return true;
}

/* A row without a time cannot be placed before or after any other, so it can neither train nor test. */
static bool gather_parts(Dataset *dataset, GError **error)
{
    const Table *table = dataset->table;
    const Target *target = dataset->target;
    g_auto(Arena) scratch = {0};
    const double *results = target ? target_read(target, table, &scratch, error) : NULL;
    if (target && !results)
        return false;
    const double *times = dataset->time_column ? dataset->time_column->numbers : NULL;
    const Column *groups = dataset->group_column;
    const uint32_t *order =
        times ? order_ascending(&scratch, times, table->rows) : order_identity(&scratch, table->rows);

    Arena *arena = &dataset->arena;
    dataset->rows = arena_new(arena, uint32_t, table->rows);
    dataset->y = results ? arena_new(arena, double, table->rows) : NULL;
    dataset->defect = results && target_has_risk(target) ? arena_new(arena, float, table->rows) : NULL;
    dataset->time = times ? arena_new(arena, double, table->rows) : NULL;
    dataset->group = groups ? arena_new(arena, uint32_t, table->rows) : NULL;
    if (!arena_ok(&scratch, error) || !arena_ok(arena, error))
        return false;

    for (size_t i = 0; i < table->rows; i++) {
        uint32_t row = order[i];
        if (results && isnan(results[row])) {
            dataset->without_result++;
            continue;
        }
        if (times && isnan(times[row])) {
            dataset->without_time++;
            continue;
        }
        size_t part = dataset->count++;
        dataset->rows[part] = row;
        if (results)
            dataset->y[part] = results[row];
        if (results && dataset->defect)
            dataset->defect[part] = target_is_defect(target, results[row]);
        if (times)
            dataset->time[part] = times[row];
        if (groups)
            dataset->group[part] =
                column_is_missing(groups, row) ? groups->level_count + row : (size_t)groups->codes[row];
    }
    return true;
}

static bool screen_candidate(void *context, size_t index, GError **error)
{
    const Casting *casting = context;
    Candidate *candidate = &casting->candidates[index];
    return candidate->verdict.reason || screen_column(casting->screen, candidate->kept, &candidate->verdict, error);
}

static bool screen_candidates(Casting *casting, GError **error)
{
    g_auto(Screen) screen = {0};
    casting->screen = &screen;
    bool done = screen_init(&screen, casting->dataset, error) &&
                tasks_run(casting->dataset->table->column_count, screen_candidate, casting, error);
    casting->screen = NULL;
    return done;
}

static void left_out_clear(void *left_out)
{
    g_free(((LeftOut *)left_out)->why);
}

static Dataset *empty_dataset(const Table *table)
{
    Dataset *dataset = g_new0(Dataset, 1);
    dataset->table = table;
    dataset->features = g_ptr_array_new();
    dataset->left_out = g_array_new(false, false, sizeof(LeftOut));
    g_array_set_clear_func(dataset->left_out, left_out_clear);
    return dataset;
}

Dataset *dataset_for_testing(const Table *table, const Target *target, const char *time, const char *group,
                             GError **error)
{
    g_autoptr(Dataset) dataset = empty_dataset(table);
    dataset->target = target_copy(target);
    const Column *times = time ? table_find(table, time) : NULL;
    if (times && times->type != COLUMN_CATEGORY && moments_of(times->numbers, table->rows).count == table->rows)
        dataset->time_column = times;
    const Column *groups = group ? table_find(table, group) : NULL;
    if (groups && groups->type == COLUMN_CATEGORY)
        dataset->group_column = groups;
    return gather_parts(dataset, error) ? g_steal_pointer(&dataset) : NULL;
}

Dataset *dataset_new(const Table *table, const Roles *roles, GError **error)
{
    g_autoptr(Dataset) dataset = empty_dataset(table);
    dataset->target = roles->target ? target_infer(table, roles, error) : NULL;
    if (roles->target && !dataset->target)
        return NULL;

    g_autofree Candidate *candidates = g_new0(Candidate, table->column_count);
    g_autoptr(GHashTable) by_column = g_hash_table_new(NULL, NULL);
    size_t count = table->column_count;
    for (size_t c = 0; c < count; c++) {
        candidates[c].verdict.column = table->columns[c];
        g_hash_table_insert(by_column, table->columns[c], &candidates[c]);
    }
    Casting casting = {dataset, candidates, by_column, NULL};
    bool done =
        cast_roles(&casting, roles, error) && gather_parts(dataset, error) && screen_candidates(&casting, error);

    for (size_t c = 0; c < count; c++) {
        if (candidates[c].verdict.reason)
            g_array_append_val(dataset->left_out, candidates[c].verdict);
        else
            g_ptr_array_add(dataset->features, table->columns[c]);
    }
    return done ? g_steal_pointer(&dataset) : NULL;
}

void dataset_free(Dataset *dataset)
{
    if (!dataset)
        return;
    arena_clear(&dataset->arena);
    target_free(dataset->target);
    g_ptr_array_unref(dataset->features);
    g_array_unref(dataset->left_out);
    g_free(dataset);
}

size_t dataset_count_defects(const Dataset *dataset, const uint32_t *parts, size_t count)
{
    size_t defects = 0;
    for (size_t i = 0; dataset->defect && i < count; i++)
        defects += dataset->defect[parts ? parts[i] : i] == 1;
    return defects;
}

void dataset_keep_share(Dataset *dataset, double share, uint64_t seed)
{
    Rng rng = rng_stream(seed, 0);
    size_t kept = 0;
    for (size_t part = 0; part < dataset->count; part++) {
        if (rng_uniform(&rng) >= share)
            continue;
        dataset->rows[kept] = dataset->rows[part];
        dataset->y[kept] = dataset->y[part];
        if (dataset->defect)
            dataset->defect[kept] = dataset->defect[part];
        if (dataset->time)
            dataset->time[kept] = dataset->time[part];
        if (dataset->group)
            dataset->group[kept] = dataset->group[part];
        kept++;
    }
    dataset->count = kept;
}

SplitKeys dataset_split_keys(const Dataset *dataset)
{
    return (SplitKeys){dataset->count, dataset->defect, dataset->time, dataset->group};
}

bool dataset_require(const Dataset *dataset, size_t of_each_class, size_t measurements, GError **error)
{
    const char *source = dataset->table->source;
    const Target *target = dataset->target;
    size_t defects = dataset_count_defects(dataset, NULL, dataset->count);
    size_t fewer = MIN(defects, dataset->count - defects);
    if (target->goal == GOAL_PASS_FAIL && fewer < of_each_class)
        return FAIL(error, ERROR_DATA, "%s: column \"%s\" has %zu %s%s%s, and this needs at least %zu; add more parts",
                    source, target->name, fewer, fewer == defects ? "defect" : "good part", fewer == 1 ? "" : "s",
                    dataset->without_time ? " with a time" : "", of_each_class);
    if (target->goal == GOAL_MEASUREMENT && dataset->count < measurements)
        return FAIL(error, ERROR_DATA,
                    "%s: column \"%s\" has %zu measurements, and this needs at least %zu; add more parts", source,
                    target->name, dataset->count, measurements);
    Moments results = moments_of(dataset->y, dataset->count);
    if (results.low == results.high)
        return FAIL(error, ERROR_DATA, "%s: column \"%s\" is always the same; choose another --target", source,
                    target->name);
    if (dataset->features->len)
        return true;

    g_autoptr(GString) reasons = g_string_new(NULL);
    for (size_t i = 0; i < MIN(dataset->left_out->len, 8); i++) {
        const LeftOut *left_out = &g_array_index(dataset->left_out, LeftOut, i);
        g_string_append_printf(reasons, "%s\"%s\": %s", i ? "; " : "", left_out->column->name, left_out->why);
    }
    return FAIL(error, ERROR_DATA, "%s: no column is left to learn from (%s); add columns, or override with --keep",
                source, reasons->str);
}
