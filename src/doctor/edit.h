/* Changes to the bytes of files, and what they make of whole lines. */
#pragma once

#include "doctor/page.h"

struct edit {
    const struct page *page;
    struct span span;
    char *text;        /* what replaces it */
    bool is_new_lines; /* at the end of the file, which may lack a line end */
};

/* In the order of their files and places. None overlaps another. */
struct edits {
    VEC_OF(struct edit);
    bool is_incomplete; /* a part could not be made, so the rest must not be either */
};

/* A run of whole lines, and what they become. */
struct change {
    const struct page *page;
    int64_t line;
    int64_t old_count;
    struct buf text;
};

struct changes {
    VEC_OF(struct change);
};

/* Copies the edit, unless it is there already. One that overlaps another makes them incomplete. */
void edits_add(struct edits *edits, const struct edit *edit);
/* Adds all of `more`; or none, if one overlaps what is there. */
bool edits_merge(struct edits *edits, const struct edits *more);
void edits_done(struct edits *edits);

/* None if the edits are incomplete. */
struct changes edits_changes(const struct edits *edits);
void changes_done(struct changes *changes);
