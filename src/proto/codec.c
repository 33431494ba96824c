#include "proto/codec.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "base/str.h"
#include "proto/skim.h"

static const char hex_digits[] = "0123456789abcdef";

static char *decode_string(const json_t *json)
{
    const char *hex = json_string_value(json_object_get(json, "hex"));
    AUTO(buf) bytes = {0};

    if (!hex)
        return str_copy(json_string_value(json));
    if (hex[strspn(hex, hex_digits)] || strlen(hex) % 2)
        return NULL;
    for (; *hex; hex += 2)
        buf_add_char(&bytes, (char)strtol((char[]){hex[0], hex[1], '\0'}, NULL, 16));
    return buf_take(&bytes);
}

/* Text is written directly: to build jansson's tree first took a fifth of the controller's time. */
static void write_quoted(struct buf *out, const char *plain, size_t length)
{
    char *to = buf_extend(out, length + 2);

    to[0] = to[length + 1] = '"';
    memcpy(to + 1, plain, length);
}

static void write_hex(struct buf *out, const char *text)
{
    buf_add_str(out, "{\"hex\":\"");
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        buf_add(out, (char[]){hex_digits[*c >> 4], hex_digits[*c & 15]}, 2);
    buf_add_str(out, "\"}");
}

static int append(const char *bytes, size_t length, void *out)
{
    buf_add(out, bytes, length);
    return 0;
}

static void write_string(struct buf *out, const char *text)
{
    const char *end = text;

    while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
        end++;
    if (!*end) {
        write_quoted(out, text, (size_t)(end - text));
        return;
    }

    json_auto_t *json = json_string(text);
    if (json)
        json_dump_callback(json, append, out, JSON_ENCODE_ANY);
    else
        write_hex(out, text);
}

static void write_bitmap(struct buf *out, const struct bitmap *map)
{
    AUTO_FREE char *text = bitmap_format(map);

    write_string(out, text);
}

static void write_array(struct buf *out, const struct field *field, const void *value)
{
    const struct vec *vec = value;

    for (size_t i = 0; i < vec->count; i++) {
        buf_add_char(out, i ? ',' : '[');
        if (field->type == FIELD_STRV)
            write_string(out, ((const struct strv *)value)->items[i]);
        else if (field->type == FIELD_INTS)
            buf_add_int(out, ((const struct ints *)value)->items[i]);
        else
            codec_write(out, field->schema, vec->items + i * field->schema->size);
    }
    buf_add_char(out, ']');
}

static void write_value(struct buf *out, const struct field *field, const void *value)
{
    switch (field->type) {
    case FIELD_BOOL:
        buf_add_str(out, "true");
        break;
    case FIELD_INT:
        buf_add_int(out, *(const int64_t *)value);
        break;
    case FIELD_ENUM:
        write_string(out, field->names[*(const int *)value]);
        break;
    case FIELD_STRING:
        write_string(out, *(char *const *)value);
        break;
    case FIELD_BITMAP:
        write_bitmap(out, value);
        break;
    case FIELD_RECORD:
        codec_write(out, field->schema, value);
        break;
    case FIELD_STRV:
    case FIELD_INTS:
    case FIELD_LIST:
        write_array(out, field, value);
        break;
    }
}

static bool is_zero(const struct field *field, const void *value);

static bool is_empty(const struct schema *schema, const void *record)
{
    schema_each (field, schema)
        if (!is_zero(field, field_in(field, record)))
            return false;
    return true;
}

static bool is_zero(const struct field *field, const void *value)
{
    switch (field->type) {
    case FIELD_BOOL:
        return !*(const bool *)value;
    case FIELD_INT:
        return !*(const int64_t *)value;
    case FIELD_ENUM:
        return !*(const int *)value;
    case FIELD_STRING:
        return !*(char *const *)value;
    case FIELD_RECORD:
        return is_empty(field->schema, value);
    default:
        return !((const struct vec *)value)->count;
    }
}

