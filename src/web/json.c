#include "web/json.h"

static int append(const char *bytes, size_t length, void *out)
{
    buf_add(out, bytes, length);
    return 0;
}

void json_write(struct buf *out, json_t *value)
{
    json_dump_callback(value, append, out, JSON_COMPACT);
    json_decref(value);
}

void json_write_open(struct buf *out, json_t *object, const char *member)
{
    buf_add_char(out, '{');
    json_dump_callback(object, append, out, JSON_COMPACT | JSON_EMBED);
    buf_printf(out, ",\"%s\":", member);
    json_decref(object);
}

json_t *json_figure(int64_t figure)
{
    return figure < 0 ? json_null() : json_integer(figure);
}

json_t *json_texts(const struct strv *texts)
{
    json_t *array = json_array();

    vec_each (text, texts)
        json_array_append_new(array, codec_plain_text(*text));
    return array;
}
