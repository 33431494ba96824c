/*
 * Some of a record's members, and a compact text for their values, to send many records at once.
 *
 * A member goes by its path, such as "spec.name" or, in each item of a list, "grants.node". The
 * text has each value in turn and a comma after it: nothing for zero, `12` for a number, `5:hello`
 * for a string and `[...]` for a list. A reader can skip one without knowing what it is.
 */
#pragma once

#include "base/buf.h"
#include "base/record.h"

struct projection {
    VEC_OF(struct projected);
};

struct projected {
    const struct field *field; /* NULL if this version has no such member */
    size_t offset;             /* in the outermost record, or in the list's item */
    struct projection items;   /* of a LIST */
};

/*
 * The paths of the members that are `wanted`, where a record or list stands for all that is in it
 * and none at all for everything. Unknown ones are left out, and so are secrets.
 */
struct strv projection_paths(const struct schema *schema, const struct strv *wanted);
/* From such paths, which may be another version's. */
struct projection projection_of(const struct schema *schema, const struct strv *paths);
void projection_done(struct projection *projection);

void projection_pack(const struct projection *projection, const void *record, struct buf *out);
/*
 * Replaces those members of `record` with the values at `*text`, and moves on past them. False if
 * the text is malformed, which leaves a record that is fit only to be freed.
 */
bool projection_unpack(const struct projection *projection, const char **text, void *record);
