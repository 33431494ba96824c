#include "proto/skim.h"

#include <jansson.h>

#include "base/str.h"

bool skim_literal(struct skim *skim, const char *literal)
{
    const char *at = skim->at;

    for (; *literal; literal++, at++)
        if (at == skim->end || *at != *literal)
            return false;
    skim->at = at;
    return true;
}

static bool read_int(struct skim *skim, int64_t *number)
{
    int sign = skim_literal(skim, "-") ? -1 : 1;
    const char *start = skim->at;

    for (; skim->at < skim->end && *skim->at >= '0' && *skim->at <= '9'; skim->at++)
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, sign * (*skim->at - '0'), number))
            return false;
    return skim->at > start && (*start != '0' || skim->at == start + 1);
}

static char *unescape(const char *quoted, size_t length)
{
    json_auto_t *json = json_loadb(quoted, length, JSON_DECODE_ANY, NULL);

    return str_copy(json_string_value(json));
}

static char *read_string(struct skim *skim)
{
    const char *start = skim->at;
    bool is_plain = true, is_escaped = false;

    if (!skim_literal(skim, "\""))
        return NULL;
    while (skim->at < skim->end) {
        char c = *skim->at++;
        size_t length = (size_t)(skim->at - start);

        if (c == '"' && !is_escaped)
            return is_plain ? str_copy_n(start + 1, length - 2) : unescape(start, length);
        is_escaped = c == '\\' && !is_escaped;
        is_plain &= c >= ' ' && c <= '~' && !is_escaped;
    }
    return NULL;
}

static bool read_object(struct skim *skim, const struct schema *schema, void *record);

static bool read_item(struct skim *skim, const struct field *field, void *vec)
{
    if (field->type == FIELD_INTS)
        return read_int(skim, vec_push((struct ints *)vec));
    if (field->type == FIELD_STRV)
        return (*vec_push((struct strv *)vec) = read_string(skim)) != NULL;

    void *record = extent_push_record(&skim->room, field->schema, vec);
    return record && read_object(skim, field->schema, record);
}

static bool read_array(struct skim *skim, const struct field *field, void *vec)
{
    for (const char *before = "["; skim_literal(skim, before); before = ",") {
        if (!read_item(skim, field, vec))
            return false;
        if (skim_literal(skim, "]"))
            return true;
    }
    return false;
}

static bool read_value(struct skim *skim, const struct field *field, void *value)
{
    AUTO_FREE char *text = NULL;

    switch (field->type) {
    case FIELD_BOOL:
        return *(bool *)value = skim_literal(skim, "true");
    case FIELD_INT:
        return read_int(skim, value);
    case FIELD_ENUM:
        text = read_string(skim);
        return (*(int *)value = field_enum_value(field, text)) >= 0;
    case FIELD_STRING:
        return (*(char **)value = read_string(skim)) != NULL;
    case FIELD_BITMAP:
        text = read_string(skim);
        return extent_parse_set(&skim->room, value, text);
    case FIELD_RECORD:
        return read_object(skim, field->schema, value);
    case FIELD_STRV:
    case FIELD_INTS:
    case FIELD_LIST:
        return read_array(skim, field, value);
    }
    return false;
}

/* After its opening quote. */
static bool read_key(struct skim *skim, const char *name)
{
    struct skim ahead = *skim;

    if (!skim_literal(&ahead, name) || !skim_literal(&ahead, "\":"))
        return false;
    *skim = ahead;
    return true;
}

static bool read_object(struct skim *skim, const struct schema *schema, void *record)
{
    if (!skim_literal(skim, "{\""))
        return skim_literal(skim, "{}");
    schema_each (field, schema) {
        if (field->bulk || !read_key(skim, field->name))
            continue;
        if (!read_value(skim, field, field_in(field, record)))
            return false;
        if (!skim_literal(skim, ",\""))
            return skim_literal(skim, "}");
    }
    return false;
}

bool skim_record(struct skim skim, const char *rest, const struct schema *schema, void *record)
{
    if (read_object(&skim, schema, record) && skim_literal(&skim, rest) && skim.at == skim.end)
        return true;
    record_done(schema, record);
    return false;
}
