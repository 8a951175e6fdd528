#include "numeric/points.h"

#include "base/tasks.h"
#include "numeric/moments.h"

enum { PLACING_BLOCK = 256 };

typedef struct {
    const Matrix *x;
    Rows rows;
    Axis *axes;
    Points points;
} Placing;

static float code_of(float category)
{
    return isnan(category) ? 0 : category + 1;
}

/* Gives a scale of 0 to a column that does not vary. */
static Axis fit_axis(const Matrix *x, Rows rows, size_t column)
{
    const float *values = matrix_column(x, column);
    if (x->levels[column]) {
        size_t alike = 0;
        while (alike < rows.count && code_of(values[rows.at[alike]]) == code_of(values[rows.at[0]]))
            alike++;
        return (Axis){column, 0, alike < rows.count};
    }
    Moments moments = {0};
    for (size_t i = 0; i < rows.count; i++)
        moments_add(&moments, values[rows.at[i]]);
    double deviation = moments_deviation(&moments);
    return (Axis){column, moments_mean(&moments), deviation > 0 ? 1 / deviation : 0};
}

static void fit_axes(void *context, size_t begin, size_t end)
{
    const Placing *placing = context;
    for (size_t c = begin; c < end; c++)
        placing->axes[c] = fit_axis(placing->x, placing->rows, c);
}

Space space_fit(Arena *arena, const Matrix *x, Rows rows)
{
    Axis *all = arena_new(arena, Axis, x->columns);
    Space space = {.axes = arena_new(arena, Axis, x->columns)};
    if (!arena_ok(arena, NULL))
        return space;
    tasks_run_blocks(x->columns, 1, fit_axes, &(Placing){.x = x, .rows = rows, .axes = all});
    for (size_t c = 0; c < x->columns; c++)
        if (all[c].scale > 0 && !x->levels[c])
            space.axes[space.numbers++] = all[c];
    for (size_t c = 0; c < x->columns; c++)
        if (all[c].scale > 0 && x->levels[c])
            space.axes[space.numbers + space.categories++] = all[c];
    return space;
}

static void place_rows(void *context, size_t begin, size_t end)
{
    const Placing *placing = context;
    const Points *points = &placing->points;
    for (size_t a = 0; a < points_width(points); a++) {
        Axis axis = placing->axes[a];
        const float *values = matrix_column(placing->x, axis.column);
        for (size_t i = begin; i < end; i++) {
            float value = values[placing->rows.at[i]];
            if (a >= points->numbers)
                points_at(points, i)[a] = code_of(value);
            else
                points_at(points, i)[a] = isnan(value) ? 0 : (float)((value - axis.centre) * axis.scale);
        }
    }
}

Points points_place(Arena *arena, const Space *space, const Matrix *x, Rows rows)
{
    Points points = points_new(arena, &(Points){0, space->numbers, space->categories, NULL}, rows.count);
    if (arena_ok(arena, NULL))
        tasks_run_blocks(rows.count, PLACING_BLOCK, place_rows, &(Placing){x, rows, space->axes, points});
    return points;
}

Points points_new(Arena *arena, const Points *like, size_t count)
{
    return (Points){count, like->numbers, like->categories,
                    arena_alloc(arena, count, points_width(like) * sizeof(float))};
}

Points points_take(Arena *arena, const Points *points, Rows rows)
{
    Points taken = points_new(arena, points, rows.count);
    if (arena_ok(arena, NULL))
        for (size_t i = 0; i < rows.count; i++)
            points_put(&taken, i, points_at(points, rows.at[i]));
    return taken;
}

float points_distance(const Points *shape, const float *a, const float *b)
{
    float distance = 0;
    for (size_t c = 0; c < shape->numbers; c++)
        distance += (a[c] - b[c]) * (a[c] - b[c]);
    for (size_t c = shape->numbers; c < points_width(shape); c++)
        distance += a[c] != b[c];
    return distance;
}

float point_length(const float *point, size_t numbers)
{
    double squares = 0;
    for (size_t c = 0; c < numbers; c++)
        squares += (double)point[c] * point[c];
    return (float)sqrt(squares);
}

float points_longest(const Points *points)
{
    float longest = 0;
    for (size_t i = 0; i < points->count; i++) {
        float length = point_length(points_at(points, i), points->numbers);
        longest = MAX(longest, length);
    }
    return longest;
}
