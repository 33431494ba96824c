/* Output that is read as it comes, and passed on in whole lines so that tasks' lines never mix. */
#pragma once

#include "streams/sink.h"

struct outflow {
    int fd;
    char *label;     /* for the start of each line, or NULL */
    bool is_eager;   /* it does not wait for a line's end */
    struct buf line; /* what is held back */
    bool mid_line;   /* part of a line has been passed on */
};

/* Closes the outflow at its end, which with `is_last` is also when it has nothing to read. */
void outflow_read(struct outflow *outflow, struct sink *sink, bool is_last);
void outflow_done(struct outflow *outflow);
