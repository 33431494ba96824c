/* sshare's columns. */
#pragma once

#include "cli/output/column.h"

/* A row's item. */
struct share_line {
    const struct share_standing *share;
    const struct book *book;
    int indent;
};

extern const struct column sshare_columns[];
