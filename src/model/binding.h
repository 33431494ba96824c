/* How tasks are tied to CPUs, GPUs and memory: the values of --cpu-bind and its like. */
#pragma once

#include "base/bitmap.h"
#include "base/error.h"

enum bind_target {
    BIND_CPUS,
    BIND_GPUS,
    BIND_MEMORY,
};

enum bind_kind {
    BIND_UNSAID,
    BIND_NONE,
    BIND_RANK, /* the Nth task has the Nth */
    BIND_MAP,  /* these two have a list */
    BIND_MASK,
    /* CPUs: the task's own, and the rest of each unit that they are in */
    BIND_THREADS,
    BIND_CORES,
    BIND_SOCKETS,
    BIND_DOMAINS,
    /* GPUs */
    BIND_CLOSEST,
    BIND_SINGLE,   /* `count` tasks to a GPU */
    BIND_PER_TASK, /* `count` GPUs to a task */
    /* Memory */
    BIND_LOCAL,
};

/* A set for each of a node's tasks. */
struct bitmaps {
    VEC_OF(struct bitmap);
};

void bitmaps_done(struct bitmaps *sets);

struct binding {
    enum bind_kind kind;
    const char *name; /* Slurm's for the kind, with its colon; "" if it is unsaid */
    bool of_domains;  /* a rank or list for CPUs names NUMA domains */
    bool verbose;
    bool prefer; /* memory may come from elsewhere */
    int64_t count;
    struct bitmaps list;
    char *list_text;
};

/* NULL gives a binding that says nothing. */
int binding_parse(struct binding *out, enum bind_target target, const char *text,
                  struct error *err);
/* The list's entry for one of a node's tasks. A short list is used over again. */
const struct bitmap *binding_entry(const struct binding *binding, int64_t task);
void binding_done(struct binding *binding);

/* The words that the option takes, with commas between. */
char *binding_choices(enum bind_target target);
/* "0x1F" */
char *binding_format_mask(const struct bitmap *set);

/* How tasks take CPUs from a node's sockets, or from a socket's cores. */
enum spread {
    SPREAD_UNSAID,
    SPREAD_BLOCK,   /* each is used up before the next */
    SPREAD_CYCLIC,  /* each task starts on the next */
    SPREAD_FCYCLIC, /* each CPU comes from the next */
};

/* Part 1 of --distribution=NODES:SOCKETS:CORES is for sockets, and part 2 for cores. */
enum spread binding_spread(const char *distribution, int part);
