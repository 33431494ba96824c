/* Which nodes a job or step gets, and how much of it goes on each. */
#pragma once

#include "sched/place.h"
#include "sched/vacancies.h"

/* A node that could be used. */
struct offer {
    const char *node;
    struct site site;
    const struct pool *pool;
    int64_t max_cpus; /* limits, or 0 */
    int64_t max_mem_mib;
    int64_t min_cpus; /* a step that does not say how many it needs takes all that its job has */
    int64_t all_gpus; /* likewise */
    unsigned unknown; /* a bit for each enum resource that is taken on trust */
    size_t place;     /* among all nodes by name, if the demand is for contiguous ones */
    void *owner;
    /* Set by spread_over(): */
    struct portion room;
    struct portion portion; /* no tasks, if it was not chosen */
};

/* In order of preference. */
struct offers {
    VEC_OF(struct offer);
};

void offers_done(struct offers *offers);

/*
 * Chooses one node if that will do, and otherwise deals tasks and GPUs out evenly. Gives
 * RESOURCE_NONE, or what is lacking: on the node that comes nearest, or on all of them together.
 */
struct shortfall spread_over(struct offers *offers, const struct shape *shape,
                             const struct demand *demand);

/* What the offers so far come to. */
struct headway {
    int64_t nodes;
    struct portion room;
};

/* Give it each offer in turn. True once no later one could change what spread_over() chooses. */
bool spread_is_settled(struct headway *headway, struct offer *offer, const struct shape *shape,
                       const struct demand *demand);
/* A node that has less is never chosen. */
struct vacancy spread_least(const struct shape *shape, const struct demand *demand);

/* What a chosen offer has to give. It borrows from the shape. */
struct need spread_need(const struct offer *offer, const struct shape *shape,
                        const struct demand *demand);
/* An even part, on as few nodes as the shape allows, and what a node lacks for that. */
struct portion spread_even_portion(const struct shape *shape);
struct shortfall spread_lack(const struct offer *offer, const struct shape *shape,
                             const struct demand *demand);
