/* salloc's job, from asking for it to giving it up. A restart of the controller changes nothing. */
#pragma once

#include "cli/submit/job_options.h"
#include "client/client.h"

struct allocation {
    const struct job_options *options;
    struct client client; /* closing it cancels a job that has not started */
    struct job job;
    bool has_asked; /* a WAIT is under way */
    bool has_ended;
};

struct allocation allocation_new(const struct job_options *options);
void allocation_done(struct allocation *allocation);

/* Says why there is no job, and returns the exit status for that. */
int allocation_refused(const char *why);

/* Returns 0 once it is granted. Otherwise it has said why not, and returns an exit status. */
int allocation_obtain(struct allocation *allocation, int signal_fd);

/* Waits until a signal has come, or for the job's end, which it announces. */
void allocation_watch(struct allocation *allocation, int signal_fd);

/* `exit` is the command's. A signal ends its waiting for a controller that is away. */
void allocation_release(struct allocation *allocation, struct exit_status exit, int signal_fd);