void codec_write(struct buf *out, const struct schema *schema, const void *record)
{
    bool is_first = true;

    buf_add_char(out, '{');
    schema_each (field, schema) {
        if (field->bulk || is_zero(field, field_in(field, record)))
            continue;
        if (!TAKE(is_first))
            buf_add_char(out, ',');
        write_quoted(out, field->name, strlen(field->name));
        buf_add_char(out, ':');
        write_value(out, field, field_in(field, record));
    }
    buf_add_char(out, '}');
}

static bool decode_item(const struct field *field, const json_t *json, int64_t *room, void *vec)
{
    if (field->type == FIELD_INTS) {
        *vec_push((struct ints *)vec) = json_integer_value(json);
        return json_is_integer(json);
    }
    if (field->type == FIELD_STRV)
        return (*vec_push((struct strv *)vec) = decode_string(json)) != NULL;

    void *record = extent_push_record(room, field->schema, vec);
    return record && codec_decode(field->schema, json, room, record, NULL) == 0;
}

static bool decode_field(const struct field *field, const json_t *json, int64_t *room, void *value)
{
    switch (field->type) {
    case FIELD_BOOL:
        *(bool *)value = json_is_true(json);
        return json_is_boolean(json);
    case FIELD_INT:
        *(int64_t *)value = json_integer_value(json);
        return json_is_integer(json);
    case FIELD_ENUM:
        return (*(int *)value = field_enum_value(field, json_string_value(json))) >= 0;
    case FIELD_STRING:
        return (*(char **)value = decode_string(json)) != NULL;
    case FIELD_BITMAP:
        return extent_parse_set(room, value, json_string_value(json));
    case FIELD_RECORD:
        return codec_decode(field->schema, json, room, value, NULL) == 0;
    case FIELD_STRV:
    case FIELD_INTS:
    case FIELD_LIST:
        for (size_t i = 0; i < json_array_size(json); i++)
            if (!decode_item(field, json_array_get(json, i), room, value))
                return false;
        return json_is_array(json);
    }
    return false;
}

int codec_decode(const struct schema *schema, const json_t *json, int64_t *room, void *record,
                 struct error *err)
{
    if (!json_is_object(json))
        return error_set(err, EPROTO, "expected a JSON object");
    schema_each (field, schema) {
        const json_t *value = json_object_get(json, field->name);

        if (value && !field->bulk && !decode_field(field, value, room, field_in(field, record))) {
            record_done(schema, record);
            return error_set(err, EPROTO, "the field '%s' is malformed", field->name);
        }
    }
    return 0;
}

char *codec_to_text(const struct schema *schema, const void *record)
{
    struct buf text = {0};

    codec_write(&text, schema, record);
    return text.data;
}

int codec_from_text(const struct schema *schema, const char *text, void *record, struct error *err)
{
    if (skim_record((struct skim){text, text + strlen(text), ROOM_UNLIMITED}, "", schema, record))
        return 0;

    json_error_t problem;
    json_auto_t *json = json_loads(text, 0, &problem);
    if (!json)
        return error_set(err, EPROTO, "malformed JSON: %s", problem.text);
    return codec_decode(schema, json, &(int64_t){ROOM_UNLIMITED}, record, err);
}

char *codec_field_to_text(const struct field *field, const void *value)
{
    struct buf text = {0};

    if (!is_zero(field, value))
        write_value(&text, field, value);
    return text.data;
}

bool codec_field_from_text(const struct field *field, const char *text, void *value)
{
    json_auto_t *json = json_loads(text, JSON_DECODE_ANY, NULL);

    return json && decode_field(field, json, &(int64_t){ROOM_UNLIMITED}, value);
}

json_t *codec_plain_text(const char *text)
{
    json_t *json = text ? json_string(text) : json_null();

    if (json || !text)
        return json;

    AUTO_FREE char *ascii = str_copy(text);
    for (char *c = ascii; *c; c++)
        if (!isascii(*c))
            *c = '?';
    return json_string(ascii);
}
