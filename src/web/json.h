/* Writing the page's JSON. */
#pragma once

#include "base/buf.h"
#include "proto/codec.h"

/* Both take the value. The second leaves an object open, for a member that is too large to build.
 */
void json_write(struct buf *out, json_t *value);
void json_write_open(struct buf *out, json_t *object, const char *member);

/* Null if it is negative, as METER_UNKNOWN is. */
json_t *json_figure(int64_t figure);
json_t *json_texts(const struct strv *texts);
