#include "sched/spread.h"

#include <string.h>

struct ask {
    const struct shape *shape;
    const struct demand *demand;
};

struct choice {
    VEC_OF(struct offer *);
};

void offers_done(struct offers *offers)
{
    vec_free(offers);
}

static struct need need_on(const struct offer *offer, struct ask ask, struct portion portion)
{
    static struct gpu_ask any = {NULL, 1};
    static const struct shape all = {.basis = GPUS_PER_JOB, .gpus = {&any, 1}};
    struct need need = offer->all_gpus ? need_of(&all, ask.demand,
                                                 (struct portion){portion.tasks, offer->all_gpus})
                                       : need_of(ask.shape, ask.demand, portion);

    need.gres = &ask.shape->gres;
    need.cpus = MAX(need.cpus, offer->min_cpus);
    if (offer->min_cpus)
        need.threads_per_core = need.tasks_per_core = 0; /* they are in that number already */
    return need;
}

static struct need known_part(struct need need, unsigned unknown)
{
    if (unknown & 1U << RESOURCE_GPUS)
        need.gpu_factor = 0;
    if (unknown & 1U << RESOURCE_CPUS)
        need.cpus = 0;
    if (unknown & 1U << RESOURCE_MEMORY)
        need.mem_mib = need.mem_per_cpu_mib = 0;
    return need;
}

struct need spread_need(const struct offer *offer, const struct shape *shape,
                        const struct demand *demand)
{
    return need_on(offer, (struct ask){shape, demand}, offer->portion);
}

static int64_t most_tasks(const struct offer *offer, struct ask ask)
{
    int64_t on_sockets = ask.demand->ntasks_per_socket * offer->site.inventory->sockets;

    return MIN(on_sockets ?: TASKS_PER_NODE_MAX, ask.shape->tasks_per_node ?: TASKS_PER_NODE_MAX);
}

static struct shortfall check(const struct offer *offer, struct ask ask, struct portion portion)
{
    struct need need = need_on(offer, ask, portion), known = known_part(need, offer->unknown);
    struct shortfall lack = place_check(&offer->site, offer->pool, &known);
    int64_t cpus = place_cpus(&offer->site, &need), mem_mib = place_mem_mib(&offer->site, &need);

    if (!lack.resource && portion.tasks > most_tasks(offer, ask))
        lack = (struct shortfall){RESOURCE_TASKS, portion.tasks, most_tasks(offer, ask)};
    if (!lack.resource && offer->max_cpus && cpus > offer->max_cpus)
        lack = (struct shortfall){RESOURCE_CPUS, cpus, offer->max_cpus, .by_limit = true};
    if (!lack.resource && offer->max_mem_mib && mem_mib > offer->max_mem_mib)
        lack = (struct shortfall){RESOURCE_MEMORY, mem_mib, offer->max_mem_mib, .by_limit = true};
    lack.node = offer->node;
    return lack;
}

/* A node that has the GPUs and lacks something else is nearer than one that lacks the GPUs. */
static struct shortfall nearer(struct shortfall known, struct shortfall other)
{
    if (!known.node || known.by_limit != other.by_limit)
        return known.by_limit ? known : other;
    if (known.resource == other.resource)
        return other.available > known.available ? other : known;
    return known.resource == RESOURCE_GPUS ? other : known;
}

static bool is_required(const struct offer *offer, const struct shape *shape)
{
    return shape->listed <= shape->max_nodes && shape_lists(shape, offer->node);
}

static struct portion whole_portion(const struct shape *shape)
{
    return (struct portion){shape->tasks ?: shape->tasks_per_node, shape->job_gpus};
}

static struct shortfall on_one_node(struct offers *offers, struct ask ask)
{
    const struct shape *shape = ask.shape;
    struct portion whole = whole_portion(shape);
    struct shortfall nearest = {RESOURCE_NODES, 1};

    vec_each (offer, offers) {
        if (shape->listed && !shape_lists(shape, offer->node))
            continue;

        struct shortfall lack = check(offer, ask, whole);
        if (!lack.resource) {
            offer->portion = whole;
            return lack;
        }
        nearest = nearer(nearest, lack);
    }
    return nearest;
}

static struct portion least_portion(const struct offer *offer, struct ask ask)
{
    const struct shape *shape = ask.shape;
    int64_t tasks = shape->tasks ? 1 : shape->tasks_per_node;

    if (ask.demand->distribution == DISTRIBUTION_ARBITRARY)
        tasks = shape_lists(shape, offer->node);
    return (struct portion){shape->tasks_per_gpu ?: tasks, shape->job_gpus > 0};
}

