/* TaskProlog: runs in each task's own process, as its user, and can change its environment. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

/* Obeys the lines that the program prints: `export NAME=VALUE`, `unset NAME` and `print TEXT`. */
int task_prolog_run(char *program, struct strv *env, struct error *err);
