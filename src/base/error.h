/* Errors are GErrors. A message names the place (file, line, column, value) and says what to do about it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    ERROR_USAGE,   /* an option or parameter is wrong, whatever the data */
    ERROR_DATA,    /* the table cannot be read, or cannot serve the purpose */
    ERROR_MODEL,   /* a model file is damaged or too new */
    ERROR_IO,      /* the system refused to read or write */
    ERROR_MEMORY,  /* a data-sized allocation failed */
    ERROR_LIBRARY, /* a library that we call reported a failure */
} ErrorCode;

GQuark error_domain(void);

/* For `return FAIL(error, ERROR_DATA, "...", ...)` in functions that return bool, and FAIL_NULL for pointers. */
#define FAIL(error, code, ...) (g_set_error(error, error_domain(), code, __VA_ARGS__), false)
#define FAIL_NULL(error, code, ...) (g_set_error(error, error_domain(), code, __VA_ARGS__), NULL)
