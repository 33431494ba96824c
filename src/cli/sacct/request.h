/* What sacct's command line and environment ask for. */
#pragma once

#include "cli/output/selection.h"
#include "cli/sacct/report.h"

struct sacct_request {
    struct selection selection;
    struct sacct_report report;
    struct size_style sizes;
    char *since;
    char *until;
    char *delimiter;
    bool all_users;
    bool allocations; /* no steps */
    bool brief;
    bool no_header;
    bool list_fields;
};

int sacct_request_parse(struct sacct_request *request, int argc, char **argv, struct error *err);
void sacct_request_done(struct sacct_request *request);
