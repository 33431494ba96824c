/*
 * The checks, one to a file in checks/. Each adds to the site's diagnoses.
 *
 * What must stay true: they say what stock Slurm will do, which is often not what Berth would, and
 * they give an error only for what the files or the machine prove.
 */
#pragma once

#include "base/str.h"
#include "conf/keys.h"
#include "doctor/fix.h"

/* Of the files. */
void check_reading(struct site *site);
void check_syntax(struct site *site);
void check_includes(struct site *site);
void check_plugins(struct site *site);
void check_releases(struct site *site);
void check_gres_types(struct site *site);
void check_gpu_lines(struct site *site);
void check_supply(struct site *site);
void check_shares(struct site *site);
void check_cores(struct site *site);
void check_autodetect(struct site *site);
void check_fence(struct site *site);
void check_policy(struct site *site);

/* Of this machine, which the files must name. */
void check_shape(struct site *site);
void check_devices(struct site *site);
void check_detection(struct site *site);
void check_cgroups(struct site *site);
void check_unit(struct site *site);
void check_pam(struct site *site);

/* Of what the controller has saved, given the output of `scontrol show node`. */
void check_saved(struct site *site, const char *text);

/* What several checks share. */
#define NODE_INVALID "Slurm marks the node invalid and drains it, so it runs no job at all."

/* gres_types.c: makes GresTypes= name gpu and all else that the files use. */
void gres_types_fix(struct fix fix);
/* cgroups.c: the pair that has Slurm use them, or NULL. */
const struct pair *cgroups_user(const struct site *site);
/* fence.c */
bool fence_is_on(const struct site *site);
/* policy.c: advises a time for which Slurm waits for a killed job. */
void policy_lengthen_kill_timeout(struct site *site, struct diagnosis *diagnosis);
