/* sacctmgr's verbs. Each takes the words that follow it, up to a NULL, and returns the status. */
#pragma once

#include "cli/sacct/report.h"
#include "cli/sacctmgr/entries.h"
#include "client/client.h"

struct sacctmgr {
    struct client client;
    struct cluster_status outline;
    struct report_style style;
    bool with_associations;
    bool immediate;
    bool quiet;
    bool read_only;
    bool quitting;
};

int sacctmgr_load_book(struct sacctmgr *sacctmgr, struct holding *holding, struct error *err);

typedef int verb_fn(struct sacctmgr *sacctmgr, char *const *args);
verb_fn sacctmgr_add, sacctmgr_modify, sacctmgr_delete, sacctmgr_show, sacctmgr_dump, sacctmgr_load;
