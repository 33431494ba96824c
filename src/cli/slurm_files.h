/* Where a command that reads Slurm's files for itself looks for them. */
#pragma once

/*
 * The path of slurm.conf: `given` unless it is NULL, or else SLURM_CONF, or else the first that
 * exists of Berth's and Slurm's usual ones. NULL if there is none.
 */
char *slurm_files_find(const char *given);
