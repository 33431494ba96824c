/* What users and admins do, and what goes wrong. docs/scheduling.md describes the calm workload. */
#include <inttypes.h>
#include <math.h>

#include "base/str.h"
#include "world.h"

enum {
    MEAN_GAP_MS = 9 * MINUTE_MS,
    BACKLOG_MAX = 60, /* of a stormy run */
};

static bool one_in(struct world *world, int64_t count)
{
    return chance_below(world, count) == 0;
}

static void add_limit(struct limits *limits, enum limit_kind kind, const char *tres, int64_t value)
{
    *vec_push(limits) = (struct limit){kind, str_copy(tres), value};
}

void workload_set_limits(struct world *world)
{
    AUTO(book) book = core_book(world->core, ROOT);
    AUTO(error) err = {0};
    struct qos *urgent = vec_push(&book.qos);

    *urgent = (struct qos){str_copy("urgent"), .usage_percent = 200};
    strv_add(&urgent->preempts, NORMAL_QOS);
    book.qos.items[0].grace_s = 30;
    add_limit(&book.qos.items[0].limits, LIMIT_MAX_TRES_PER_USER, "gres/gpu", GPUS_PER_USER);
    strv_add(&book.associations.items[0].qos, "urgent");
    add_limit(&book.associations.items[0].limits, LIMIT_MAX_JOBS, NULL, JOBS_PER_USER);

    struct association *lab = vec_push(&book.associations);
    *lab = (struct association){str_copy("lab"), .parent = str_copy(ROOT_ACCOUNT), .shares = 3};
    add_limit(&lab->limits, LIMIT_GRP_TRES, "gres/gpu:a100", LAB_A100S);
    for (int64_t uid = FIRST_UID; uid < FIRST_UID + USERS / 2; uid++) {
        *vec_push(&book.users) = (struct user){str_format("u%" PRId64, uid), uid, str_copy("lab")};
        *vec_push(&book.associations) =
            (struct association){str_copy("lab"), str_format("u%" PRId64, uid), uid, .shares = 1};
    }
    if (core_put_book(world->core, ROOT, &book, world->now_ms, &err) < 0)
        world_fail(world, "%s", err.text);
}

static int64_t recent_job(struct world *world)
{
    return world->live.count ? world->live.items[chance_below(world, (int64_t)world->live.count)]
                             : 0;
}

static void add_oddities(struct world *world, struct submission *submission, int64_t gpus)
{
    static const char *const kinds[] = {"after", "afterany", "afterok", "afternotok", "aftercorr"};
    struct job_spec *spec = &submission->spec;
    int64_t other = recent_job(world);

    if (other && one_in(world, 8))
        spec->dependency = str_format("%s:%" PRId64, kinds[chance_below(world, 5)], other);
    else if (one_in(world, 30))
        spec->dependency = str_copy("singleton");
    spec->kill_if_unmet = true;
    if (gpus < GPUS && one_in(world, 8)) {
        spans_parse(&submission->array, one_in(world, 2) ? "0-5" : "1-9:4");
        spec->array_limit = chance_below(world, 3);
    }
    if (gpus && gpus <= 4 && one_in(world, 6))
        str_move(&spec->demand.gpus_per_node,
                 str_format("%s:%" PRId64, one_in(world, 2) ? "a100" : "t4", gpus));
    if (gpus <= 4 && one_in(world, 15))
        spec->qos = str_copy("urgent");
    if (one_in(world, 20))
        spec->begin_ms = world->now_ms + chance_below(world, 60 * MINUTE_MS);
    if (one_in(world, 20))
        spec->time_min = spec->time_limit_min / 4;
    if (one_in(world, 30))
        spec->deadline_ms = world->now_ms + 2 * spec->time_limit_min * MINUTE_MS;
    else if (one_in(world, 30))
        spec->time_limit_min = spec->time_min = 0;
    spec->nice = one_in(world, 10) ? 50000 : 0;
    spec->no_requeue = one_in(world, 10);
    submission->hold = one_in(world, 40);
}

void workload_submit(struct world *world)
{
    static const int64_t sizes[] = {0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 4, 4, 4, 8, 8, 16};
    static const int64_t limits_min[] = {10, 10, 30, 30, 60, 60, 120, 240, 480, 720};
    int64_t gpus = sizes[chance_below(world, COUNT_OF(sizes))], nodes = MAX(gpus / GPUS, 1), id;
    int64_t limit_min = limits_min[chance_below(world, COUNT_OF(limits_min))];
    struct caller caller = {FIRST_UID + chance_below(world, USERS)};
    struct fact fact = {limit_min * MINUTE_MS * (20 + chance_below(world, 81)) / 100};
    struct demand demand = {.nodes = nodes,
                            .cpus_per_task = 3 * MAX(gpus / nodes, 1),
                            .mem_mib = MAX(gpus / nodes, 1) * (24 << 10)};
    AUTO(submission)
    submission = submission_copy(&(struct submission){
        {.name = "job", .work_dir = "/", .demand = demand, .time_limit_min = limit_min},
        {"#!/bin/sh\n"}});

    submission.spec.demand.gpus_per_node = gpus ? str_format("%" PRId64, gpus / nodes) : NULL;
    str_move(&submission.spec.name, str_format("job%" PRId64, chance_below(world, 10)));
    if (world->is_stormy) {
        if (world->live.count > BACKLOG_MAX)
            return;
        add_oddities(world, &submission, gpus);
        fact.fails = one_in(world, 10);
        fact.is_held = submission.hold;
    }

    AUTO(error) err = {0};
    if (core_submit(world->core, caller, &submission, world->now_ms, &id, &err) == 0)
        *world_fact(world, id) = fact;
    else if (!world->is_stormy || !(submission.spec.dependency || submission.spec.deadline_ms))
        world_fail(world, "a job was refused: %s", err.text);
}

