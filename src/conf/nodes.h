/* slurm.conf's NodeName=, NodeSet=, DownNodes= and FrontendName= lines. */
#pragma once

#include "conf/reader.h"

/* Each kind is read before the next, so a line may name nodes that are defined below it. */
void nodes_read(struct reader *reader, const struct statements *statements);
