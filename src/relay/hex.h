/* Bytes as text, since a record's strings cannot hold a NUL. */
#pragma once

#include "base/buf.h"

char *hex_encode(const void *bytes, size_t length);
/* Appends to `bytes`. False if the text is malformed. */
bool hex_decode(struct buf *bytes, const char *text);
