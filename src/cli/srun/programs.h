/* --multi-prog: a file whose lines give a command for each of some ranks. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

struct program {
    const char *command; /* NULL: the file has none for this rank */
    int64_t offset;      /* the rank's place among those of its line */
};

struct programs {
    char *path; /* NULL without --multi-prog */
    struct strv commands;
    VEC(struct program) by_rank; /* up to the highest that is named */
    const char *for_others;      /* the command of `*` */
};

int programs_read(struct programs *programs, const char *path, struct error *err);
/* Fails unless each of so many tasks has a command, and the file names no other. */
int programs_check(const struct programs *programs, int64_t task_count, struct error *err);
/* For a rank that has passed the check. */
struct strv programs_command(const struct programs *programs, int64_t rank);
void programs_done(struct programs *programs);
