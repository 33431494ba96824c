/*
 * The tasks of an array that wait for the same reason share a line, even those that have been given
 * a record of their own. Jobs must come in order of id, which puts an array's own record first.
 */
#pragma once

#include "model/job.h"

/* Takes the job into `folds` if it has waiting tasks or belongs with some. Otherwise false. */
bool folds_take(struct job_list *folds, struct job *job);
void folds_free(struct job_list *folds);
