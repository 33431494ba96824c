#include "base/projection.h"

#include <ctype.h>

#include "base/str.h"

static bool is_within(const char *path, const char *outer)
{
    const char *rest = str_after(path, outer);

    return rest && (!*rest || *rest == '.');
}

static bool is_wanted(const char *path, const struct strv *wanted)
{
    vec_each (name, wanted)
        if (is_within(path, *name) || is_within(*name, path))
            return true;
    return !wanted->count;
}

static void add_paths(struct strv *paths, const struct schema *schema, const char *prefix,
                      const struct strv *wanted)
{
    schema_each (field, schema) {
        AUTO_FREE char *path = str_format("%s%s%s", prefix, *prefix ? "." : "", field->name);

        if (field->secret || !is_wanted(path, wanted))
            continue;
        if (field->type != FIELD_RECORD)
            strv_add(paths, path);
        if (field->schema)
            add_paths(paths, field->schema, path, wanted);
    }
}

struct strv projection_paths(const struct schema *schema, const struct strv *wanted)
{
    struct strv paths = {0};

    add_paths(&paths, schema, "", wanted);
    return paths;
}

static struct projected find_member(const struct schema *schema, const char *path)
{
    schema_each (field, schema) {
        if (!is_within(path, field->name))
            continue;

        const char *rest = path + strlen(field->name);
        if (field->type != FIELD_RECORD)
            return *rest ? (struct projected){0} : (struct projected){field, field->offset};
        if (*rest) {
            struct projected member = find_member(field->schema, rest + 1);

            member.offset += field->offset;
            return member;
        }
    }
    return (struct projected){0};
}

struct projection projection_of(const struct schema *schema, const struct strv *paths)
{
    struct projection projection = {0};

    for (size_t i = 0; i < paths->count;) {
        const char *path = paths->items[i++];
        struct projected member = find_member(schema, path);
        AUTO(strv) inner = {0};

        /* A list's path comes right before those of its items' members. */
        for (; i < paths->count && is_within(paths->items[i], path); i++)
            strv_add(&inner, str_after(paths->items[i] + strlen(path), ".") ?: "");
        if (member.field && member.field->type == FIELD_LIST)
            member.items = projection_of(member.field->schema, &inner);
        *vec_push(&projection) = member;
    }
    return projection;
}

void projection_done(struct projection *projection)
{
    vec_each (member, projection)
        projection_done(&member->items);
    vec_free(projection);
}

static void pack_text(struct buf *out, const char *text)
{
    size_t length = strlen(text);

    buf_add_int(out, (int64_t)length);
    buf_add_char(out, ':');
    buf_add(out, text, length);
}

static void pack_bitmap(struct buf *out, const struct bitmap *map)
{
    AUTO_FREE char *text = bitmap_format(map);

    pack_text(out, text);
}

static void pack_items(struct buf *out, const struct projected *member, const void *value)
{
    const struct field *field = member->field;
    const struct vec *vec = value;

    buf_add_char(out, '[');
    for (size_t i = 0; i < vec->count; i++) {
        if (field->type == FIELD_STRV)
            pack_text(out, ((const struct strv *)value)->items[i]);
        else if (field->type == FIELD_INTS)
            buf_add_int(out, ((const struct ints *)value)->items[i]);
        else
            projection_pack(&member->items, vec->items + i * field->schema->size, out);
        buf_add_char(out, ',');
    }
    buf_add_char(out, ']');
}

static void pack_value(struct buf *out, const struct projected *member, const void *value)
{
    switch (member->field->type) {
    case FIELD_BOOL:
        buf_add_char(out, '1');
        break;
    case FIELD_INT:
        buf_add_int(out, *(const int64_t *)value);
        break;
    case FIELD_ENUM:
        pack_text(out, member->field->names[*(const int *)value]);
        break;
    case FIELD_STRING:
        pack_text(out, *(char *const *)value);
        break;
    case FIELD_BITMAP:
        pack_bitmap(out, value);
        break;
    default:
        pack_items(out, member, value);
    }
}