static struct portion with_more(struct portion portion, struct portion unit, int64_t count)
{
    return (struct portion){portion.tasks + unit.tasks * count, portion.gpus + unit.gpus * count};
}

/* How many more units fit, up to `most`. */
static int64_t count_more(const struct offer *offer, struct ask ask, struct portion unit,
                          int64_t most)
{
    struct portion least = least_portion(offer, ask);
    int64_t known = 0;

    while (known < most) {
        int64_t middle = (known + most + 1) / 2;

        if (check(offer, ask, with_more(least, unit, middle)).resource)
            most = middle - 1;
        else
            known = middle;
    }
    return known;
}

/* A need is the larger of what its tasks and its GPUs call for, so each can be measured alone. */
static struct shortfall measure(struct offer *offer, struct ask ask)
{
    const struct shape *shape = ask.shape;
    struct portion least = least_portion(offer, ask), gpu = {shape->tasks_per_gpu, 1};
    struct shortfall lack = check(offer, ask, least);

    if (lack.resource)
        return lack;
    offer->room = with_more(least, gpu, count_more(offer, ask, gpu, shape->job_gpus - 1));
    if (!shape->tasks_per_gpu && ask.demand->distribution != DISTRIBUTION_ARBITRARY)
        offer->room.tasks += count_more(offer, ask, (struct portion){1},
                                        MIN(shape->tasks, most_tasks(offer, ask)) - 1);
    return lack;
}

static bool wants_many(struct ask ask)
{
    return ask.demand->spread || (ask.demand->max_nodes > ask.demand->nodes && !ask.demand->pack);
}

static bool is_enough(struct headway headway, struct ask ask)
{
    const struct shape *shape = ask.shape;

    return headway.nodes >= (wants_many(ask) ? shape->max_nodes : shape->min_nodes) &&
           headway.room.tasks >= shape->tasks && headway.room.gpus >= shape->job_gpus;
}

/* Cuts the candidates down to the first few that suffice. The first `required` stay. */
static struct shortfall cut(struct choice *choice, size_t required, struct ask ask)
{
    const struct shape *shape = ask.shape;
    int64_t count = 0;
    struct portion room = {0};

    vec_each (offer, choice) {
        bool enough = is_enough((struct headway){count, room}, ask);

        if (count == shape->max_nodes || (enough && (size_t)count >= required))
            break;
        room = with_more(room, (*offer)->room, 1);
        count++;
    }
    if (count < shape->min_nodes)
        return (struct shortfall){RESOURCE_NODES, shape->min_nodes, count};
    if (room.gpus < shape->job_gpus)
        return (struct shortfall){RESOURCE_GPUS, shape->job_gpus, room.gpus,
                                  shape->gpus.items->type};
    if (room.tasks < shape->tasks)
        return (struct shortfall){RESOURCE_TASKS, shape->tasks, room.tasks};
    choice->count = (size_t)count;
    return (struct shortfall){RESOURCE_NONE};
}

static int compare_room(const void *a, const void *b)
{
    const struct offer *first = *(struct offer *const *)a, *second = *(struct offer *const *)b;

    return (int)(second->room.gpus - first->room.gpus ?: second->room.tasks - first->room.tasks
                                                      ?: first - second);
}

/* Cuts the candidates down to any that suffice. */
static struct shortfall cut_freely(struct choice *choice, size_t required, struct ask ask)
{
    if (!cut(choice, required, ask).resource)
        return (struct shortfall){RESOURCE_NONE};
    qsort(choice->items + required, choice->count - required, sizeof(struct offer *), compare_room);
    return cut(choice, required, ask);
}

static int compare_places(const void *a, const void *b)
{
    return (int)((*(struct offer *const *)a)->place - (*(struct offer *const *)b)->place);
}

/* Likewise, to neighbours. What is lacking is told of the longest row. */
static struct shortfall cut_to_row(struct choice *choice, size_t required, struct ask ask)
{
    struct shortfall nearest = {RESOURCE_NODES, ask.shape->min_nodes};
    size_t longest = 0;

    vec_sort(choice, compare_places);
    for (size_t first = 0; first < choice->count; first++) {
        struct choice row = {choice->items + first};
        size_t missing = required, kept = 0;

        while (first + row.count < choice->count &&
               row.items[row.count]->place == row.items[0]->place + row.count) {
            if (is_required(row.items[row.count++], ask.shape)) {
                missing--;
                kept = row.count;
            }
        }
        if (missing || (int64_t)kept > ask.shape->max_nodes)
            continue;

        struct shortfall lack = cut(&row, kept, ask);
        if (!lack.resource) {
            memmove(choice->items, row.items, row.count * sizeof(struct offer *));
            choice->count = row.count;
            return lack;
        }
        nearest = row.count > longest ? lack : nearest;
        longest = MAX(longest, row.count);
    }
    return nearest;
}

