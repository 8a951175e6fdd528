/* Each piece finds its own distinct spellings, so that only those are copied, hashed as labels, and merged. */
#include "io/field.h"

#include "io/guard.h"

enum { PREFETCH_AHEAD = 8 };

typedef struct {
    uint64_t head; /* the first eight bytes, which for most labels is all */
    uint32_t size;
    uint32_t rank; /* from 1; 0 is an empty slot */
} Slot;

static inline uint64_t head_of(Span cell)
{
    uint64_t word = 0;
    memcpy(&word, cell.chars, sizeof word);
    return GUINT64_FROM_LE(word) & (cell.size < sizeof word ? (1ULL << 8 * cell.size) - 1 : UINT64_MAX);
}

/* Numbers the distinct cells in order of first appearance, lists them, and returns how many there are. */
static size_t number_cells(Cells cells, Slot *slots, size_t mask, Span *distinct, int32_t *codes)
{
    uint32_t count = 0;
    for (size_t row = 0; row < cells.count; row++) {
        Span cell = cells_at(&cells, row);
        uint64_t head = head_of(cell);
        bool is_short = cell.size <= sizeof head;
        Slot *slot = NULL;
        for (size_t at = is_short ? hash_mix(0, head) : span_hash(cell);; at++) {
            slot = &slots[at & mask];
            if (!slot->rank || (slot->head == head && slot->size == cell.size &&
                                (is_short || span_equal(distinct[slot->rank - 1], cell))))
                break;
        }
        if (!slot->rank) {
            distinct[count++] = cell;
            *slot = (Slot){head, cell.size, count};
        }
        codes[row] = (int32_t)slot->rank - 1;
    }
    return count;
}

static bool store_spellings(Field *field, Spellings *spellings, const Span *distinct, size_t count, GError **error)
{
    size_t size = count;
    for (size_t i = 0; i < count; i++)
        size += distinct[i].size;

    g_mutex_lock(&field->lock);
    char *next = arena_new(&field->column->arena, char, size);
    *spellings = (Spellings){count, field->notation.missing, arena_new(&field->scratch, const char *, count),
                             arena_new(&field->scratch, uint64_t, count)};
    bool allocated = arena_ok(&field->column->arena, error) && arena_ok(&field->scratch, error);
    g_mutex_unlock(&field->lock);

    for (size_t i = 0; allocated && i < count; i++) {
        Span text = without_guard(distinct[i]);
        spellings->texts[i] = next;
        next = (char *)mempcpy(next, text.chars, text.size) + 1;
    }
    return allocated;
}

bool field_read_labels(Field *field, const Piece *piece, size_t piece_index, const Rows *rows, size_t place,
                       GError **error)
{
    Column *column = field->column;
    bool is_category = field->notation.kind == CELL_WORD;
    g_auto(Arena) arena = {0};
    size_t slot_count = (size_t)2 << g_bit_storage(rows->count);
    Slot *slots = arena_new(&arena, Slot, slot_count);
    Span *distinct = arena_new(&arena, Span, rows->count);
    int32_t *codes = is_category ? column->codes + piece->first_row : arena_new(&arena, int32_t, rows->count);
    Spellings *spellings = &field->spellings[piece_index];
    if (!arena_ok(&arena, error) ||
        !store_spellings(field, spellings, distinct,
                         number_cells(rows_cells(rows, place), slots, slot_count - 1, distinct, codes), error))
        return false;

    for (size_t i = 0; is_category && i < spellings->count; i++) {
        spellings->hashes[i] = label_hash(spellings->texts[i]);
        spellings->untidy =
            spellings->untidy || span_trim(distinct[i]).size < distinct[i].size || span_spells_missing(distinct[i]);
    }
    for (size_t row = 0; column->texts && row < rows->count; row++)
        column->texts[piece->first_row + row] = spellings->texts[codes[row]];
    return true;
}

static int32_t add_untidy(Field *field, LabelIndex *index, const char *text, uint64_t hash, bool dashes_are_label)
{
    Span whole = span_of(text);
    Span trimmed = span_trim(whole);
    if ((span_spells_missing(trimmed) && !(dashes_are_label && span_is_dashes(trimmed))) ||
        cell_is_listed(field->notation.missing, trimmed))
        return MISSING_CODE;
    size_t count = index->count;
    int32_t code = label_index_add(index, text, hash);
    char *copy = trimmed.size < whole.size && index->count > count
                     ? arena_new(&field->column->arena, char, trimmed.size + 1)
                     : NULL;
    if (copy)
        index->labels[code] = memcpy(copy, trimmed.chars, trimmed.size);
    return code;
}

/* Dashes beside one other label, as in --- and Fehler, are the other answer and not a lack of one. */
static bool dashes_are_a_label(const Field *field, size_t piece_count)
{
    if (field->trained || field_fact(field, "dashes"))
        return json_is_true(field_fact(field, "dashes"));
    bool has_dashes = false;
    bool has_other = false;
    uint64_t other = 0;
    for (const Spellings *spellings = field->spellings; spellings < field->spellings + piece_count; spellings++) {
        for (size_t i = 0; i < spellings->count; i++) {
            Span text = span_trim(span_of(spellings->texts[i]));
            has_dashes = has_dashes || span_is_dashes(text);
            if (span_spells_missing(text))
                continue;
            if (has_other && other != spellings->hashes[i])
                return false;
            has_other = true;
            other = spellings->hashes[i];
        }
    }
    return has_dashes && has_other;
}

bool field_merge_labels(Field *field, const Piece *pieces, size_t piece_count, GError **error)
{
    Column *column = field->column;
    size_t total = 0;
    size_t most = 0;
    for (size_t i = 0; i < piece_count; i++) {
        total += field->spellings[i].count;
        most = MAX(most, field->spellings[i].count);
    }
    LabelIndex index = label_index_new(&field->scratch, arena_new(&column->arena, const char *, total), total);
    int32_t *levels = arena_new(&field->scratch, int32_t, most);
    if (!arena_ok(&field->scratch, error) || !arena_ok(&column->arena, error))
        return false;

    bool dashes = dashes_are_a_label(field, piece_count);
    if (dashes)
        json_object_set_new(column->reading, "dashes", json_true());
    for (size_t i = 0; i < piece_count; i++) {
        const Spellings *spellings = &field->spellings[i];
        for (size_t j = 0; j < spellings->count; j++) {
            if (j + PREFETCH_AHEAD < spellings->count)
                label_index_prefetch(&index, spellings->hashes[j + PREFETCH_AHEAD]);
            levels[j] = spellings->untidy ? add_untidy(field, &index, spellings->texts[j], spellings->hashes[j], dashes)
                                          : label_index_add(&index, spellings->texts[j], spellings->hashes[j]);
        }
        int32_t *codes = column->codes + pieces[i].first_row;
        for (size_t row = 0; row < pieces[i].rows; row++)
            codes[row] = levels[codes[row]];
    }
    column->levels = index.labels;
    column->level_count = index.count;
    arena_clear(&field->scratch);
    return arena_ok(&column->arena, error);
}
