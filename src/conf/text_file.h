/* Reading a file that must be plain text. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* Adds the file to `text`. Fails with EFBIG if it is larger than `max_bytes`. */
int text_file_read(struct buf *text, const char *path, size_t max_bytes, struct error *err);
