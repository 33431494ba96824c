#include "proto/message.h"

#include <errno.h>
#include <string.h>

#include "proto/codec.h"

#define ROW(type, body) {#type, &body##_schema},
static const struct {
    const char *name;
    const struct schema *schema;
} messages[] = {MESSAGES(ROW)};

const struct schema *message_schema(enum message_type type)
{
    return messages[type].schema;
}

static int append(const char *bytes, size_t length, void *out)
{
    buf_add(out, bytes, length);
    return 0;
}

void message_encode(struct buf *out, enum message_type type, const void *body)
{
    json_auto_t *json = json_pack("{ssso}", "type", messages[type].name, "body",
                                  body ? codec_encode(messages[type].schema, body) : json_object());

    json_dump_callback(json, append, out, JSON_COMPACT);
}

int message_decode(struct message *message, const char *text, size_t length, struct error *err)
{
    json_error_t problem;
    json_auto_t *json = json_loadb(text, length, 0, &problem);
    const char *name = json_string_value(json_object_get(json, "type"));

    if (!name)
        return error_set(err, EPROTO, "malformed message: %s", json ? "no type" : problem.text);
    for (enum message_type type = 0; type < MSG_COUNT; type++) {
        if (strcmp(name, messages[type].name) != 0)
            continue;

        AUTO_FREE void *body = mem_zeroed(messages[type].schema->size);
        if (codec_decode(messages[type].schema, json_object_get(json, "body"), body, err) < 0)
            return error_wrap(err, "malformed %s message", name);
        *message = (struct message){type, TAKE(body)};
        return 0;
    }
    return error_set(err, ENOSYS, "unknown message '%.40s'; is its sender a newer Berth?", name);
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
