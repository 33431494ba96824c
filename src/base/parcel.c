#include "base/parcel.h"

#include <assert.h>
#include <endian.h>

#include "base/buf.h"
#include "base/str.h"

/*
 * A record is taken as an array of words. Each that is not zero has an entry: its index, a length,
 * and so many of its low bytes. A string's entry has the length IS_STRING, and then its text.
 * Zeros follow the last, so that a whole word can be read at any.
 */
struct parcel {
    uint8_t words;
    uint8_t count;
    uint8_t entries[];
};

enum {
    IS_STRING = 0,
    USUAL_BYTES = 1000,
};

static uintptr_t *word_at(void *record, size_t index)
{
    return (uintptr_t *)((char *)record + index * sizeof(uintptr_t));
}

static void add_entry(struct buf *out, size_t index, size_t length)
{
    buf_add_char(out, (char)index);
    buf_add_char(out, (char)length);
    ((struct parcel *)out->data)->count++;
}

static void pack_strings(struct buf *out, const struct schema *schema, char *record, size_t offset)
{
    schema_each (field, schema) {
        char **text = field_in(field, record + offset);

        if (field->type == FIELD_RECORD)
            pack_strings(out, field->schema, record, offset + field->offset);
        if (field->type != FIELD_STRING || !*text)
            continue;
        add_entry(out, (offset + field->offset) / sizeof(uintptr_t), IS_STRING);
        buf_add(out, *text, strlen(*text) + 1);
        free(TAKE(*text));
    }
}

static void pack_words(struct buf *out, void *record, size_t words)
{
    for (size_t index = 0; index < words; index++) {
        uintptr_t word = *word_at(record, index);

        if (word)
            add_entry(out, index, (size_t)(64 - __builtin_clzll(word) + 7) / 8);
        for (; word; word >>= 8)
            buf_add_char(out, (char)word);
    }
}

struct parcel *parcel_pack(const struct schema *schema, void *record)
{
    size_t words = schema->size / sizeof(uintptr_t);
    AUTO(buf) out = {mem_resize(NULL, USUAL_BYTES, 1), .capacity = USUAL_BYTES};

    assert(words <= UINT8_MAX && schema->size % sizeof(uintptr_t) == 0);
    buf_add(&out, &(struct parcel){(uint8_t)words}, sizeof(struct parcel));
    pack_strings(&out, schema, record, 0);
    pack_words(&out, record, words);
    buf_add(&out, &(uint64_t){0}, sizeof(uint64_t) - 1);
    memset(record, 0, schema->size);
    return memcpy(mem_resize(NULL, out.length, 1), out.data, out.length);
}

static uintptr_t read_word(const uint8_t *bytes, size_t length)
{
    uint64_t word;

    memcpy(&word, bytes, sizeof word);
    return (uintptr_t)(le64toh(word) & UINT64_MAX >> (64 - 8 * length));
}

static void unpack(const struct parcel *parcel, void *record, bool copies_strings)
{
    const uint8_t *at = parcel->entries;

    memset(record, 0, parcel->words * sizeof(uintptr_t));
    for (size_t left = parcel->count; left > 0; left--) {
        void *to = word_at(record, *at++);
        size_t length = *at++;
        const char *text = (const char *)at;

        if (length == IS_STRING) {
            *(const char **)to = copies_strings ? str_copy(text) : text;
            at += strlen(text) + 1;
        } else {
            *(uintptr_t *)to = read_word(at, length);
            at += length;
        }
    }
}

void parcel_peek(const struct parcel *parcel, void *view)
{
    unpack(parcel, view, false);
}

void parcel_unpack(struct parcel *parcel, void *record)
{
    unpack(parcel, record, true);
    free(parcel);
}
