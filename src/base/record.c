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

static void copy_list(const struct schema *schema, struct vec *to, const struct vec *from)
{
    for (size_t i = 0; i < from->count; i++)
        record_copy(schema, vec_push_sized(to, schema->size), from->items + i * schema->size);
}

static void copy_field(const struct field *field, void *to, const void *from)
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
        *(char **)to = str_copy(*(char *const *)from);
        break;
    case FIELD_STRV:
        vec_each (text, (const struct strv *)from)
            strv_add(to, *text);
        break;
    case FIELD_INTS:
        vec_each (number, (const struct ints *)from)
            *vec_push((struct ints *)to) = *number;
        break;
    case FIELD_BITMAP:
        bitmap_add_all(to, from);
        break;
    case FIELD_RECORD:
        record_copy(field->schema, to, from);
        break;
    case FIELD_LIST:
        copy_list(field->schema, to, from);
        break;
    }
}

void record_copy(const struct schema *schema, void *to, const void *from)
{
    memset(to, 0, schema->size);
    schema_each (field, schema)
        copy_field(field, field_in(field, to), field_in(field, from));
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

static void free_field(const struct field *field, void *value)
{
    struct vec *vec = value;

    switch (field->type) {
    case FIELD_BOOL:
    case FIELD_INT:
    case FIELD_ENUM:
        break;
    case FIELD_STRING:
        free(*(char **)value);
        break;
    case FIELD_STRV:
        strv_done(value);
        break;
    case FIELD_INTS:
    case FIELD_BITMAP:
        free(vec->items);
        break;
    case FIELD_RECORD:
        record_done(field->schema, value);
        break;
    case FIELD_LIST:
        for (size_t i = 0; i < vec->count; i++)
            record_done(field->schema, vec->items + i * field->schema->size);
        free(vec->items);
        break;
    }
}

void record_done(const struct schema *schema, void *record)
{
    schema_each (field, schema)
        free_field(field, field_in(field, record));
    memset(record, 0, schema->size);
}
