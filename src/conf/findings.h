/* What is wrong with a configuration, and where. */
#pragma once

#include "base/vec.h"

enum finding_kind {
    FINDING_ERROR,
    FINDING_UNSUPPORTED, /* and not waived */
    FINDING_WARNING,
};

struct finding {
    enum finding_kind kind;
    char *file;
    int64_t line;    /* 0: the file as a whole */
    char *text;      /* "cause; fix", on one line */
    const char *key; /* the one to waive, if UNSUPPORTED */
    int64_t rank;    /* sorts findings as the lines were read */
};

struct findings {
    VEC_OF(struct finding);
};

/* "FILE:LINE: cause; fix". */
char *finding_format(const struct finding *finding);
/* The comment that waives every UNSUPPORTED key, or NULL if there is none. */
char *findings_waiver(const struct findings *findings);
void findings_sort(struct findings *findings);
void findings_done(struct findings *findings);
