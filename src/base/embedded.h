#pragma once

/* A text file built into the library by embed_files in CMake. A table of them ends with {0}. */
typedef struct {
    const char *name; /* without folder or extension */
    const char *text;
} Embedded;
