#include "proto/extent.h"

#include <errno.h>

#include "model/bounds.h"

enum {
    JSON_MAX_BYTES = MESSAGE_MAX_BYTES / 2 /* room for any script, even if all of it is escaped */
};

/* The place of the closing quote, or one past the end. */
static size_t skip_string(const char *text, size_t length, size_t at)
{
    for (at++; at < length && text[at] != '"'; at++)
        at += text[at] == '\\';
    return at;
}

int extent_check(const char *text, size_t length, struct error *err)
{
    int64_t values = 0, depth = 0;

    length = strnlen(text, length);
    if (length > JSON_MAX_BYTES)
        return error_set(err, EMSGSIZE, "a message's JSON is over the limit of %d MiB",
                         JSON_MAX_BYTES >> 20);
    for (size_t at = 0; at < length; at++) {
        char c = text[at];
        bool opens = c == '[' || c == '{';

        if (c == '"')
            at = skip_string(text, length, at);
        depth += opens - (c == ']' || c == '}');
        values += opens || c == ',';
        if (depth > MESSAGE_DEPTH_MAX)
            return error_set(err, EMSGSIZE, "a message is nested beyond the limit of %d levels",
                             MESSAGE_DEPTH_MAX);
        if (values > MESSAGE_VALUES_MAX)
            return error_set(err, EMSGSIZE, "a message is over the limit of %d values",
                             MESSAGE_VALUES_MAX);
    }
    return 0;
}

static bool spend(int64_t *room, size_t bytes)
{
    *room -= (int64_t)bytes;
    return *room >= 0;
}

bool extent_parse_set(int64_t *room, struct bitmap *set, const char *text)
{
    return text && bitmap_parse(set, text) && spend(room, set->count * sizeof *set->items);
}

void *extent_push_record(int64_t *room, const struct schema *schema, void *list)
{
    return spend(room, schema->size) ? vec_push_sized(list, schema->size) : NULL;
}
