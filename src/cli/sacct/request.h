/* What sacct's command line and environment ask for. */
#pragma once

#include "cli/output/selection.h"
#include "cli/sacct/criteria.h"
#include "cli/sacct/report.h"

struct sacct_request {
    struct selection selection;
    struct criteria criteria;
    struct sacct_report report;
    struct size_style sizes;
    char *since;
    char *until;
    char *delimiter;
    char *clusters;
    bool all_users;
    bool allocations; /* no steps */
    bool each_task;   /* of an array, even those that wait */
    bool duplicates;  /* earlier attempts too */
    bool truncate;    /* times, to the window */
    bool json;
    bool no_header;
    void (*print_help)(const struct sacct_report *report); /* or NULL */
};

int sacct_request_parse(struct sacct_request *request, int argc, char **argv, struct error *err);
void sacct_request_done(struct sacct_request *request);
