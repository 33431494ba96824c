/* The options of the commands that make jobs and steps, in one table that they share. */
#pragma once

#include <errno.h>

#include "cli/options.h"
#include "model/job.h"

/* For a command_line's `member`. */
enum {
    FOR_SBATCH = 1,
    FOR_SRUN = 2,
    FOR_SALLOC = 4,
};

/* For a command_line's `variable_prefixes`. */
#define SBATCH_VARIABLES "SBATCH_ SLURM_CLUSTERS SLURM_HINT"
#define SRUN_VARIABLES "SLURM_ SRUN_ SLURMD_DEBUG"
#define SALLOC_VARIABLES "SALLOC_ SLURM_CLUSTERS SLURM_HINT"

/* Error codes. Slurm exits with 1 for these, and with 255 for the rest of a command line's. */
enum {
    OPTION_MISUSED = EDOM,
    OPTIONS_CLASH = EEXIST, /* which it calls fatal */
};

/* Of some options that exclude each other, those in the source that is being read. */
struct rivals {
    const char *first;
    const char *other;
};

/*
 * The table's target. A zeroed one holds the defaults. Strings are as the user wrote them, or NULL.
 * The spec has -i, -o, -e and --open-mode for srun too.
 */
struct job_options {
    struct job_spec spec;
    bool hold;
    bool test_only;
    bool quiet;
    int64_t verbose;
    char *gpu_bind; /* --tres-bind gives it too */
    char *mem_bind;
    char *distribution; /* all of it; the demand has the part that is about nodes */
    char *hint;
    char *clusters; /* once read: the cluster's name, if -M was given */
    char *export;
    char *propagate;     /* "ALL" if it has no value */
    char *get_user_env;  /* "" if it has no value */
    int64_t immediate_s; /* how long srun or salloc waits for resources; 0: for ever */
    /* sbatch */
    struct spans array;
    char *wrap;
    char *export_file;
    bool parsable;
    bool wait;
    bool ignore_pbs;
    /* srun */
    int64_t job_id;
    char *cpu_bind;
    char *mpi;
    char *prolog; /* these two run beside srun */
    char *epilog;
    char *task_prolog;
    char *task_epilog;
    int64_t wait_s; /* from the first task's end until the others are killed; 0: for ever */
    bool kill_on_bad_exit;
    bool has_wait; /* it was given, so WaitTime does not apply; likewise KillOnBadExit */
    bool has_kill_on_bad_exit;
    bool pty;
    bool multi_prog;
    bool preserve_env;
    bool external_launcher;
    bool interactive;
    bool label;
    bool unbuffered;
    bool exact;
    bool overlap;
    bool quit_on_interrupt;
    bool disable_status;
    /* salloc */
    int64_t kill_command; /* the signal for its command when the job ends; 0: not given */
    bool no_shell;
    bool bell;
    bool no_bell;
    /* Private to the table */
    int64_t inherited_ntasks;
    bool use_min_nodes;
    struct rivals memory_options;
    struct rivals cpu_options;
    struct rivals thread_options;
    struct strv given; /* for --verbose */
};

extern const struct option_row job_option_rows[];

/*
 * Reads the variables and then the flags, on top of any directives. Then it checks the combinations
 * and completes the spec, whose work_dir becomes absolute. Its name and command are left to the
 * caller.
 */
int job_options_read(struct job_options *options, const struct command_line *command, int argc,
                     char **argv, struct strv *operands, struct error *err);

/* A command_line's `note`. */
void job_options_note(void *target, const struct option_row *row, const char *value);

/* Fails. For the `:` or `hetjob` that would start a second part of the job. */
int job_options_refuse_hetjob(struct error *err);

/* Prints an error of the table or the above, and returns the exit status that Slurm has for it. */
int job_options_complain(const struct error *err);
/*
 * Prints an error, and returns 1 or else SLURM_EXIT_ERROR, by which a caller can tell the command's
 * own failure from the job's.
 */
int job_options_fail(const char *format, ...) PRINTF_LIKE(1, 2);
/* 1, or SLURM_EXIT_IMMEDIATE, by which a caller can tell a full cluster from a failure. */
int job_options_immediate_status(void);

void job_options_done(struct job_options *options);
