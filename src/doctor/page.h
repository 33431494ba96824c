/* The bytes of the files that findings quote and fixes change. Each is read when first needed. */
#pragma once

#include "conf/name_index.h"
#include "conf/statement.h"

#define BLANKS " \t"

struct page {
    char *path;
    struct buf text;
    bool exists;
    bool has_bare_cr;   /* Slurm and `patch` see fewer lines in it than the parser does */
    struct ints starts; /* of each line, and then the text's length */
};

struct pages {
    VEC_OF(struct page *);
    struct name_index index;
};

struct span {
    size_t start, end;
};

/* A file that cannot be read is empty. */
const struct page *pages_get(struct pages *pages, const char *path);
void pages_done(struct pages *pages);

int64_t page_line_count(const struct page *page);
/* With its line end. Lines count from 1, and those past the last are empty. */
struct span page_line(const struct page *page, int64_t line);
/* The line that holds this byte. The end of the text is in the last, unless that has ended. */
int64_t page_line_at(const struct page *page, size_t offset);
const char *page_line_end(const struct page *page);

/*
 * Where a pair is written, from its key to the end of its value, and where that value is within any
 * quotes. False if escapes or a continuation line make the value differ from what is written.
 */
bool page_find_pair(const struct page *page, const struct pair *pair, struct span *whole,
                    struct span *value);
