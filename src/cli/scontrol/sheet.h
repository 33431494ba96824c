/* The Key=value records that `scontrol show` prints. */
#pragma once

#include "base/buf.h"
#include "cli/output/column.h"

/*
 * Adds each column's header and then its value. One that is unset and has nothing to stand for
 * that is left out, header and all.
 */
void sheet_add(struct buf *sheet, const struct column *columns, const struct row *row);
/* Prints the lines after the first indented, or all of them as one. */
void sheet_print(const struct buf *sheet, bool one_line);

// clang-format off
/* For a table of such columns. A header has the blank or newline before it, and any fixed words. */
#define ITEM(lead, ...) {.header = (lead), __VA_ARGS__}
#define FIXED(words) {.header = (words), .unset = ""}
// clang-format on
