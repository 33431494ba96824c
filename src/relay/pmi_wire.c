#include "relay/pmi_wire.h"

#include <inttypes.h>

#include "base/str.h"

enum {
    LENGTH_DIGITS = 6
};

/* These keys' values run to the end of the line, blanks and all. */
static bool is_last(const char *key)
{
    return str_equal(key, "value") || str_equal(key, "error_msg");
}

static int take_line(struct buf *received, struct strv *pairs)
{
    const char *newline = memchr(buf_text(received), '\n', received->length);

    if (!newline)
        return received->length > PMI_MESSAGE_MAX_BYTES ? -1 : 0;

    size_t length = (size_t)(newline - received->data);
    AUTO_FREE char *line = str_copy_n(received->data, length);
    buf_consume(received, length + 1);
    for (char *rest = line; rest && *(rest += strspn(rest, " "));) {
        const char *key = strsep(&rest, "=");

        if (!rest)
            return -1;
        strv_add(pairs, key);
        strv_add(pairs, strsep(&rest, is_last(key) ? "" : " "));
    }
    return 1;
}

/* NULL if its semicolon is missing. */
static char *take_escaped(char **rest)
{
    AUTO(buf) value = {0};

    for (char *c = *rest; *c; c++) {
        if (*c == ';' && *++c != ';') {
            *rest = c;
            return buf_take(&value);
        }
        buf_add_char(&value, *c);
    }
    return NULL;
}

static int take_counted(struct buf *received, struct strv *pairs)
{
    if (received->length < LENGTH_DIGITS)
        return 0;

    AUTO_FREE char *digits = str_copy_n(received->data, LENGTH_DIGITS);
    size_t length = strtoul(digits, NULL, 10);
    if (!length || length > PMI_MESSAGE_MAX_BYTES)
        return -1;
    if (received->length < LENGTH_DIGITS + length)
        return 0;

    AUTO_FREE char *text = str_copy_n(received->data + LENGTH_DIGITS, length);
    buf_consume(received, LENGTH_DIGITS + length);
    for (char *rest = text; *rest;) {
        const char *key = strsep(&rest, "=");
        AUTO_FREE char *value = rest ? take_escaped(&rest) : NULL;

        if (!value)
            return -1;
        strv_add(pairs, key);
        strv_add(pairs, value);
    }
    return 1;
}

int pmi_wire_take(struct buf *received, int version, struct strv *pairs)
{
    return version == 1 ? take_line(received, pairs) : take_counted(received, pairs);
}

void pmi_wire_put(struct buf *out, int version, const struct strv *pairs)
{
    AUTO(buf) text = {0};

    for (size_t i = 0; i + 1 < pairs->count; i += 2) {
        buf_printf(&text, "%s%s=", i && version == 1 ? " " : "", pairs->items[i]);
        for (const char *c = pairs->items[i + 1]; *c; c++)
            buf_add(&text, (char[]){*c, *c}, version == 2 && *c == ';' ? 2 : 1);
        if (version == 2)
            buf_add_char(&text, ';');
    }
    if (version == 1)
        buf_printf(out, "%s\n", buf_text(&text));
    else
        buf_printf(out, "%-*zu%s", LENGTH_DIGITS, text.length, buf_text(&text));
}

const char *pmi_wire_value(const struct strv *pairs, const char *key)
{
    for (size_t i = 0; i + 1 < pairs->count; i += 2)
        if (str_equal(pairs->items[i], key))
            return pairs->items[i + 1];
    return NULL;
}

/* How many ranks in a row are on `node`, from `rank` on. */
static size_t run_at(const struct ints *rank_nodes, size_t rank, int64_t node)
{
    size_t end = rank;

    while (end < rank_nodes->count && rank_nodes->items[end] == node)
        end++;
    return end - rank;
}

static char *format_mapping(const struct ints *rank_nodes)
{
    struct buf text = {0};

    buf_add_str(&text, "(vector");
    for (size_t rank = 0; rank < rank_nodes->count;) {
        int64_t first = rank_nodes->items[rank], nodes = 0;
        size_t each = run_at(rank_nodes, rank, first);

        for (; run_at(rank_nodes, rank, first + nodes) == each; nodes++)
            rank += each;
        buf_printf(&text, ",(%" PRId64 ",%" PRId64 ",%zu)", first, nodes, each);
    }
    buf_add_char(&text, ')');
    return buf_take(&text);
}

/* The ranks up to the first return to rank 0's node, if the others repeat them; else all. */
static struct ints first_round(const struct ints *rank_nodes)
{
    const int64_t *nodes = rank_nodes->items;
    size_t round = run_at(rank_nodes, 0, nodes[0]);

    while (round < rank_nodes->count && nodes[round] != nodes[0])
        round++;
    for (size_t rank = round; rank < rank_nodes->count; rank++)
        if (nodes[rank] != nodes[rank - round])
            return *rank_nodes;
    return (struct ints){rank_nodes->items, round};
}

char *pmi_wire_mapping(const struct ints *rank_nodes, size_t max_length)
{
    struct ints round = first_round(rank_nodes); /* a reader repeats a mapping that is short */
    AUTO_FREE char *text = format_mapping(&round);

    return strlen(text) <= max_length ? TAKE(text) : NULL;
}
