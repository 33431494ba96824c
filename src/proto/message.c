#include "proto/message.h"

#include <errno.h>
#include <string.h>

#include "base/str.h"
#include "model/bounds.h"
#include "proto/codec.h"
#include "proto/skim.h"

#define ROW(type, body) {#type, &body##_schema},
static const struct {
    const char *name;
    const struct schema *schema;
} messages[] = {MESSAGES(ROW)};

const struct schema *message_schema(enum message_type type)
{
    return messages[type].schema;
}

const char *message_name(enum message_type type)
{
    return messages[type].name;
}

/* NULL if there is none. */
static char **bulk_of(enum message_type type, const void *body)
{
    schema_each (field, messages[type].schema)
        if (field->bulk && body)
            return field_in(field, body);
    return NULL;
}

void message_encode(struct buf *out, enum message_type type, const void *body)
{
    char **bulk = bulk_of(type, body);

    buf_add_str(out, "{\"type\":\"");
    buf_add_str(out, messages[type].name);
    buf_add_str(out, "\",\"body\":");
    if (body)
        codec_write(out, messages[type].schema, body);
    else
        buf_add_str(out, "{}");
    buf_add_char(out, '}');
    if (bulk && *bulk) {
        buf_add_char(out, '\0');
        buf_add_str(out, *bulk);
    }
}

typedef bool wanted_fn(enum message_type type);

static bool skim_message(wanted_fn *wanted, struct message *message, struct skim skim)
{
    if (!skim_literal(&skim, "{\"type\":\""))
        return false;
    for (enum message_type type = 0; type < MSG_COUNT; type++) {
        struct skim rest = skim;

        if (!skim_literal(&rest, messages[type].name) || !skim_literal(&rest, "\",\"body\":"))
            continue;

        AUTO_FREE void *body = mem_zeroed(messages[type].schema->size);
        if (!wanted(type) || !skim_record(rest, "}", messages[type].schema, body))
            return false;
        *message = (struct message){type, TAKE(body)};
        return true;
    }
    return false;
}

static int parse_message(wanted_fn *wanted, struct message *message, struct skim text,
                         struct error *err)
{
    json_error_t problem;
    json_auto_t *json = json_loadb(text.at, (size_t)(text.end - text.at), 0, &problem);
    const char *name = json_string_value(json_object_get(json, "type"));

    if (!name)
        return error_set(err, EPROTO, "malformed message: %s", json ? "no type" : problem.text);
    for (enum message_type type = 0; type < MSG_COUNT; type++) {
        if (strcmp(name, messages[type].name) != 0)
            continue;

        AUTO_FREE void *body = wanted(type) ? mem_zeroed(messages[type].schema->size) : NULL;
        if (body && codec_decode(messages[type].schema, json_object_get(json, "body"), &text.room,
                                 body, err) < 0)
            return text.room >= 0
                       ? error_wrap(err, "malformed %s message", name)
                       : error_set(err, EMSGSIZE,
                                   "a %s message is over the limit of %d MiB once it is read", name,
                                   MESSAGE_ROOM_BYTES >> 20);
        *message = (struct message){type, TAKE(body)};
        return 0;
    }
    return error_set(err, ENOSYS, "unknown message '%.40s'; is its sender a newer Berth?", name);
}

static int decode(wanted_fn *wanted, int64_t room, struct message *message, const char *text,
                  size_t length, struct error *err)
{
    size_t json_length = strnlen(text, length);
    struct skim json = {text, text + json_length, room};

    if (!skim_message(wanted, message, json) && parse_message(wanted, message, json, err) < 0)
        return -1;

    char **bulk = bulk_of(message->type, message->body);
    if (bulk && json_length < length)
        *bulk = str_copy_n(text + json_length + 1, length - json_length - 1);
    return 0;
}

static bool is_any(enum message_type type)
{
    (void)type;
    return true;
}

int message_decode(struct message *message, const char *text, size_t length, struct error *err)
{
    return decode(is_any, ROOM_UNLIMITED, message, text, length, err);
}

int message_decode_foreign(wanted_fn *wanted, struct message *message, const char *text,
                           size_t length, struct error *err)
{
    return extent_check(text, length, err)
               ?: decode(wanted ?: is_any, MESSAGE_ROOM_BYTES, message, text, length, err);
}

struct message message_copy(enum message_type type, const void *body)
{
    struct message message = {type, mem_zeroed(messages[type].schema->size)};

    record_copy(messages[type].schema, message.body, body);
    return message;
}

struct message message_take(enum message_type type, void *body)
{
    size_t size = messages[type].schema->size;
    struct message message = {type, memcpy(mem_zeroed(size), body, size)};

    memset(body, 0, size);
    return message;
}

void message_done(struct message *message)
{
    if (message->body)
        record_done(messages[message->type].schema, message->body);
    free(TAKE(*message).body);
}

void message_enclose(struct buf *out, enum message_type type, const void *body, const char *text,
                     size_t length)
{
    message_encode(out, type, body);
    buf_add_char(out, '\0');
    buf_add(out, text, length);
}

struct enclosure message_split(const char *text, size_t *length)
{
    size_t whole = *length, own = strnlen(text, whole), start = MIN(own + 1, whole);

    *length = own;
    return (struct enclosure){text + start, whole - start};
}
