/* Reads Slurm's configuration files. docs/configuration.md describes what they may hold. */
#pragma once

#include "base/error.h"
#include "conf/statement.h"
#include "model/config.h"

/*
 * Reads slurm.conf at `path`, and any gres.conf, cgroup.conf and plugstack.conf beside it. Always
 * fills as much of config as it can, and goes on after errors. What `config` held is overwritten,
 * not freed. The findings are added in the files' order.
 */
void conf_read(const char *path, struct config *config, struct findings *findings);

/* The files as they are written. Origins point into `paths`. */
struct conf_files {
    struct strv paths; /* of all that could be read; the first is slurm.conf */
    struct statements slurm, gres, cgroup;
    /* For each Include in those: its name as written, and then the files that a wildcard matches.
     */
    struct statements includes;
};

/* conf_read() that keeps the statements, and reads on however many keys are not supported. */
void conf_survey(const char *path, struct config *config, struct findings *findings,
                 struct conf_files *files);
void conf_files_done(struct conf_files *files);

/*
 * conf_read(); fails with every error and every unwaived unsupported key at once, one
 * "FILE:LINE: cause; fix" per line, and then leaves `config` alone. Warnings go to
 * config->warnings.
 */
int conf_load(const char *path, struct config *config, struct error *err);

/* Only one key of a file that has been loaded before, for a command that has to start quickly. */
void conf_read_setting(const char *path, const char *name, struct settings *settings);

/*
 * Reads what would follow NodeName=NAME on a line, as `slurmd --conf` gives it. `origin` stands for
 * the file in `where` and in errors.
 */
int conf_load_node(const char *origin, const char *pairs, struct node_config *node,
                   struct error *err);

/* config_default(), with its `listing` and `text`. */
struct config conf_default(void);
