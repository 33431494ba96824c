/*
 * Things that several processes use at once, which the first sets up and the last takes down. They
 * are locks on bytes of one file, so a process that dies lets go of its own, and its children have
 * none. Each function takes that file, which a process may have open only once.
 */
#pragma once

#include "base/error.h"

int lease_open(const char *path, struct error *err);

/* Waits until no other process is between these two calls for the name. Put the rest between. */
void lease_begin(int fd, const char *name);
void lease_end(int fd, const char *name);

void lease_take(int fd, const char *name);
/* Returns whether no process has it now. It need not have been taken. */
bool lease_drop(int fd, const char *name);

/* A number that stands for the name. */
int64_t lease_id(const char *name);
