/* slurm.conf's PartitionName= lines. */
#pragma once

#include "conf/reader.h"

/* The nodes must have been read. With no such line, the default partition stays. */
void partitions_read(struct reader *reader, const struct statements *statements);
