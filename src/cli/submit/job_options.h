/* The options of the commands that make jobs and steps, in one table that they share. */
#pragma once

#include "cli/options.h"
#include "model/job.h"

/* For a command_line's `member`. */
enum {
    FOR_SBATCH = 1,
    FOR_SRUN = 2
};

/* For a command_line's `variable_prefixes`. */
#define SBATCH_VARIABLES "SBATCH_ SLURM_CLUSTERS SLURM_HINT"
#define SRUN_VARIABLES "SLURM_ SRUN_ SLURMD_DEBUG"

/* Of some options that exclude each other, those in the source that is being read. */
struct rivals {
    const char *first;
    const char *other;
};

/* The table's target. A zeroed one holds the defaults. */
struct job_options {
    struct job_spec spec;
    bool hold;
    bool quiet;
    /* sbatch */
    char *wrap;
    bool parsable;
    bool wait;
    bool ignore_pbs;
    /* srun */
    int64_t job_id;
    bool label;
    bool unbuffered;
    bool exact;
    bool overlap;
    bool quit_on_interrupt;
    /* Private to the table */
    int64_t inherited_ntasks;
    struct rivals memory_options;
    struct rivals cpu_options;
};

extern const struct option_row job_option_rows[];

/*
 * Call this between sources: directives, then variables, then flags. Options that exclude each
 * other within one source replace each other across sources.
 */
int job_options_next_source(struct job_options *options, struct error *err);

/*
 * Checks the combinations and completes the spec, whose work_dir becomes absolute. Its name and
 * command are left to the caller.
 */
int job_options_finish(struct job_options *options, struct error *err);

/* Fails. For the `:` or `hetjob` that would start a second part of the job. */
int job_options_refuse_hetjob(struct error *err);

/* Prints an error of the table or the above, and returns the exit status that Slurm has for it. */
int job_options_complain(const struct error *err);

void job_options_done(struct job_options *options);
