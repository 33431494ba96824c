/* gres.conf. */
#pragma once

#include "conf/reader.h"

/* The nodes must have been read. */
void gres_file_read(struct reader *reader, const struct statements *statements);
