#include "sched/constraint.h"

#include <errno.h>

#include "base/str.h"

enum {
    DEPTH_MAX = 16
};

struct reader {
    const char *at;
    const struct strv *features;
    struct strv *names; /* or NULL */
    bool malformed;
};

static bool read_expression(struct reader *reader, int depth);

static bool read_operand(struct reader *reader, int depth)
{
    if (*reader->at == '(' && depth < DEPTH_MAX) {
        reader->at++;

        bool value = read_expression(reader, depth + 1);
        reader->malformed |= *reader->at != ')';
        reader->at += *reader->at == ')';
        return value;
    }

    size_t length = strcspn(reader->at, "&,|()[]*");
    AUTO_FREE char *name = str_copy_n(reader->at, length);
    reader->at += length;
    reader->malformed |= length == 0;
    if (reader->names)
        strv_add(reader->names, name);
    return strv_contains(reader->features, name);
}

static bool read_expression(struct reader *reader, int depth)
{
    bool value = read_operand(reader, depth);

    while (*reader->at && strchr("&,|", *reader->at)) {
        bool either = *reader->at++ == '|';
        bool next = read_operand(reader, depth);

        value = either ? value || next : value && next;
    }
    return value;
}

int constraint_parse(const char *constraint, struct strv *names, struct error *err)
{
    struct reader reader = {constraint, &(struct strv){0}, names};

    read_expression(&reader, 0);
    if (reader.malformed || *reader.at)
        return error_set(err, EINVAL,
                         "Invalid feature specification\n"
                         "'%s' should be features with & or | between them; counts and brackets "
                         "are not supported",
                         constraint);
    return 0;
}

bool constraint_holds(const char *constraint, const struct strv *features)
{
    return !constraint || read_expression(&(struct reader){constraint, features}, 0);
}
