#include "base/record.h"

#include <string.h>

#include "base/str.h"

int field_enum_value(const struct field *field, const char *name)
{
    for (int value = 0; field->names[value]; value++)
        if (str_equal(field->names[value], name))
            return value;
    return -1;
}

/* A job is copied and freed many times, and a call costs more than most of its fields do. */
#define ALWAYS_INLINE __attribute__((always_inline)) static inline

static void copy_fields(const struct schema *schema, void *to, const void *from);
static void free_fields(const struct schema *schema, void *record);

static void *make_room(struct vec *empty, size_t count, size_t item_size)
{
    *empty = (struct vec){mem_resize(NULL, count + 1, item_size), count, count + 1};
    return memset(empty->items, 0, empty->capacity * item_size);
}

static void copy_items(const struct field *field, struct vec *to, const struct vec *from)
{
    if (field->type == FIELD_STRV) {
        char **texts = make_room(to, from->count, sizeof *texts);

        vec_each (text, (const struct strv *)from)
            *texts++ = str_copy(*text);
    } else if (field->type == FIELD_LIST) {
        size_t size = field->schema->size;
        char *items = make_room(to, from->count, size);

        for (size_t at = 0; at < from->count * size; at += size)
            copy_fields(field->schema, items + at, from->items + at);
    } else {
        memcpy(make_room(to, from->count, sizeof(int64_t)), from->items,
               from->count * sizeof(int64_t));
    }
}

/* `to` is zeroed. */
ALWAYS_INLINE void copy_field(const struct field *field, void *to, const void *from)
{
    switch (field->type) {
    case FIELD_BOOL:
        *(bool *)to = *(const bool *)from;
        break;
    case FIELD_INT:
        *(int64_t *)to = *(const int64_t *)from;
        break;
    case FIELD_ENUM:
        *(int *)to = *(const int *)from;
        break;
    case FIELD_STRING:
        if (*(char *const *)from)
            *(char **)to = str_copy(*(char *const *)from);
        break;
    case FIELD_RECORD:
        copy_fields(field->schema, to, from);
        break;
    case FIELD_STRV:
    case FIELD_INTS:
    case FIELD_BITMAP:
    case FIELD_LIST:
        if (((const struct vec *)from)->count)
            copy_items(field, to, from);
        break;
    }
}

static void copy_fields(const struct schema *schema, void *to, const void *from)
{
    schema_each (field, schema)
        copy_field(field, field_in(field, to), field_in(field, from));
}

void record_copy(const struct schema *schema, void *to, const void *from)
{
    copy_fields(schema, memset(to, 0, schema->size), from);
}

static size_t size_beyond(const struct field *field, const void *value)
{
    const struct vec *vec = value;
    size_t size = 0;

    switch (field->type) {
    case FIELD_STRING:
        return strlen(*(char *const *)value ?: "");
    case FIELD_STRV:
        vec_each (text, (const struct strv *)value)
            size += sizeof *text + strlen(*text);
        return size;
    case FIELD_INTS:
    case FIELD_BITMAP:
        return vec->count * sizeof(int64_t);
    case FIELD_RECORD:
        return record_size(field->schema, value) - field->schema->size;
    case FIELD_LIST:
        for (size_t i = 0; i < vec->count; i++)
            size += record_size(field->schema, vec->items + i * field->schema->size);
        return size;
    default:
        return 0;
    }
}

size_t record_size(const struct schema *schema, const void *record)
{
    size_t size = schema->size;

    schema_each (field, schema)
        size += size_beyond(field, field_in(field, record));
    return size;
}

static void free_items(const struct field *field, struct vec *vec)
{
    if (field->type == FIELD_STRV)
        vec_each (text, (struct strv *)vec)
            free(*text);
    if (field->type == FIELD_LIST)
        for (size_t i = 0; i < vec->count; i++)
            free_fields(field->schema, vec->items + i * field->schema->size);
    free(vec->items);
}

static bool is_scalar(const struct field *field)
{
    return field->type == FIELD_BOOL || field->type == FIELD_INT || field->type == FIELD_ENUM;
}

/* Does not zero the value. */
ALWAYS_INLINE void free_field(const struct field *field, void *value)
{
    if (is_scalar(field))
        return;
    if (field->type == FIELD_RECORD)
        free_fields(field->schema, value);
    else if (field->type == FIELD_STRING && *(char **)value)
        free(*(char **)value);
    else if (field->type != FIELD_STRING && ((struct vec *)value)->items)
        free_items(field, value);
}

static void free_fields(const struct schema *schema, void *record)
{
    schema_each (field, schema)
        free_field(field, field_in(field, record));
}

static size_t size_in_place(const struct field *field)
{
    switch (field->type) {
    case FIELD_BOOL:
        return sizeof(bool);
    case FIELD_INT:
        return sizeof(int64_t);
    case FIELD_ENUM:
        return sizeof(int);
    case FIELD_STRING:
        return sizeof(char *);
    case FIELD_RECORD:
        return field->schema->size;
    default:
        return sizeof(struct vec);
    }
}

void field_done(const struct field *field, void *value)
{
    free_field(field, value);
    memset(value, 0, size_in_place(field));
}

void record_done(const struct schema *schema, void *record)
{
    free_fields(schema, record);
    memset(record, 0, schema->size);
}

bool record_copy_member(const struct schema *schema, void *to, const void *from, const char *path)
{
    schema_each (field, schema) {
        const char *rest = str_after(path, field->name);
        void *value = field_in(field, to);

        if (rest && *rest == '.' && field->type == FIELD_RECORD)
            return record_copy_member(field->schema, value, field_in(field, from), rest + 1);
        if (!rest || *rest)
            continue;
        field_done(field, value);
        copy_field(field, value, field_in(field, from));
        return true;
    }
    return false;
}

uint64_t record_hash(const struct schema *schema, const void *record, uint64_t seed)
{
    schema_each (field, schema) {
        const void *value = field_in(field, record);
        const char *text = field->type == FIELD_STRING ? *(char *const *)value ?: "" : NULL;

        if (text)
            seed = mem_hash(text, strlen(text) + 1, seed);
        else if (field->type == FIELD_RECORD)
            seed = record_hash(field->schema, value, seed);
        else if (is_scalar(field))
            seed = mem_hash(value, size_in_place(field), seed);
    }
    return seed;
}
