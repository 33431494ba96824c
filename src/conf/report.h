/* Collects findings while the files are read. */
#pragma once

#include "base/strv.h"
#include "conf/findings.h"

struct origin {
    const char *file;
    int64_t line;  /* 0: the file as a whole */
    int64_t order; /* how many lines of all files had been read by then */
};

struct report {
    struct findings *findings;
    bool surveys;        /* keys that are not supported do not count as refusals */
    int64_t refusals;    /* findings that are not warnings */
    struct strv waivers; /* the keys of `#berth: waive` lines, in lower case */
    struct strv ignored; /* those of them that have been met */
};

#define report_error(report, at, ...) report_add(report, FINDING_ERROR, at, __VA_ARGS__)
#define report_warning(report, at, ...) report_add(report, FINDING_WARNING, at, __VA_ARGS__)

void report_add(struct report *report, enum finding_kind kind, struct origin at, const char *format,
                ...) PRINTF_LIKE(4, 5);
/* A refusal; or, if `key` is waived, a warning the first time. `what` is how the file uses it. */
void report_unsupported(struct report *report, struct origin at, const char *key, const char *what,
                        const char *reason);
/* Says more of the finding that was just added. `pair` and `detail` may be NULL. */
void report_tag(struct report *report, enum finding_topic topic, const struct pair *pair,
                const char *detail);
/* Whether there have been so many errors that further ones are dropped. */
bool report_is_full(const struct report *report);
void report_done(struct report *report);

/* "FILE:LINE". */
char *origin_format(struct origin at);
