/* A zip file of XML parts, as a workbook is. Parts are streamed, and never held whole. */
#pragma once

#include "io/source.h"

#include <zip.h>

typedef struct {
    const char *name; /* without any namespace prefix */
    int attribute_count;
    const unsigned char **attributes;
} Element;

/* `text` is the character data since the last tag began. `close` may be NULL. */
typedef struct {
    void (*open)(void *state, const Element *element);
    void (*close)(void *state, const char *name, Span text);
} Visitor;

/* Empty if the element has no such attribute. */
Span element_attribute(const Element *element, const char *name);

zip_t *package_open(const Source *source, GError **error);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_t, zip_discard)

/* A part that is absent has no elements. */
bool package_visit(zip_t *package, const Source *source, const char *part, Visitor visitor, void *state,
                   GError **error);
