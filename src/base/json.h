/* jansson, with the few additions that we need everywhere. `json_auto_t *` releases a value at the end of its scope. */
#pragma once

#include <jansson.h>
#include <math.h>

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
