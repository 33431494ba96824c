/* What `berth up` and `berth join` say once the host is ready. */
#pragma once

#include "cli/berth/place.h"
#include "model/node.h"

struct welcome {
    const struct place *place;
    const char *own_dir;
    const struct cluster_status *cluster;
    const struct node_status *node; /* NULL on a login host */
    bool joined;                    /* the controller is elsewhere */
    bool started;
    bool in_foreground;
};

void welcome_print(const struct welcome *welcome);
