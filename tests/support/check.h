/* cmocka, and the assertions that most tests need. */
#pragma once

#include "base/error.h"
#include "base/simd.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(G_GNUC_UNUSED void **state)

/* Runs the body on each instruction set that this machine has, ending on the widest. */
#define FOR_EACH_SIMD_LEVEL(level) for (SimdLevel level = SIMD_PORTABLE; simd_use(level); (level)++)

/* Fails on NaN too. */
#define assert_near(actual, expected, tolerance) check_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)
#define assert_between(actual, low, high) check_between(actual, low, high, #actual, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

/* Fails with the error's message, if there is one. */
#define assert_no_error(error) check_no_error(error, __FILE__, __LINE__)

/* Expects an error whose message has `part` in it, and clears it. */
#define assert_error_says(error, part) check_error_says(&(error), part, __FILE__, __LINE__)

void check_near(double actual, double expected, double tolerance, const char *what, const char *file, int line);
void check_between(double actual, double low, double high, const char *what, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);
void check_no_error(const GError *error, const char *file, int line);
void check_error_says(GError **error, const char *part, const char *file, int line);

/* A path in a folder that is removed when the program ends. The string lasts that long too. */
const char *scratch_path(const char *name);

/* The same, after writing `content` there. */
const char *scratch_file(const char *name, const char *content);
