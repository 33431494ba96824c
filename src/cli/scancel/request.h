/* What scancel was asked to do: its command line and variables. */
#pragma once

#include "base/error.h"
#include "proto/bodies.h"

struct cancel_request {
    VEC(struct signal_request) targets; /* the jobs and steps that were named */
    struct signal_request how;          /* what to send; it names no job */
    struct job_filter filter;           /* what the controller can judge */
    struct strv nodes;
    char *account;
    char *qos;
    char *reservation;
    char *wckey;
    char *clusters;
    bool interactive;
    bool quiet;
    bool verbose;
};

int cancel_request_parse(struct cancel_request *request, int argc, char **argv, struct error *err);
void cancel_request_done(struct cancel_request *request);

bool cancel_request_has_filters(const struct cancel_request *request);
bool cancel_request_admits(const struct cancel_request *request, const struct job *job);