/* Gives the offer one more of what is left, as far as it has room. False if it has none. */
static bool deal_one(struct offer *offer, struct portion *left, struct ask ask)
{
    struct portion more = {
        .tasks = left->tasks > 0 && offer->room.tasks > offer->portion.tasks,
        .gpus = left->gpus > 0 && offer->room.gpus > offer->portion.gpus,
    };

    if (ask.shape->tasks_per_gpu)
        more.tasks = more.gpus * ask.shape->tasks_per_gpu;
    offer->portion = with_more(offer->portion, more, 1);
    *left = with_more(*left, more, -1);
    return more.tasks || more.gpus;
}

static void deal(struct choice *choice, struct ask ask)
{
    struct portion left = {ask.shape->tasks, ask.shape->job_gpus};

    vec_each (offer, choice) {
        (*offer)->portion = least_portion(*offer, ask);
        left = with_more(left, (*offer)->portion, -1);
    }
    while (left.tasks > 0 || left.gpus > 0)
        vec_each (offer, choice)
            while (deal_one(*offer, &left, ask) && ask.demand->pack)
                continue;
}

static struct shortfall on_several(struct offers *offers, struct ask ask, struct choice *choice)
{
    struct shortfall nearest = {RESOURCE_NODES, ask.shape->min_nodes};
    size_t required = 0;

    vec_each (offer, offers) {
        struct shortfall lack = measure(offer, ask);

        if (lack.resource && is_required(offer, ask.shape))
            return lack;
        if (lack.resource)
            nearest = nearer(nearest, lack);
        else
            *vec_insert(choice, is_required(offer, ask.shape) ? required++ : choice->count) = offer;
    }
    if (!choice->count)
        return nearest;
    if (ask.shape->listed <= ask.shape->max_nodes && (int64_t)required < ask.shape->listed)
        return (struct shortfall){RESOURCE_NODES, ask.shape->listed, (int64_t)required};

    struct shortfall lack = ask.demand->contiguous ? cut_to_row(choice, required, ask)
                                                   : cut_freely(choice, required, ask);
    if (!lack.resource)
        deal(choice, ask);
    return lack;
}

struct shortfall spread_over(struct offers *offers, const struct shape *shape,
                             const struct demand *demand)
{
    struct ask ask = {shape, demand};
    bool only_one = shape->max_nodes == 1 || offers->count == 1;
    struct shortfall lack;

    if (shape->min_nodes == 1 && (only_one || !wants_many(ask))) {
        lack = on_one_node(offers, ask);
        if (!lack.resource || only_one)
            return lack;
    }

    struct choice choice = {0};
    lack = on_several(offers, ask, &choice);
    vec_free(&choice);
    return lack;
}

bool spread_is_settled(struct headway *headway, struct offer *offer, const struct shape *shape,
                       const struct demand *demand)
{
    struct ask ask = {shape, demand};

    if (shape->min_nodes == 1 && (shape->max_nodes == 1 || !wants_many(ask)))
        return (!shape->listed || shape_lists(shape, offer->node)) &&
               !check(offer, ask, whole_portion(shape)).resource;
    if (shape->listed || demand->contiguous || headway->nodes == shape->max_nodes ||
        measure(offer, ask).resource)
        return false;
    *headway = (struct headway){headway->nodes + 1, with_more(headway->room, offer->room, 1)};
    return is_enough(*headway, ask);
}

struct vacancy spread_least(const struct shape *shape, const struct demand *demand)
{
    struct portion one_task = {1, shape->job_gpus > 0};
    struct need need =
        need_of(shape, demand,
                shape->max_nodes == 1 || (!shape->tasks && !shape->job_gpus) ? whole_portion(shape)
                                                                             : one_task);

    return vacancy_for_need(&need);
}

struct portion spread_even_portion(const struct shape *shape)
{
    int64_t nodes = shape->min_nodes;

    return (struct portion){(shape->tasks + nodes - 1) / nodes ?: shape->tasks_per_node,
                            (shape->job_gpus + nodes - 1) / nodes};
}

struct shortfall spread_lack(const struct offer *offer, const struct shape *shape,
                             const struct demand *demand)
{
    return check(offer, (struct ask){shape, demand}, spread_even_portion(shape));
}
