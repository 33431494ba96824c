/*
 * A fast way to read JSON that is just as codec_write() leaves it: no blanks, and only known
 * fields, in their table's order. It builds no tree. It gives up on anything else, and jansson then
 * judges that, so it accepts nothing that jansson would not.
 */
#pragma once

#include "proto/extent.h"

/* The text that is left. It need not end in a NUL. */
struct skim {
    const char *at;
    const char *end;
    int64_t room;
};

/* Moves past `literal`, if that comes next. */
bool skim_literal(struct skim *skim, const char *literal);

/* Fills a zeroed record from all of the text, which ends in `rest`. If false, it is zeroed again.
 */
bool skim_record(struct skim skim, const char *rest, const struct schema *schema, void *record);
