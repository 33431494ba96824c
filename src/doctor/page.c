#include "doctor/page.h"

#include "base/str.h"
#include "conf/text_file.h"

enum {
    PAGE_MAX_BYTES = 16 << 20
};

static void find_lines(struct page *page)
{
    const char *text = buf_text(&page->text), *next = text;

    while (*next) {
        *vec_push(&page->starts) = next - text;
        next += strcspn(next, "\r\n");
        page->has_bare_cr |= *next == '\r' && next[1] != '\n';
        next += (*next != '\0') + (str_after(next, "\r\n") != NULL);
    }
    *vec_push(&page->starts) = next - text;
}

const struct page *pages_get(struct pages *pages, const char *path)
{
    int64_t place = name_index_find(&pages->index, path);

    if (place >= 0)
        return pages->items[place];

    struct page *page = mem_zeroed(sizeof *page);
    page->path = str_copy(path);
    if (!(page->exists = text_file_read(&page->text, path, PAGE_MAX_BYTES, NULL) == 0))
        buf_done(&page->text);
    find_lines(page);
    name_index_add(&pages->index, page->path, pages->count);
    return *vec_push(pages) = page;
}

void pages_done(struct pages *pages)
{
    name_index_done(&pages->index);
    vec_each (page, pages) {
        free((*page)->path);
        buf_done(&(*page)->text);
        ints_done(&(*page)->starts);
        free(*page);
    }
    vec_free(pages);
}

int64_t page_line_count(const struct page *page)
{
    return (int64_t)page->starts.count - 1;
}

struct span page_line(const struct page *page, int64_t line)
{
    int64_t count = page_line_count(page);

    return (struct span){(size_t)page->starts.items[MIN(line - 1, count)],
                         (size_t)page->starts.items[MIN(line, count)]};
}

int64_t page_line_at(const struct page *page, size_t offset)
{
    int64_t low = 0, high = (int64_t)page->starts.count;

    if (offset && offset == page->text.length && page->text.data[offset - 1] != '\n')
        offset--;
    while (low < high) {
        int64_t middle = (low + high) / 2;

        if ((size_t)page->starts.items[middle] <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const char *page_line_end(const struct page *page)
{
    size_t end = page_line(page, 1).end;

    return end >= 2 && str_after(page->text.data + end - 2, "\r\n") ? "\r\n" : "\n";
}

/* Whether "key = value" is written at `at`. */
static bool match_pair(const char *text, size_t at, const struct pair *pair, struct span *whole,
                       struct span *value)
{
    const char *next = text + at;

    if (strncasecmp(next, pair->key, strlen(pair->key)) != 0)
        return false;
    next += strlen(pair->key);
    next += strspn(next, BLANKS);
    if (*next++ != '=')
        return false;
    if (*pair->value)
        next += strspn(next, BLANKS);

    bool is_quoted = *next == '"' || *next == '\'';
    const char *start = next + is_quoted, *end = str_after(start, pair->value);
    if (!end || (is_quoted ? *end != *next : !strchr(BLANKS "\r\n#\\", *end)))
        return false;
    *value = (struct span){(size_t)(start - text), (size_t)(end - text)};
    *whole = (struct span){at, value->end + is_quoted};
    return true;
}

bool page_find_pair(const struct page *page, const struct pair *pair, struct span *whole,
                    struct span *value)
{
    const char *text = buf_text(&page->text);
    struct span line = page_line(page, pair->at.line);
    size_t first = line.start + (str_after(text + line.start, "\ufeff") ? strlen("\ufeff") : 0);
    bool is_found = false;

    /* Of a key that comes twice, the later counts. */
    for (size_t at = first; at < line.end; at++) {
        if (text[at] == '#' && (at == first || text[at - 1] != '\\'))
            break;
        if (at == first || strchr(BLANKS, text[at - 1]))
            is_found |= match_pair(text, at, pair, whole, value);
    }
    return is_found;
}
