/*
 * Records as JSON. Fields that are zero are left out, and unknown ones are ignored, so that
 * programs one version apart understand each other. A string that is not UTF-8 is {"hex": "..."}.
 */
#pragma once

#include <jansson.h>

#include "base/buf.h"
#include "proto/extent.h"

void codec_write(struct buf *out, const struct schema *schema, const void *record);
/* Fills `record`, which must be zeroed, and stays so on failure. */
int codec_decode(const struct schema *schema, const json_t *json, int64_t *room, void *record,
                 struct error *err);

char *codec_to_text(const struct schema *schema, const void *record);
int codec_from_text(const struct schema *schema, const char *text, void *record, struct error *err);

/* The same for one field's value. Zero is NULL, and false means that the text is malformed. */
char *codec_field_to_text(const struct field *field, const void *value);
bool codec_field_from_text(const struct field *field, const char *text, void *value);

/* For other people's programs: a string, with `?` for all but ASCII if it is not UTF-8; or null. */
json_t *codec_plain_text(const char *text);
