/* What a job waits for, as in --dependency. */
#pragma once

#include "base/error.h"
#include "base/record.h"

/* Slurm's words, to go before a line with the cause. */
#define DEPENDENCY_PROBLEM "Job dependency problem\n"

enum dependency_kind {
    DEPENDENCY_AFTER, /* the other job has started, or was cancelled */
    DEPENDENCY_AFTERANY,
    DEPENDENCY_AFTEROK,
    DEPENDENCY_AFTERNOTOK,
    DEPENDENCY_AFTERCORR, /* the other array's task of the same index has succeeded */
    DEPENDENCY_SINGLETON, /* its user has no earlier job of its name */
};

struct dependency {
    enum dependency_kind kind;
    int64_t job_id;
    bool on_array; /* the job is one; the controller finds that out */
    bool on_task;  /* and only this task of it counts */
    int64_t task;
    int64_t delay_min; /* for `after` */
    int64_t due_ms;    /* when that delay is over, once the other job has started */
    bool failed;       /* it can never be met */
};
RECORD(dependency);

struct dependencies {
    VEC(struct dependency) unmet;
    bool any; /* one is enough */
};
RECORD(dependencies);

/* NULL, "" and "0" stand for none. */
int dependencies_parse(struct dependencies *dependencies, const char *text, struct error *err);
/* "afterok:7(unfulfilled),singleton(unfulfilled)", or NULL if nothing is left to wait for. */
char *dependencies_format(const struct dependencies *dependencies);
