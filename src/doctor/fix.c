#include "doctor/fix.h"

#include "base/str.h"

struct place {
    const struct page *page;
    struct span whole, value;
};

static bool locate(struct fix fix, const struct pair *pair, struct place *place)
{
    place->page = pages_get(&fix.site->pages, pair->at.file);
    if (page_find_pair(place->page, pair, &place->whole, &place->value))
        return true;
    fix.edits->is_incomplete = true;
    return false;
}

static void replace(struct fix fix, const struct page *page, size_t start, size_t end,
                    const char *text)
{
    edits_add(fix.edits, &(struct edit){page, {start, end}, (char *)text});
}

void fix_value(struct fix fix, const struct pair *pair, const char *value)
{
    struct place at;

    if (!str_equal(pair->value, value) && locate(fix, pair, &at))
        replace(fix, at.page, at.value.start, at.value.end, value);
}

void fix_pair(struct fix fix, const struct pair *pair, const char *key, const char *value)
{
    AUTO_FREE char *text = pair_format(key, value);
    struct place at;

    if (locate(fix, pair, &at))
        replace(fix, at.page, at.whole.start, at.whole.end, text);
}

void fix_item(struct fix fix, const struct pair *pair, const char *item, const char *replacement)
{
    struct place at;

    if (!locate(fix, pair, &at))
        return;
    for (size_t start = 0, length; start < strlen(pair->value); start += length + 1) {
        length = strcspn(pair->value + start, ", ");
        if (length == strlen(item) && str_after(pair->value + start, item))
            replace(fix, at.page, at.value.start + start, at.value.start + start + length,
                    replacement);
    }
}

void fix_set(struct fix fix, const struct statement *statement, const char *key, const char *value)
{
    const struct pair *pair = statement_find(statement, key);
    AUTO_FREE char *text = str_format(" %s=%s", key, value);
    struct place at;

    if (pair)
        fix_value(fix, pair, value);
    else if (locate(fix, &statement->items[statement->count - 1], &at))
        replace(fix, at.page, at.whole.end, at.whole.end, text);
}

void fix_set_in(struct fix fix, enum site_file file, const char *key, const char *value)
{
    const struct pair *pair = site_find(fix.site, file, key);
    AUTO_FREE char *line = pair_format(key, value);

    if (pair)
        fix_value(fix, pair, value);
    else
        fix_append(fix, file, line);
}

void fix_add_word(struct fix fix, const char *key, const char *word)
{
    const char *old = site_value(fix.site, SLURM_CONF, key);
    AUTO_FREE char *value = str_format("%s%s%s", old, *old ? "," : "", word);

    fix_set_in(fix, SLURM_CONF, key, value);
}

void fix_append(struct fix fix, enum site_file file, const char *line)
{
    const struct page *page = pages_get(&fix.site->pages, fix.site->paths[file]);
    AUTO_FREE char *text = str_format("%s%s", line, page_line_end(page));

    /* It is there, but what it holds is not known. */
    fix.edits->is_incomplete |= !page->exists && !fix.site->is_missing[file];
    edits_add(fix.edits, &(struct edit){page, {page->text.length, page->text.length}, text, true});
}

void fix_prepend(struct fix fix, const struct statement *statement, const char *key,
                 const char *value)
{
    AUTO_FREE char *text = str_format("%s=%s ", key, value);
    struct place at;

    if (locate(fix, statement->items, &at))
        replace(fix, at.page, at.whole.start, at.whole.start, text);
}

void fix_remove(struct fix fix, const struct statement *statement, const struct pair *pair)
{
    struct place at;

    if (statement->count == 1) {
        fix_remove_statement(fix, statement);
    } else if (locate(fix, pair, &at)) {
        const char *text = at.page->text.data;

        if (pair == statement->items)
            at.whole.end += strspn(text + at.whole.end, BLANKS);
        else
            while (strchr(BLANKS, text[at.whole.start - 1]))
                at.whole.start--;
        replace(fix, at.page, at.whole.start, at.whole.end, "");
    }
}

void fix_remove_statement(struct fix fix, const struct statement *statement)
{
    const struct pair *first = statement->items, *last = first + statement->count - 1;
    struct place at;

    if (locate(fix, last, &at))
        replace(fix, at.page, page_line(at.page, first->at.line).start,
                page_line(at.page, last->at.line).end, "");
}
