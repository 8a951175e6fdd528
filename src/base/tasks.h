/* Parallel loops on one pool of threads. Loops nest: a thread with no outer task left helps with the inner ones.
 * The pool starts on first use, and again in the child of a fork.
 *
 * Results must not depend on the number of threads, so cut work into pieces by its size alone, and add up the
 * pieces' results in index order. */
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef bool (*TaskFunc)(void *context, size_t index, GError **error);
typedef void (*BlockFunc)(void *context, size_t begin, size_t end);

/* Runs task 0 .. count - 1, starting them in that order. After a failure no more start, and the error is that of the
 * lowest index. */
bool tasks_run(size_t count, TaskFunc task, void *context, GError **error);

/* Covers 0 .. count - 1 with ranges of `block` items, the last one shorter. */
void tasks_run_blocks(size_t count, size_t block, BlockFunc func, void *context);

/* The most threads that work at once, the caller's included. 0, the default, means every core we may use. */
void tasks_set_threads(size_t threads);
size_t tasks_threads(void);
