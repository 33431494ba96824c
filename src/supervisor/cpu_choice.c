#include "supervisor/cpu_choice.h"

#include <errno.h>

/* CPUs being dealt out to tasks. */
struct deck {
    const struct cpu_request *request;
    struct ints order;   /* the places that tasks may use, in the order that they are taken */
    struct bitmap taken; /* when all are, they are dealt out again */
    int socket;          /* the one that was last taken from, or -1 */
    bool whole_cores;    /* no two tasks share a core */
};

static const struct cpu *cpu_at(const struct cpu_request *request, int64_t place)
{
    return &request->cpus.items[place];
}

/* What tells the CPU's core, socket or domain from the others. */
static int unit_of(const struct cpu_request *request, int place, enum bind_kind kind)
{
    const struct cpu *cpu = cpu_at(request, place);

    switch (kind) {
    case BIND_CORES:
        return cpu->core;
    case BIND_SOCKETS:
        return cpu->socket;
    case BIND_DOMAINS:
        return cpu->domain;
    default:
        return place;
    }
}

static struct bitmap units_of(const struct cpu_request *request, const struct bitmap *places,
                              enum bind_kind kind)
{
    struct bitmap units = {0};

    bitmap_each (place, places)
        bitmap_set(&units, unit_of(request, place, kind));
    return units;
}

static int count_units(const struct cpu_request *request, const struct bitmap *places,
                       enum bind_kind kind)
{
    AUTO(bitmap) units = units_of(request, places, kind);

    return bitmap_count(&units);
}

/* Its place among the step's CPUs of the same core. */
static int thread_of(const struct cpu_request *request, int place)
{
    int first = place;

    while (first > 0 && cpu_at(request, first - 1)->core == cpu_at(request, place)->core)
        first--;
    return place - first;
}

static struct bitmap usable_places(const struct cpu_request *request)
{
    struct bitmap usable = {0};

    for (int place = 0; place < (int)request->cpus.count; place++)
        if (!request->threads_per_core || thread_of(request, place) < request->threads_per_core)
            bitmap_set(&usable, place);
    return usable;
}

/* The usable places that are in any of these units. */
static struct bitmap places_in(const struct cpu_request *request, const struct bitmap *units,
                               enum bind_kind kind)
{
    AUTO(bitmap) usable = usable_places(request);
    struct bitmap places = {0};

    bitmap_each (place, &usable)
        if (bitmap_has(units, unit_of(request, place, kind)))
            bitmap_set(&places, place);
    return places;
}

enum bind_kind cpu_choice_kind(const struct cpu_request *request)
{
    if (request->binding->kind || !request->automatic)
        return request->binding->kind ?: BIND_NONE;
    if (request->threads_per_core)
        return BIND_THREADS;

    AUTO(bitmap) usable = usable_places(request);
    for (enum bind_kind kind = BIND_SOCKETS; kind >= BIND_THREADS; kind--)
        if (count_units(request, &usable, kind) == request->tasks * request->cpus_per_task)
            return kind;
    return BIND_NONE;
}

static struct deck deck_new(const struct cpu_request *request, enum bind_kind kind)
{
    AUTO(bitmap) usable = usable_places(request);
    struct deck deck = {request, .socket = -1};
    size_t count = (size_t)bitmap_count(&usable);
    int64_t cores = count_units(request, &usable, BIND_CORES);
    int64_t threads = MAX((int64_t)count / MAX(cores, 1), 1);
    int64_t cores_per_task = (request->cpus_per_task + threads - 1) / threads;
    bool interleaved = request->cores == SPREAD_FCYCLIC;

    for (int thread = 0; deck.order.count < count; thread++)
        bitmap_each (place, &usable)
            if (!interleaved || thread_of(request, place) == thread)
                *vec_push(&deck.order) = place;
    deck.whole_cores = !interleaved && request->tasks * cores_per_task <= cores &&
                       (kind != BIND_THREADS || request->cores == SPREAD_CYCLIC);
    return deck;
}

static void deck_done(struct deck *deck)
{
    ints_done(&deck->order);
    bitmap_done(&deck->taken);
}

static int64_t free_on(const struct deck *deck, int socket)
{
    int64_t count = 0;

    vec_each (place, &deck->order)
        count += !bitmap_has(&deck->taken, (int)*place) &&
                 cpu_at(deck->request, *place)->socket == socket;
    return count;
}

