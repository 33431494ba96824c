/* What squeue's command line and environment ask for. */
#pragma once

#include "cli/output/display.h"

/* Of an option that is given twice, the last counts. Lists have commas, and are NULL if absent. */
struct squeue_request {
    char *jobs;
    char *users;
    char *states;
    char *names;
    char *partitions;
    char *accounts;
    char *qos;
    char *reservation;
    char *licenses;
    char *nodes;
    char *step_ids;
    char *letter_format; /* -o */
    char *name_format;   /* -O */
    char *sort;
    struct display display;
    bool by_job; /* -j, whose list may follow as an operand */
    bool steps;
    bool all; /* jobs in hidden partitions too */
    bool each_task;
    bool unfolded; /* a task that waits in a record of its own keeps its own line */
    bool each_partition;
    bool start;
    bool only_state;
    bool no_convert;
};

int squeue_request_parse(struct squeue_request *request, int argc, char **argv, struct error *err);
void squeue_request_done(struct squeue_request *request);
