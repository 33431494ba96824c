#include "proto/codec.h"

#include <errno.h>
#include <string.h>

#include "base/buf.h"
#include "base/str.h"

static const char hex_digits[] = "0123456789abcdef";

static json_t *encode_string(const char *text)
{
    json_t *json = json_string(text);
    AUTO(buf) hex = {0};

    if (json)
        return json;
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        buf_add(&hex, (char[]){hex_digits[*c >> 4], hex_digits[*c & 15]}, 2);
    return json_pack("{ss}", "hex", buf_text(&hex));
}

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

static json_t *encode_array(const struct field *field, const void *value)
{
    const struct vec *vec = value;
    json_t *array = vec->count ? json_array() : NULL;

    for (size_t i = 0; i < vec->count; i++) {
        json_t *item;

        if (field->type == FIELD_STRV)
            item = encode_string(((const struct strv *)value)->items[i]);
        else if (field->type == FIELD_INTS)
            item = json_integer(((const struct ints *)value)->items[i]);
        else
            item = codec_encode(field->schema, vec->items + i * field->schema->size);
        json_array_append_new(array, item);
    }
    return array;
}

static json_t *encode_bitmap(const struct bitmap *map)
{
    AUTO_FREE char *text = map->count ? bitmap_format(map) : NULL;

    return text ? json_string(text) : NULL;
}

static json_t *encode_nested(const struct schema *schema, const void *record)
{
    json_auto_t *object = codec_encode(schema, record);

    return json_object_size(object) ? json_incref(object) : NULL;
}

/* NULL if the value is zero. */
static json_t *encode_field(const struct field *field, const void *value)
{
    switch (field->type) {
    case FIELD_BOOL:
        return *(const bool *)value ? json_true() : NULL;
    case FIELD_INT:
        return *(const int64_t *)value ? json_integer(*(const int64_t *)value) : NULL;
    case FIELD_ENUM:
        return *(const int *)value ? json_string(field->names[*(const int *)value]) : NULL;
    case FIELD_STRING:
        return *(char *const *)value ? encode_string(*(char *const *)value) : NULL;
    case FIELD_BITMAP:
        return encode_bitmap(value);
    case FIELD_RECORD:
        return encode_nested(field->schema, value);
    case FIELD_STRV:
    case FIELD_INTS:
    case FIELD_LIST:
        return encode_array(field, value);
    }
    return NULL;
}

json_t *codec_encode(const struct schema *schema, const void *record)
{
    json_t *object = json_object();

    schema_each (field, schema) {
        json_t *value = encode_field(field, field_in(field, record));

        if (value)
            json_object_set_new_nocheck(object, field->name, value);
    }
    return object;
}

static bool decode_item(const struct field *field, const json_t *json, void *vec)
{
    if (field->type == FIELD_INTS) {
        *vec_push((struct ints *)vec) = json_integer_value(json);
        return json_is_integer(json);
    }
    if (field->type == FIELD_STRV)
        return (*vec_push((struct strv *)vec) = decode_string(json)) != NULL;
    return codec_decode(field->schema, json, vec_push_sized(vec, field->schema->size), NULL) == 0;
}

static bool decode_field(const struct field *field, const json_t *json, void *value)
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
        return json_is_string(json) && bitmap_parse(value, json_string_value(json));
    case FIELD_RECORD:
        return codec_decode(field->schema, json, value, NULL) == 0;
    case FIELD_STRV:
    case FIELD_INTS:
    case FIELD_LIST:
        for (size_t i = 0; i < json_array_size(json); i++)
            if (!decode_item(field, json_array_get(json, i), value))
                return false;
        return json_is_array(json);
    }
    return false;
}

int codec_decode(const struct schema *schema, const json_t *json, void *record, struct error *err)
{
    if (!json_is_object(json))
        return error_set(err, EPROTO, "expected a JSON object");
    schema_each (field, schema) {
        const json_t *value = json_object_get(json, field->name);

        if (value && !decode_field(field, value, field_in(field, record))) {
            record_done(schema, record);
            return error_set(err, EPROTO, "the field '%s' is malformed", field->name);
        }
    }
    return 0;
}

char *codec_to_text(const struct schema *schema, const void *record)
{
    json_auto_t *json = codec_encode(schema, record);

    return json_dumps(json, JSON_COMPACT);
}

int codec_from_text(const struct schema *schema, const char *text, void *record, struct error *err)
{
    json_error_t problem;
    json_auto_t *json = json_loads(text, 0, &problem);

    if (!json)
        return error_set(err, EPROTO, "malformed JSON: %s", problem.text);
    return codec_decode(schema, json, record, err);
}

char *codec_field_to_text(const struct field *field, const void *value)
{
    json_auto_t *json = encode_field(field, value);

    return json ? json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY) : NULL;
}

bool codec_field_from_text(const struct field *field, const char *text, void *value)
{
    json_auto_t *json = json_loads(text, JSON_DECODE_ANY, NULL);

    return json && decode_field(field, json, value);
}