/* Moves round to the next socket that has so many CPUs free. */
static bool turn(struct deck *deck, int64_t wanted)
{
    const struct cpu_request *request = deck->request;
    int sockets = cpu_at(request, (int64_t)request->cpus.count - 1)->socket + 1;

    for (int ahead = 1; ahead <= sockets; ahead++) {
        int socket = (deck->socket + ahead) % sockets;

        if (free_on(deck, socket) >= wanted) {
            deck->socket = socket;
            return true;
        }
    }
    return false;
}

static void take_one(struct deck *deck, struct bitmap *own)
{
    bool stays = deck->request->sockets != SPREAD_FCYCLIC && free_on(deck, deck->socket);

    while (!stays && !turn(deck, 1))
        bitmap_done(&deck->taken);
    vec_each (place, &deck->order) {
        if (!bitmap_has(&deck->taken, (int)*place) &&
            cpu_at(deck->request, *place)->socket == deck->socket) {
            bitmap_set(&deck->taken, (int)*place);
            bitmap_set(own, (int)*place);
            return;
        }
    }
}

static struct bitmap widen(const struct cpu_request *request, const struct bitmap *places,
                           enum bind_kind kind)
{
    AUTO(bitmap) units = units_of(request, places, kind);

    return places_in(request, &units, kind);
}

static struct bitmap deal(struct deck *deck, enum bind_kind kind)
{
    const struct cpu_request *request = deck->request;
    int64_t wanted = MIN(request->cpus_per_task, (int64_t)deck->order.count);
    AUTO(bitmap) own = {0};

    if ((request->sockets ?: SPREAD_CYCLIC) == SPREAD_CYCLIC && !turn(deck, wanted))
        turn(deck, 1);
    while (bitmap_count(&own) < wanted)
        take_one(deck, &own);
    if (deck->whole_cores) {
        AUTO(bitmap) cores = widen(request, &own, BIND_CORES);

        bitmap_add_all(&deck->taken, &cores);
    }
    return widen(request, &own, kind);
}

static struct bitmap by_rank(const struct cpu_request *request, int64_t task)
{
    enum bind_kind kind = request->binding->of_domains ? BIND_DOMAINS : BIND_THREADS;
    AUTO(bitmap) usable = usable_places(request), units = units_of(request, &usable, kind);
    AUTO(bitmap) own = {0};
    int64_t skip = task % bitmap_count(&units);

    bitmap_each (unit, &units)
        if (skip-- == 0)
            bitmap_set(&own, unit);
    return places_in(request, &own, kind);
}

static struct bitmap by_list(const struct cpu_request *request, int64_t task)
{
    const struct bitmap *entry = binding_entry(request->binding, task);
    struct bitmap places = {0};

    if (request->binding->of_domains)
        return places_in(request, entry, BIND_DOMAINS);
    for (int place = 0; place < (int)request->cpus.count; place++)
        if (bitmap_has(entry, cpu_at(request, place)->number))
            bitmap_set(&places, place);
    return places;
}

static struct bitmap places_of_task(struct deck *deck, enum bind_kind kind, int64_t task)
{
    switch (kind) {
    case BIND_NONE:
        return usable_places(deck->request);
    case BIND_RANK:
        return by_rank(deck->request, task);
    case BIND_MAP:
    case BIND_MASK:
        return by_list(deck->request, task);
    default:
        return deal(deck, kind);
    }
}

struct bitmap cpu_choice_numbers(const struct cpu_request *request, const struct bitmap *places)
{
    struct bitmap numbers = {0};

    bitmap_each (place, places)
        bitmap_set(&numbers, cpu_at(request, place)->number);
    return numbers;
}

static int refuse(const struct cpu_request *request, struct error *err)
{
    AUTO(bitmap) usable = usable_places(request), numbers = cpu_choice_numbers(request, &usable);
    AUTO_FREE char *mask = binding_format_mask(&numbers), *list = bitmap_format(&numbers);

    return error_set(err, EINVAL,
                     "CPU binding outside of job step allocation, allocated CPUs are: %s.\n"
                     "Name only those (%s), ask for the node with --exclusive, or use "
                     "--cpu-bind=cores.",
                     mask, list);
}

int cpu_choose(const struct cpu_request *request, struct bitmaps *out, struct error *err)
{
    enum bind_kind kind = cpu_choice_kind(request);
    AUTO(deck) deck = deck_new(request, kind);
    AUTO(bitmaps) sets = {0};

    for (int64_t task = 0; task < request->tasks; task++) {
        *vec_push(&sets) = places_of_task(&deck, kind, task);
        if (!bitmap_count(&sets.items[task]))
            return refuse(request, err);
    }
    *out = TAKE(sets);
    return 0;
}
