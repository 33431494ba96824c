/* What sreport's command line asks for. */
#pragma once

#include "cli/sacct/report.h"
#include "cli/sreport/columns.h"

struct report_kind {
    const char *family; /* "cluster" or "user" */
    const char *name;
    report_fn *make;
    const char *title;
    const char *lead;  /* the columns before the resource's name */
    const char *times; /* and after it */
};

struct sreport_request {
    const struct report_kind *kind;
    struct report_source source; /* with only what chooses its lines */
    struct period period;
    struct strv tres; /* empty: CPUs, with no column to say so */
    const struct time_unit *unit;
    struct report_style style;
    char *format;
    char *clusters;
    bool tree;
};

/* Start with the source's view open. */
int sreport_request_parse(struct sreport_request *request, int argc, char **argv,
                          struct error *err);
void sreport_request_done(struct sreport_request *request);