/* For any member but a RECORD, which a projection never has. */
static bool is_zero(const struct field *field, const void *value)
{
    if (field->type == FIELD_INT)
        return !*(const int64_t *)value;
    if (field->type == FIELD_STRING)
        return !*(char *const *)value;
    if (field->type == FIELD_BOOL)
        return !*(const bool *)value;
    return field->type == FIELD_ENUM ? !*(const int *)value : !((const struct vec *)value)->count;
}

void projection_pack(const struct projection *projection, const void *record, struct buf *out)
{
    vec_each (member, projection) {
        const void *value = (const char *)record + member->offset;

        if (member->field && !is_zero(member->field, value))
            pack_value(out, member, value);
        buf_add_char(out, ',');
    }
}

static bool take_char(const char **text, char wanted)
{
    bool found = **text == wanted;

    *text += found;
    return found;
}

static bool take_number(const char **text, int64_t *number)
{
    bool negative = take_char(text, '-');
    const char *digits = *text;
    uint64_t size = 0;

    for (; isdigit((unsigned char)**text); ++*text)
        size = size * 10 + (uint64_t)(**text - '0');
    *number = (int64_t)(negative ? -size : size);
    return *text > digits;
}

static bool take_bytes(const char **text, int64_t length)
{
    if (length < 0 || strnlen(*text, (size_t)length) < (size_t)length)
        return false;
    *text += length;
    return true;
}

/* NULL if there is none. */
static char *take_text(const char **text)
{
    int64_t length;

    if (!take_number(text, &length) || !take_char(text, ':') || !take_bytes(text, length))
        return NULL;
    return str_copy_n(*text - length, (size_t)length);
}

static bool skip_value(const char **text)
{
    for (int64_t depth = 0, length; depth || **text != ',';) {
        if (take_char(text, '['))
            depth++;
        else if (depth && take_char(text, ']'))
            depth--;
        else if (!take_char(text, ',') && (!take_number(text, &length) ||
                                           (take_char(text, ':') && !take_bytes(text, length))))
            return false;
    }
    return true;
}

static bool unpack_item(const struct projected *member, const char **text, void *vec)
{
    if (member->field->type == FIELD_INTS)
        return take_number(text, vec_push((struct ints *)vec));
    if (member->field->type == FIELD_STRV)
        return (*vec_push((struct strv *)vec) = take_text(text)) != NULL;
    return projection_unpack(&member->items, text,
                             vec_push_sized(vec, member->field->schema->size));
}

static bool unpack_items(const struct projected *member, const char **text, void *vec)
{
    if (!take_char(text, '['))
        return false;
    while (!take_char(text, ']'))
        if (!unpack_item(member, text, vec) || !take_char(text, ','))
            return false;
    return true;
}

static bool unpack_value(const struct projected *member, const char **text, void *value)
{
    AUTO_FREE char *word = NULL;

    switch (member->field->type) {
    case FIELD_BOOL:
        return *(bool *)value = take_char(text, '1');
    case FIELD_INT:
        return take_number(text, value);
    case FIELD_ENUM:
        word = take_text(text);
        return (*(int *)value = field_enum_value(member->field, word)) >= 0;
    case FIELD_STRING:
        return (*(char **)value = take_text(text)) != NULL;
    case FIELD_BITMAP:
        word = take_text(text);
        return word && bitmap_parse(value, word);
    default:
        return unpack_items(member, text, value);
    }
}

bool projection_unpack(const struct projection *projection, const char **text, void *record)
{
    vec_each (member, projection) {
        void *value = (char *)record + member->offset;

        if (member->field && !is_zero(member->field, value))
            field_done(member->field, value);
        if (**text != ',' &&
            !(member->field ? unpack_value(member, text, value) : skip_value(text)))
            return false;
        if (!take_char(text, ','))
            return false;
    }
    return true;
}
