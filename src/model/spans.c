#include "model/spans.h"

#include <inttypes.h>

#include "base/buf.h"
#include "base/str.h"

enum {
    PARSE_MEMBERS_MAX = 4 * SPANS_INDEX_MAX /* with repeats, which would otherwise cost no text */
};

// clang-format off
SCHEMA(span,
    FIELD(span, first),
    FIELD(span, last),
    FIELD(span, step));
// clang-format on

static void append(struct spans *spans, int64_t index)
{
    struct span *last = spans->count ? &spans->items[spans->count - 1] : NULL;

    if (last && last->first == last->last)
        last->step = index - last->first;
    if (last && last->last + last->step == index)
        last->last = index;
    else
        *vec_push(spans) = (struct span){index, index, 1};
}

/* "FIRST[-LAST[:STEP]]" */
static bool parse_span(char *text, struct span *span)
{
    char *step = text, *last = strsep(&step, ":"), *first = strsep(&last, "-");

    return (last || !step) && str_to_int(first, 0, SPANS_INDEX_MAX, &span->first) &&
           str_to_int(last ?: first, span->first, SPANS_INDEX_MAX, &span->last) &&
           str_to_int(step ?: "1", 1, SPANS_INDEX_MAX, &span->step);
}

bool spans_parse(struct spans *spans, const char *text)
{
    AUTO_FREE char *copy = str_copy(text);
    AUTO(spans) written = {0}; /* in any order */
    int64_t highest = 0;

    for (char *rest = copy; rest;) {
        struct span *span = vec_push(&written);

        if (!parse_span(strsep(&rest, ","), span))
            return false;
        highest = MAX(highest, span->last);
    }
    if (spans_count(&written) > PARSE_MEMBERS_MAX)
        return false;

    AUTO_FREE bool *members = mem_zeroed((size_t)highest + 1);
    vec_each (span, &written)
        for (int64_t index = span->first; index <= span->last; index += span->step)
            members[index] = true;
    spans_done(spans);
    for (int64_t index = 0; index <= highest; index++)
        if (members[index])
            append(spans, index);
    return true;
}

static void add_run(struct buf *text, int64_t first, int64_t last)
{
    buf_separate(text, ",");
    buf_printf(text, "%" PRId64, first);
    if (last > first)
        buf_printf(text, "-%" PRId64, last);
}

char *spans_format(const struct spans *spans)
{
    const struct span *only = spans->count == 1 ? spans->items : NULL;
    struct buf text = {0};
    int64_t first = -1, last = -1;

    if (only && only->step > 1 && spans_count(spans) > 5 && only->last - only->first > 10)
        return str_format("%" PRId64 "-%" PRId64 ":%" PRId64, only->first, only->last, only->step);
    vec_each (span, spans) {
        for (int64_t index = span->first; index <= span->last; index = last + span->step) {
            if (first >= 0 && index != last + 1)
                add_run(&text, first, last);
            if (first < 0 || index != last + 1)
                first = index;
            last = span->step == 1 ? span->last : index;
        }
    }
    if (first >= 0)
        add_run(&text, first, last);
    return text.data ?: str_copy("");
}

bool spans_are_valid(const struct spans *spans)
{
    int64_t before = -1;

    vec_each (span, spans) {
        if (span->first <= before || span->last < span->first || span->last > SPANS_INDEX_MAX ||
            span->step < 1 || span->step > SPANS_INDEX_MAX ||
            (span->last - span->first) % span->step)
            return false;
        before = span->last;
    }
    return true;
}

struct spans spans_of(int64_t index)
{
    struct spans spans = {0};

    append(&spans, index);
    return spans;
}

struct spans spans_copy(const struct spans *spans)
{
    struct spans copy = {0};

    vec_each (span, spans)
        *vec_push(&copy) = *span;
    return copy;
}

int64_t spans_count(const struct spans *spans)
{
    int64_t count = 0;

    vec_each (span, spans)
        count += (span->last - span->first) / span->step + 1;
    return count;
}

int64_t spans_next(const struct spans *spans, int64_t from)
{
    size_t index = vec_search(span, spans, span->last >= from);

    if (index == spans->count)
        return -1;

    const struct span *span = &spans->items[index];
    return span->last - (span->last - MAX(from, span->first)) / span->step * span->step;
}

bool spans_have(const struct spans *spans, int64_t index)
{
    return index >= 0 && spans_next(spans, index) == index;
}

void spans_add_all(struct spans *spans, const struct spans *more)
{
    struct spans both = {0};

    for (int64_t from = 0;;) {
        int64_t a = spans_next(spans, from), b = spans_next(more, from);
        int64_t index = a < 0 || b < 0 ? MAX(a, b) : MIN(a, b);

        if (index < 0)
            break;
        append(&both, index);
        from = index + 1;
    }
    spans_done(spans);
    *spans = both;
}

struct spans spans_take(struct spans *spans, const struct spans *wanted)
{
    struct spans taken = {0}, kept = {0};

    vec_each (span, spans) {
        int64_t index = span->first, next;

        for (; (next = spans_next(wanted, index)) >= 0 && next <= span->last; index += span->step)
            append(next == index ? &taken : &kept, index);
        if (index <= span->last)
            *vec_push(&kept) = (struct span){index, span->last, span->step};
    }
    spans_done(spans);
    *spans = kept;
    return taken;
}

void spans_done(struct spans *spans)
{
    vec_free(spans);
}
