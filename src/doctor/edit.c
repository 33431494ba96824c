#include "doctor/edit.h"

#include "base/str.h"

enum relation {
    APART,
    SAME,
    OVERLAPPING,
};

static int compare_sizes(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

static int compare(const struct edit *a, const struct edit *b)
{
    return strcmp(a->page->path, b->page->path) ?: compare_sizes(a->span.start, b->span.start)
           ?: compare_sizes(a->span.end, b->span.end) ?: a->is_new_lines - b->is_new_lines;
}

/* After all that do not come later, so that insertions at one place keep their order. */
static size_t place_for(const struct edits *edits, const struct edit *edit)
{
    size_t low = 0, high = edits->count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (compare(&edits->items[middle], edit) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool overlap(const struct edit *a, const struct edit *b)
{
    return a->page == b->page && a->span.start < b->span.end && b->span.start < a->span.end;
}

static enum relation relate(const struct edits *edits, const struct edit *edit)
{
    size_t place = place_for(edits, edit);

    for (size_t i = place; i-- && compare(&edits->items[i], edit) == 0;)
        if (str_equal(edits->items[i].text, edit->text))
            return SAME;
    if ((place && overlap(&edits->items[place - 1], edit)) ||
        (place < edits->count && overlap(&edits->items[place], edit)))
        return OVERLAPPING;
    return APART;
}

void edits_add(struct edits *edits, const struct edit *edit)
{
    enum relation relation = relate(edits, edit);

    edits->is_incomplete |= relation == OVERLAPPING || edit->page->has_bare_cr;
    if (relation != APART)
        return;

    size_t place = place_for(edits, edit);
    *vec_insert(edits, place) =
        (struct edit){edit->page, edit->span, str_copy(edit->text), edit->is_new_lines};
}

bool edits_merge(struct edits *edits, const struct edits *more)
{
    vec_each (edit, more)
        if (relate(edits, edit) == OVERLAPPING)
            return false;
    vec_each (edit, more)
        edits_add(edits, edit);
    return true;
}

void edits_done(struct edits *edits)
{
    vec_each (edit, edits)
        free(edit->text);
    vec_free(edits);
}

static int64_t last_line_of(const struct edit *edit)
{
    return page_line_at(edit->page, edit->span.end - (edit->span.end > edit->span.start));
}

/* Applies the edits that share lines with the first, and returns the one after them. */
static const struct edit *take_change(struct change *change, const struct edit *edit,
                                      const struct edit *end)
{
    const struct page *page = edit->page;
    const char *old = buf_text(&page->text);
    int64_t first = page_line_at(page, edit->span.start), last = first;
    size_t copied = page_line(page, first).start;
    struct buf text = {0};

    for (; edit < end && edit->page == page && page_line_at(page, edit->span.start) <= last;
         edit++) {
        buf_add(&text, old + copied, edit->span.start - copied);
        if (edit->is_new_lines && text.length && text.data[text.length - 1] != '\n')
            buf_add_str(&text, page_line_end(page));
        buf_add_str(&text, edit->text);
        copied = edit->span.end;
        last = last_line_of(edit);
    }
    buf_add(&text, old + copied, page_line(page, last).end - copied);
    *change = (struct change){page, first, MIN(last, page_line_count(page)) - first + 1, text};
    return edit;
}

struct changes edits_changes(const struct edits *edits)
{
    struct changes changes = {0};

    if (edits->count && !edits->is_incomplete)
        for (const struct edit *edit = edits->items, *end = edit + edits->count; edit < end;)
            edit = take_change(vec_push(&changes), edit, end);
    return changes;
}

void changes_done(struct changes *changes)
{
    vec_each (change, changes)
        buf_done(&change->text);
    vec_free(changes);
}
