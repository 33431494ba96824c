/* From files to statements: line ends, comments, continuation lines, Include and waivers. */
#pragma once

#include "conf/statement.h"

/* What the files of one configuration share. Set `report`. Origins point into it. */
struct source {
    struct report *report;
    struct strv files;          /* the first is slurm.conf */
    struct strv open;           /* the real paths of those that are being read */
    struct statements includes; /* as conf_files has them */
    char *cluster;              /* the last ClusterName, for %c */
    bool in_plugstack;
    size_t bytes;
    int64_t lines;
};

/* Adds the statements of the file at the absolute `path`, and of those that it includes. */
void source_read(struct source *source, const char *path, struct statements *statements);
/* The same for a file in slurm.conf's folder, if there is one. */
void source_read_beside(struct source *source, const char *name, struct statements *statements);
/* The same for plugstack.conf, where "required x.so ARGUMENTS" reads as required=x.so. */
void source_read_plugstack(struct source *source, struct statements *statements);
void source_done(struct source *source);
