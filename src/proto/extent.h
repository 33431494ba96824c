/*
 * A few bytes of JSON can take hundreds once they are parsed, and thousands as a record or a set.
 * So a stranger's is measured first, and then read within a number of bytes: its `room`.
 */
#pragma once

#include "base/error.h"
#include "base/record.h"

#define ROOM_UNLIMITED INT64_MAX

/* Holds a message's JSON, even if malformed, to the bounds on its size, values and depth. */
int extent_check(const char *text, size_t length, struct error *err);

/* These take from `room`, and fail if that leaves it negative. */
bool extent_parse_set(int64_t *room, struct bitmap *set, const char *text);
/* Adds a zeroed record to the list. NULL on failure. */
void *extent_push_record(int64_t *room, const struct schema *schema, void *list);
