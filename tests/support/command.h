/* Runs the assay command as a user would: through the shell, in the scratch folder, with the build on PATH. */
#pragma once

#include "base/json.h"

typedef struct {
    int status; /* 128 + the signal, if one ended it */
    char *out;
    char *err;
} Ran;

void ran_clear(Ran *ran);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ran, ran_clear)

Ran shell(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Expects success, and returns the standard output. The string lasts until the program ends. */
const char *output_of(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The same, parsed. */
#define json_output_of(...) parse_json(output_of(__VA_ARGS__))
json_t *parse_json(const char *text);

/* Expects this status, no results, and one line of error that has `part` in it. */
void assert_refused(const char *command, int status, const char *part);
