/* Reads Slurm's configuration files. docs/configuration.md describes what they may hold. */
#pragma once

#include "base/error.h"
#include "conf/findings.h"
#include "model/config.h"

/*
 * Reads slurm.conf at `path`, and any gres.conf, cgroup.conf and plugstack.conf beside it. Always
 * fills as much of config as it can, and goes on after errors. What `config` held is overwritten,
 * not freed. The findings are added in the files' order.
 */
void conf_read(const char *path, struct config *config, struct findings *findings);

/*
 * conf_read(); fails with every error and every unwaived unsupported key at once, one
 * "FILE:LINE: cause; fix" per line, and then leaves `config` alone. Warnings go to
 * config->warnings.
 */
int conf_load(const char *path, struct config *config, struct error *err);

/* config_default(), with its `listing` and `text`. */
struct config conf_default(void);
