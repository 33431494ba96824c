#pragma once

#include "cli/output/document.h"

/* In --json, nodes share an entry only if they agree in these columns. */
#define SINFO_KEY_COLUMNS                                                                      \
    "Partition,StateComplete,CPUs,SocketCoreThread,Memory,AllocMem,Disk,Weight,Features,Gres," \
    "GresUsed,Reason,TimeStamp"

extern const struct key sinfo_keys[];
