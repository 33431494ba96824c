/* --export and --export-file: which of the submitter's variables a job or step starts with. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

/* `list` is the value of --export, or NULL. `is_batch` is for where sbatch and srun differ. */
struct strv exports_select(char *const *ours, const char *list, bool is_batch);
/* Whether a batch job with that list starts from the user's login environment. */
bool exports_need_login(const char *list);

/* `name` is a path, or the number of a descriptor. */
int exports_read_file(struct strv *env, const char *name, struct error *err);
