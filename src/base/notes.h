/* Things the user should know that are not errors, such as a fallback that a method took. Any thread may add one. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Notes Notes;

Notes *notes_new(void);
void notes_free(Notes *notes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Notes, notes_free)

/* A repeated note is kept once, so word it the same for every fold. `notes` may be NULL. */
void notes_add(Notes *notes, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The notes in alphabetical order, which does not depend on the threads. */
GStrv notes_list(Notes *notes);
