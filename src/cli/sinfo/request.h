/* What sinfo's command line and environment ask for. */
#pragma once

#include "base/error.h"
#include "cli/output/display.h"
#include "cli/sinfo/groups.h"

struct sinfo_request {
    struct node_filter filter;
    struct display display;
    char *sort;   /* NULL for the usual order */
    char *format; /* of -o or -O, whichever came last; NULL for the usual one */
    bool format_has_names;
    bool by_node;
    bool summarize;
    bool reasons;
    bool reservations;
};

int sinfo_request_parse(struct sinfo_request *request, int argc, char **argv, struct error *err);
void sinfo_request_done(struct sinfo_request *request);
