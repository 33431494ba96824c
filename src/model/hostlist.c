#include "model/hostlist.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

#include "base/buf.h"
#include "base/str.h"

#define DIGITS "0123456789"
#define SEPARATORS ", \t\n"

enum {
    DIGITS_MAX = 18 /* any such number fits an int64_t */
};

struct range {
    int64_t low, high;
    int width;
};

struct expansion {
    struct strv names;
    char name[HOSTLIST_NAME_MAX_BYTES]; /* the one that is being built */
    struct error *err;
};

static bool take_number(const char **text, int64_t *number)
{
    size_t digits = strspn(*text, DIGITS);

    *number = strtoll(*text, NULL, 10);
    *text += digits;
    return digits && digits <= DIGITS_MAX;
}

/* Leaves `text` at the comma or bracket after the range. */
static int take_range(const char **text, struct range *range, struct error *err)
{
    const char *start = *text;
    bool is_valid = take_number(text, &range->low);

    range->width = (int)(*text - start);
    range->high = range->low;
    if (is_valid && **text == '-') {
        ++*text;
        is_valid = take_number(text, &range->high);
    }
    if (!is_valid || (**text != ',' && **text != ']'))
        return error_set(err, EINVAL, "'%.*s' is neither a number nor a range such as 01-16",
                         (int)strcspn(start, ",]"), start);
    if (range->high < range->low)
        return error_set(err, EINVAL, "the range %.*s runs backwards", (int)(*text - start), start);
    return 0;
}

static int append(struct expansion *expansion, size_t *length, const char *text, size_t count)
{
    if (*length + count > sizeof expansion->name)
        return error_set(expansion->err, E2BIG, "a name is longer than %d bytes",
                         HOSTLIST_NAME_MAX_BYTES);
    memcpy(expansion->name + *length, text, count);
    *length += count;
    return 0;
}

/* Adds every name that starts with the `length` bytes built so far and goes on as `rest` says. */
static int expand_item(struct expansion *expansion, size_t length, const char *rest)
{
    size_t plain = strcspn(rest, "[]");

    if (append(expansion, &length, rest, plain) < 0)
        return -1;
    rest += plain;
    if (!*rest) {
        if (expansion->names.count == HOSTLIST_NAMES_MAX)
            return error_set(expansion->err, E2BIG, "it stands for more than %d names",
                             HOSTLIST_NAMES_MAX);
        *vec_push(&expansion->names) = str_copy_n(expansion->name, length);
        return 0;
    }

    const char *close = strchr(rest, ']');
    if (!close || close == rest)
        return error_set(expansion->err, EINVAL, "its brackets do not match");
    for (struct range range; rest++ < close;) {
        if (take_range(&rest, &range, expansion->err) < 0)
            return -1;
        for (int64_t number = range.low; number <= range.high; number++) {
            AUTO_FREE char *digits = str_format("%0*" PRId64, range.width, number);
            size_t longer = length;

            if (append(expansion, &longer, digits, strlen(digits)) < 0 ||
                expand_item(expansion, longer, close + 1) < 0)
                return -1;
        }
    }
    return 0;
}

static size_t item_length(const char *list)
{
    size_t length = 0;

    for (bool inside = false; list[length] && (inside || !strchr(SEPARATORS, list[length]));
         length++)
        inside = list[length] == '[' || (inside && list[length] != ']');
    return length;
}

int hostlist_expand(struct strv *names, const char *list, struct error *err)
{
    struct expansion expansion = {.err = err};

    while (*(list += strspn(list, SEPARATORS))) {
        AUTO_FREE char *item = str_copy_n(list, item_length(list));

        if (expand_item(&expansion, 0, item) < 0) {
            strv_done(&expansion.names);
            return error_wrap(err, "bad list of names '%s'", item);
        }
        list += strlen(item);
    }
    vec_each (name, &expansion.names)
        *vec_push(names) = *name;
    vec_free(&expansion.names);
    return 0;
}

/* A name, as a stem and the number that ends it. */
struct numbered {
    const char *name;
    int stem_length;
    int width; /* 0: there is no number */
    int64_t number;
};

static struct numbered numbered_of(const char *name)
{
    int length = (int)strlen(name), stem = length;

    while (stem && length - stem < DIGITS_MAX && isdigit((unsigned char)name[stem - 1]))
        stem--;
    return (struct numbered){name, stem, length - stem, strtoll(name + stem, NULL, 10)};
}

static int compare_stems(struct numbered a, struct numbered b)
{
    return memcmp(a.name, b.name, MIN(a.stem_length, b.stem_length))
               ?: a.stem_length - b.stem_length;
}

static bool share_brackets(struct numbered a, struct numbered b)
{
    return a.width && b.width && compare_stems(a, b) == 0;
}

/* Whether a range from `first` would spell `next` as its name number `distance`. */
static bool extends_range(struct numbered first, struct numbered next, int64_t distance)
{
    bool is_padded = next.name[next.stem_length] == '0';

    return next.number == first.number + distance &&
           (next.width == first.width || (next.width > first.width && !is_padded));
}

static void add_ranges(struct buf *list, char *const *names, size_t count)
{
    for (size_t at = 0, end; at < count; at = end) {
        struct numbered first = numbered_of(names[at]);

        for (end = at + 1; end < count; end++)
            if (!extends_range(first, numbered_of(names[end]), (int64_t)(end - at)))
                break;
        buf_printf(list, "%s%s", at ? "," : "", names[at] + first.stem_length);
        if (end - at > 1)
            buf_printf(list, "-%s", names[end - 1] + first.stem_length);
    }
}

char *hostlist_compress(const struct strv *names)
{
    struct buf list = {0};

    for (size_t at = 0, end; at < names->count; at = end) {
        struct numbered first = numbered_of(names->items[at]);

        for (end = at + 1; end < names->count; end++)
            if (!share_brackets(first, numbered_of(names->items[end])))
                break;
        buf_separate(&list, ",");
        if (end - at == 1) {
            buf_add_str(&list, first.name);
            continue;
        }
        buf_printf(&list, "%.*s[", first.stem_length, first.name);
        add_ranges(&list, names->items + at, end - at);
        buf_add_char(&list, ']');
    }
    return buf_take(&list);
}

static int compare_names(const void *left, const void *right)
{
    struct numbered a = numbered_of(*(char *const *)left), b = numbered_of(*(char *const *)right);

    return compare_stems(a, b) ?: a.width - b.width ?: strcmp(a.name, b.name);
}

void hostlist_sort(struct strv *names)
{
    if (names->count)
        qsort(names->items, names->count, sizeof *names->items, compare_names);
}
