/*
 * The simulator's world: the real core and store, a fake clock, and nodes that do as they are told.
 * All chance comes from the seed, so a seed gives the same run everywhere.
 */
#pragma once

#include "core/core.h"
#include "store/store.h"

enum {
    NODES = 4,
    CPUS = 32, /* on each, as are the next two */
    GPUS = 8,
    MEM_MIB = 256 << 10,
    USERS = 6,
    FIRST_UID = 1000,
    MINUTE_MS = 60 * 1000,
    /* The limits, in a stormy run: */
    GPUS_PER_USER = 20,
    JOBS_PER_USER = 12,
    LAB_A100S = 10, /* for the first half of the users together */
};

#define ROOT ((struct caller){0})

struct process {
    struct step_report report; /* with no end while it runs */
    struct grant grant;
    int64_t due_ms;
    enum state outcome;
};

struct host {
    struct node node;
    VEC(struct process) spool;
    bool is_closed;  /* by an admin */
    int64_t back_ms; /* when it is heard from again; 0 if it is connected */
};

/* What the simulator knows of a job, by its id. */
struct fact {
    int64_t run_ms;
    bool fails;
    bool is_held; /* since its submission */
    int64_t attempts_run;
    int64_t promised_ms; /* its forecast, when it was first in line */
};

struct world {
    bool is_stormy; /* with faults, limits, fair share and every kind of job */
    bool no_backfill;
    uint64_t seed;
    uint64_t trace; /* a hash of every launch */
    int64_t now_ms;
    int64_t tick_ms;
    int64_t events;
    struct store *store;
    struct core *core;
    struct host hosts[NODES];
    VEC(struct fact) facts;
    struct ints live;        /* the jobs that have not ended */
    struct ints waits_ms[2]; /* of jobs of under a node's GPUs, and of the rest */
    double gpu_ms;
    int64_t seen[STATE_COUNT]; /* how many jobs ended in each state, and were requeued */
};

int64_t chance_below(struct world *world, int64_t bound);
/* Ends the run, with a list of the jobs that have not ended. */
void world_fail(const struct world *world, const char *format, ...) PRINTF_LIKE(2, 3)
    __attribute__((noreturn));

/* world.c */
void world_start(struct world *world, const char *dir);
void world_restart_controller(struct world *world);
/* What the controller does after each event. */
void world_settle(struct world *world);
/* Lets time pass, up to the next thing that happens by itself or `until_ms`. */
void world_advance(struct world *world, int64_t until_ms);
struct fact *world_fact(struct world *world, int64_t id);
void world_done(struct world *world);

/* hosts.c */
struct host host_new(int index);
struct host *host_named(struct world *world, const char *name);
void host_say_hello(struct world *world, struct host *host);
void host_obey(struct world *world, const struct effect *effect);
void host_reboot(struct host *host);
/* Does what is due. */
void host_run(struct world *world, struct host *host);
int64_t host_next_ms(const struct host *host);
void host_done(struct host *host);

/* workload.c */
void workload_set_limits(struct world *world);
void workload_submit(struct world *world);
int64_t workload_gap_ms(struct world *world);
void workload_trouble(struct world *world);
/* Undoes whatever could keep a job waiting for ever. */
void workload_calm(struct world *world);

/* launches.c */
void check_launch(struct world *world, const struct host *host, const struct effect *launch);

/* checks.c */
bool is_reserved(const struct world *world, const char *node, int64_t until_ms);
void check_world(struct world *world);