int64_t workload_gap_ms(struct world *world)
{
    return (int64_t)(-MEAN_GAP_MS * log((double)(chance_below(world, 1 << 20) + 1) / (1 << 20)));
}

static void update_node(struct world *world, struct host *host, enum node_change change)
{
    struct node_update update = {{&host->node.name, 1}, .change = change, .reason = "simulated"};

    host->is_closed = change != NODE_RESUME;
    core_update_nodes(world->core, ROOT, &update, world->now_ms, NULL);
}

static int64_t family_of(const struct world *world, int64_t id)
{
    return id ? core_job(world->core, id, NULL)->array.id ?: id : 0;
}

static void trouble_a_job(struct world *world)
{
    AUTO(job_ref) ref = {recent_job(world)};
    int64_t kind = chance_below(world, 5);

    if (one_in(world, 3))
        spans_parse(&ref.tasks, "1,4-5");
    if (kind == 3)
        world_fact(world, family_of(world, ref.id))->is_held = false;
    if (kind == 0)
        core_signal(world->core, ROOT, &(struct signal_request){ref}, world->now_ms, NULL);
    else if (kind == 1)
        core_update_job(world->core, ROOT,
                        &(struct job_update){
                            ref, {(char *[]){"nice"}, 1}, {.nice = -chance_below(world, 99999)}},
                        world->now_ms, NULL);
    else
        core_order_job(world->core, ROOT,
                       &(struct job_order){
                           ref, (enum job_action[]){JOB_HOLD, JOB_RELEASE, JOB_REQUEUE}[kind - 2]},
                       world->now_ms, NULL);
    /* Requeueing an array brings back its tasks that had ended. */
    for (int64_t id = ref.id; id && id < (int64_t)world->facts.count; id++) {
        const struct job *job = core_job(world->core, id, NULL);

        if (job && !state_is_final(job->state) && !ints_contain(&world->live, id))
            *vec_push(&world->live) = id;
    }
}

static void reserve(struct world *world, struct host *host)
{
    int64_t start_ms = world->now_ms + chance_below(world, 600 * MINUTE_MS);
    struct reservation_request request = {
        .reservation = node_reservation_copy(&(struct node_reservation){
            NULL, start_ms, start_ms + 60 * MINUTE_MS, .nodes = {&host->node.name, 1},
            .uids = {(int64_t[]){0}, 1}, .maintenance = true})};

    core_change_reservation(world->core, ROOT, &request, world->now_ms, NULL);
    reservation_request_done(&request);
}

static void set_gpu(struct world *world, struct host *host, struct gpu *gpu, bool failed)
{
    gpu->failed = failed;
    str_set(&gpu->problem, failed ? "it fell off the bus" : NULL);
    if (!host->back_ms)
        host_say_hello(world, host);
}

static void mend(struct world *world, struct host *host)
{
    vec_each (gpu, &host->node.inventory.gpus)
        if (gpu->failed)
            set_gpu(world, host, gpu, false);
    update_node(world, host, NODE_RESUME);
}

void workload_trouble(struct world *world)
{
    struct host *host = &world->hosts[chance_below(world, NODES)];
    int64_t kind = chance_below(world, 100);

    if (kind < 45) {
        trouble_a_job(world);
    } else if (kind < 57) { /* for less than SlurmdTimeout, or for more */
        core_node_silent(world->core, host->node.name, world->now_ms);
        host->back_ms = world->now_ms + 1 + chance_below(world, 10 * MINUTE_MS);
        if (one_in(world, 3))
            host_reboot(host);
    } else if (kind < 61) {
        set_gpu(world, host, &host->node.inventory.gpus.items[chance_below(world, GPUS)], true);
    } else if (kind < 65) {
        update_node(world, host, one_in(world, 2) ? NODE_DRAIN : NODE_DOWN);
    } else if (kind < 68) {
        reserve(world, host);
    } else if (kind < 72) {
        world_restart_controller(world);
    } else {
        mend(world, host);
    }
}

void workload_calm(struct world *world)
{
    for (struct host *host = world->hosts; host < world->hosts + NODES; host++)
        mend(world, host);
    vec_each (fact, &world->facts)
        fact->is_held = false;
    vec_each (id, &world->live)
        core_order_job(world->core, ROOT, &(struct job_order){{*id}, JOB_RELEASE}, world->now_ms,
                       NULL);
}
