/* Reading a file that must be plain text. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

/* Adds the file to `text`. The error's text is a sentence that lacks the file as its subject. */
int text_file_read(struct buf *text, const char *path, size_t max_bytes, struct error *err);
