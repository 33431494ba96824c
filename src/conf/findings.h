/* What is wrong with a configuration, and where. */
#pragma once

#include "base/vec.h"

enum finding_kind {
    FINDING_ERROR,
    FINDING_UNSUPPORTED, /* and not waived */
    FINDING_WARNING,
};

/* What a finding is about, for whoever judges the files as Slurm would and not as Berth does. */
enum finding_topic {
    TOPIC_OTHER,
    TOPIC_MISSING_FILE, /* that an Include names */
    TOPIC_MOVED_FILE,   /* likewise, but one of its name is read. `detail` is that name */
    TOPIC_UNKNOWN_KEY,  /* `detail` is the key that was meant, if one is close */
    TOPIC_UNKNOWN_NODE, /* `detail` lists them */
    TOPIC_SWAPPED,      /* `detail` is an item of Gres=, a blank, and what was meant */
    TOPIC_OVERRIDDEN,   /* a value that another replaces */
    TOPIC_ONLY_BERTH,   /* Slurm does not mind */
};

struct finding {
    enum finding_kind kind;
    char *file;
    int64_t line;    /* 0: the file as a whole */
    char *text;      /* "cause; fix", on one line */
    const char *key; /* the one to waive, if UNSUPPORTED */
    int64_t rank;    /* sorts findings as the lines were read */
    enum finding_topic topic;
    const struct pair *pair; /* or NULL. It lives as long as the conf_files */
    char *detail;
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
