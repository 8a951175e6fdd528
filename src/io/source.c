#include "io/source.h"

#include "base/file.h"
#include "io/buffer.h"

#include <sys/mman.h>
#include <unistd.h>

#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_WINDOW = 16 + MAX_WBITS, INFLATE_STEP = 1 << 20 };

static bool starts_with(const Source *source, const char *magic)
{
    size_t size = strlen(magic);
    return source->text.size >= size && !memcmp(source->text.chars, magic, size);
}

static bool take_bytes(Source *source, GBytes *bytes)
{
    g_bytes_unref(source->bytes);
    source->bytes = bytes;
    source->mapped = false;
    source->text = (Span){"", 0};
    if (bytes && g_bytes_get_size(bytes))
        source->text.chars = g_bytes_get_data(bytes, &source->text.size);
    return bytes;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(z_stream, inflateEnd)

static GBytes *gunzip(const Source *source, GError **error)
{
    g_auto(Buffer) buffer = {0};
    g_auto(z_stream) stream = {.next_in = (const Bytef *)source->text.chars};
    const Bytef *end = stream.next_in + source->text.size;
    int status = inflateInit2(&stream, GZIP_WINDOW);
    while (status == Z_OK && buffer_reserve(&buffer, INFLATE_STEP)) {
        stream.avail_in = MIN(end - stream.next_in, INFLATE_STEP);
        stream.next_out = (Bytef *)buffer.chars + buffer.size;
        stream.avail_out = INFLATE_STEP;
        status = inflate(&stream, Z_NO_FLUSH);
        buffer.size += INFLATE_STEP - stream.avail_out;
        if (status == Z_STREAM_END && stream.next_in < end && *stream.next_in) /* another member follows */
            status = inflateReset(&stream);
    }
    if (status != Z_OK && status != Z_STREAM_END)
        return FAIL_NULL(error, ERROR_DATA, "%s is a damaged or incomplete gzip file; copy it again", source->name);
    return buffer_finish(&buffer, source->name, error);
}

static GBytes *decode(const Source *source, const char *encoding, GError **error)
{
    g_autoptr(GError) cause = NULL;
    size_t good = 0;
    size_t size = 0;
    char *text = g_convert(source->text.chars, (gssize)source->text.size, "UTF-8", encoding, &good, &size, &cause);
    if (text && good == source->text.size)
        return g_bytes_new_take(text, size);
    g_free(text);
    if (g_error_matches(cause, G_CONVERT_ERROR, G_CONVERT_ERROR_NO_CONVERSION))
        return FAIL_NULL(error, ERROR_USAGE, "--encoding %s is not known; try gb18030, big5, utf-16 or cp1252",
                         encoding);
    return FAIL_NULL(error, ERROR_DATA, "%s:%zu: this is not %s text; name the file's encoding with --encoding",
                     source->name, source_line(source, source->text.chars + good), encoding);
}

bool source_open(Source *source, const char *path, const ReadOptions *options, GError **error)
{
    source->name = g_strdup(file_display_name(path));
    if (!take_bytes(source, file_read(path, error)))
        return false;
    source->mapped = !g_str_equal(path, "-") && g_file_test(path, G_FILE_TEST_IS_REGULAR);

    if (starts_with(source, "\x1f\x8b") && !take_bytes(source, gunzip(source, error)))
        return false;
    if (options->encoding && !take_bytes(source, decode(source, options->encoding, error)))
        return false;
    while (span_take(&source->text, "\ufeff"))
        ;
    return true;
}

void source_clear(Source *source)
{
    g_bytes_unref(source->bytes);
    g_free(source->name);
}

size_t source_line(const Source *source, const char *at)
{
    size_t line = 1;
    for (const char *next = source->text.chars; next < at; next++)
        line += *next == '\n' || (*next == '\r' && (next + 1 == at || next[1] != '\n'));
    return line;
}

bool source_check(const Source *source, Span piece, GError **error)
{
    const char *bad = NULL;
    return g_utf8_validate_len(piece.chars, piece.size, &bad) ||
           FAIL(error, ERROR_DATA,
                "%s:%zu: this is not UTF-8 text; name its encoding, such as --encoding cp1252, gb18030, big5 or utf-16",
                source->name, source_line(source, bad));
}

void source_release(const Source *source, Span piece)
{
    size_t lead = (uintptr_t)piece.chars % getpagesize();
    if (source->mapped && piece.size)
        madvise((char *)piece.chars - lead, lead + piece.size, MADV_DONTNEED);
}
