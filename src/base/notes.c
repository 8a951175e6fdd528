#include "base/notes.h"

struct Notes {
    GMutex lock;
    GTree *texts;
};

static int compare_texts(const void *a, const void *b, G_GNUC_UNUSED void *context)
{
    return strcmp(a, b);
}

Notes *notes_new(void)
{
    Notes *notes = g_new0(Notes, 1);
    g_mutex_init(&notes->lock);
    notes->texts = g_tree_new_full(compare_texts, NULL, g_free, NULL);
    return notes;
}

void notes_free(Notes *notes)
{
    g_tree_unref(notes->texts);
    g_mutex_clear(&notes->lock);
    g_free(notes);
}

void notes_add(Notes *notes, const char *format, ...)
{
    if (!notes)
        return;
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    G_MUTEX_AUTO_LOCK(&notes->lock, locker);
    g_tree_insert(notes->texts, text, NULL);
}

GStrv notes_list(Notes *notes)
{
    G_MUTEX_AUTO_LOCK(&notes->lock, locker);
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    for (GTreeNode *node = g_tree_node_first(notes->texts); node; node = g_tree_node_next(node))
        g_strv_builder_add(list, g_tree_node_key(node));
    return g_strv_builder_end(list);
}
