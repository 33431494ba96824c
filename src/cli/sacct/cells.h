/* How accounting sees a job or step, in both sacct's table and its JSON. */
#pragma once

#include "cli/output/row.h"

/* Accounting knows no COMPLETING, and a job that is on its way back to the queue is REQUEUED. */
enum state sacct_state_of(const struct job *job);
enum state sacct_row_state(const struct row *row);
struct exit_status sacct_row_exit(const struct row *row);
/* The CPU time of a step, or of all the steps of a job. Nothing in it has to be freed. */
struct usage sacct_row_usage(const struct row *row);

/* What keeps it from running, other than its turn in the queue. */
char *cell_obstacle(const struct row *row);
/* How long it has been eligible without starting. */
int64_t cell_planned_s(const struct row *row);
int64_t cell_requested_cpus(const struct row *row);
