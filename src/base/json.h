/* jansson, with the few additions that we need everywhere. `json_auto_t *` releases a value at the end of its scope. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <math.h>
#include <stdbool.h>

/* JSON has no NaN or infinity, so an undefined number is null. */
static inline json_t *json_maybe(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

/* The number under `key`, or NaN. */
static inline double json_number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* The string under `key`, or NULL. */
static inline const char *json_string_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* An array of the strings in a list that ends with NULL. */
static inline json_t *json_strings(char *const *list)
{
    json_t *array = json_array();
    for (; list && *list; list++)
        json_array_append_new(array, json_string(*list));
    return array;
}

/* The strings in an array; empty if it is anything else. */
static inline GStrv json_to_strings(const json_t *array)
{
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            g_strv_builder_add(list, json_string_value(json_array_get(array, i)));
    return g_strv_builder_end(list);
}
