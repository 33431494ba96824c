/* Finding and measuring processes without the help of a cgroup. */
#pragma once

#include "base/vec.h"

/* Whether a program of this name is above the process, and is root's or our own user's. */
bool process_descends_from(int64_t pid, const char *program);

/*
 * Every process below this one, with parents before their children. For a subreaper, that is all
 * that it started and they started.
 */
struct ints process_descendants(void);
/* Whether it is one of those. */
bool process_is_ours(int64_t pid);
/* A zombie is not. */
bool process_is_alive(int64_t pid);
/* Whether it catches or ignores the signal. */
bool process_handles(int64_t pid, int signal);
/* 0 if the process has gone. */
int64_t process_parent(int64_t pid);

/* The memory is a process's own. The rest takes in the children that it has reaped. */
struct process_cost {
    int64_t cpu_ms;
    int64_t rss_kib;
    int64_t vm_kib;
    int64_t major_faults;
    int64_t read_bytes; /* by any system call, as Slurm counts them */
    int64_t written_bytes;
};

/* All zero if it has gone. */
struct process_cost process_cost(int64_t pid);
/* Reaps a child that has ended. `rss_kib` is the peak of the largest process, and `vm_kib` is 0. */
struct process_cost process_reap(int pid, int *status);
