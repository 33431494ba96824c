/* Prometheus's text format. */
#pragma once

#include "base/buf.h"
#include "model/statistics.h"

struct family {
    struct buf *out;
    const char *name; /* without "berth_" */
};

/* Starts a family, all of whose samples must come before the next. A `_total` is a counter. */
struct family family_open(struct buf *out, const char *name, const char *help);
/* `labels` are names and values in turn, up to a NULL. Values may be any bytes. */
void family_add(struct family family, double value, const char *const *labels);
#define LABELS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A whole family of histograms. */
void family_of_timing(struct buf *out, const char *name, const char *help,
                      const struct timing *timing);
