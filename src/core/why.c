/* Why a job waits. Each sentence comes from the code that made the decision, asked again. */
#include <errno.h>
#include <inttypes.h>

#include "base/str.h"
#include "core/accounts.h"
#include "core/scheduler.h"
#include "model/hostlist.h"
#include "sched/explain.h"

enum {
    JOBS_NAMED = 5,
    GROUPS_SHOWN = 20,
};

static void explain_started(const struct live_job *live, struct strv *causes)
{
    const struct job *job = &live->job;
    AUTO_FREE char *nodes = grants_nodelist(&job->grants);

    if (state_is_final(job->state))
        strv_addf(causes, "It has ended: %s.", state_names[job->state]);
    else if (job->state == STATE_COMPLETING)
        strv_addf(causes, "It is over, and waits for its last processes or its Epilog on %s.",
                  nodes);
    else if (job->state == STATE_SUSPENDED)
        strv_addf(causes, "An admin has suspended it on %s.", nodes);
    else
        strv_addf(causes, "%s is running on %s.",
                  job->reason == REASON_PROLOG ? "Its Prolog" : "It", nodes);
    if (live->hindrance.text)
        strv_addf(causes, "Step %s.", live->hindrance.text);
    if (job->preempt_ms && job_is_unsettled(job))
        strv_add(causes, "It is being preempted, and has until the end of its grace time.");
    if (job->failure)
        strv_addf(causes, "The cause: %s.", job->failure);
}

static void explain_unready(const struct job *job, int64_t now_ms, struct strv *causes)
{
    AUTO_FREE char *unmet = dependencies_format(&job->dependencies);
    AUTO_FREE char *id = job_format_id(job);
    AUTO_FREE char *wait = explain_duration(job->spec.begin_ms - now_ms);

    if (job->failure)
        strv_addf(causes, "%s: %s.", job->attempt ? "It was requeued" : "It was set aside",
                  job->failure);
    if (job_is_held(job))
        strv_addf(causes, "It is held, until %s runs `scontrol release %s`.",
                  job->reason == REASON_HELD_BY_ADMIN ? "an admin" : "its owner", id);
    if (job->reason == REASON_DEPENDENCY_NEVER)
        strv_addf(causes,
                  "Its dependency can never be met: %s. Cancel it, or drop that with `scontrol "
                  "update job %s Dependency=`.",
                  unmet, id);
    else if (unmet)
        strv_addf(causes, "It waits for its dependency: %s.", unmet);
    if (job->spec.begin_ms > now_ms)
        strv_addf(causes, "It may not begin for another %s%s.", wait,
                  job->short_runs ? ", as it keeps being requeued at once" : "");
}

static void explain_partition(const struct live_job *job, const struct partition *partition,
                              struct strv *causes)
{
    enum reason obstacle = admit_obstacle(partition, &job->job.spec, &job->shape);
    int64_t asked_min = job->job.spec.time_min ?: job->job.spec.time_limit_min;
    AUTO_FREE char *allowed = explain_duration(partition->max_time_min * 60 * 1000);
    AUTO_FREE char *asked =
        asked_min ? explain_duration(asked_min * 60 * 1000) : str_copy("no limit");
    bool too_few = job->shape.max_nodes < partition->min_nodes;

    if (obstacle == REASON_PARTITION_TIME_LIMIT)
        strv_addf(causes, "The partition %s allows %s, and the job asks for %s.", partition->name,
                  allowed, asked);
    else if (obstacle == REASON_PARTITION_NODE_LIMIT)
        strv_addf(causes, "The partition %s has %s=%" PRId64 ", and the job asks for %" PRId64 ".",
                  partition->name, too_few ? "MinNodes" : "MaxNodes",
                  too_few ? partition->min_nodes : partition->max_nodes,
                  too_few ? job->shape.max_nodes : job->shape.min_nodes);
    else if (obstacle)
        strv_addf(causes, "The partition %s has State=%s.", partition->name,
                  partition_state_names[partition->state]);
}

static void explain_obstacle(const struct core *core, const struct live_job *job,
                             enum reason obstacle, struct strv *causes)
{
    const struct job_spec *spec = &job->job.spec;
    AUTO(error) err = {0};

    vec_each (partition, &job->partitions) {
        explain_partition(job, (*partition)->config, causes);
        if (admit_labels(&core->book, (*partition)->config, spec, NULL) < 0)
            strv_addf(causes, "The partition %s is not for its account or QOS now.",
                      (*partition)->config->name);
    }
    if (obstacle == REASON_PARTITION_GONE)
        strv_addf(causes, "The configuration has no partition %s now.", spec->partition);
    if (obstacle == REASON_RESERVATION || obstacle == REASON_RESERVATION_GONE)
        strv_addf(causes, "Its reservation, %s, %s.", spec->reservation,
                  obstacle == REASON_RESERVATION ? "has not begun"
                                                 : "is gone, or is not for its user now");
    if (obstacle == REASON_ARRAY_LIMIT)
        strv_addf(causes,
                  "Its array may run %" PRId64 " task%s at a time, and is running %" PRId64 ".",
                  job->array->leader->job.spec.array_limit,
                  str_plural(job->array->leader->job.spec.array_limit), job->array->active);
    if (book_check_job(core, job->job.uid, spec, &obstacle, &err) < 0)
        strv_addf(causes, "Its account or QOS will not do now: %s.", strchr(err.text, '\n') + 1);
}

/* Returns whether a limit would keep it waiting even if the nodes were idle. */
static bool explain_limit(struct core *core, struct caller caller, const struct live_job *job,
                          const struct bid *bid, struct strv *causes)
{
    struct overrun overrun = placement_overrun(core, job, bid);
    bool is_firm = overrun.limit;
    AUTO(placement) now = {0};

    if (!is_firm && !placement_find(core, &job->job, bid, OUTLOOK_NOW, bid->from_ms, &now))
        overrun = now.overrun;
    if (!overrun.limit)
        return false;

    bool may_see = caller.uid == job->job.uid || (core_may_see(core, caller, PRIVATE_ACCOUNTS) &&
                                                  core_may_see(core, caller, PRIVATE_USAGE));
    AUTO_FREE char *why = may_see ? overrun_describe(&overrun) : str_copy("which one is private");
    strv_addf(causes, "%s would pass a limit: %s.", is_firm ? "It" : "With what is free now it",
              why);
    return is_firm;
}

static bool share_a_partition(const struct live_job *a, const struct live_job *b)
{
    vec_each (first, &a->partitions)
        vec_each (second, &b->partitions)
            if (*first == *second)
                return true;
    return false;
}

/* Reads the jobs that wait in line for any of the job's partitions. */
static struct queue_reader rivals_of(const struct core *core, const struct live_job *job)
{
    struct queue_reader reader = {core};
    const struct strand *strand;

    LIST_FOREACH (strand, &core->queue.strands, link)
        if (strand->class->waits_in_line &&
            share_a_partition(job, roster_wake(core, TAILQ_FIRST(&strand->slots))))
            queue_reader_add(&reader, strand);
    return reader;
}

static bool is_private(const struct core *core, enum private_data what)
{
    return bitmap_has(&core->config.settings.policy.private_data, what);
}

static void explain_jobs_ahead(const struct core *core, const struct live_job *job,
                               struct strv *causes)
{
    AUTO(queue_reader) rivals = rivals_of(core, job);
    AUTO(strv) ids = {0};
    int64_t count = 0;

    for (struct slot *other; (other = queue_reader_next(&rivals)) && other != job->slot;) {
        count += other->awake ? MAX(spans_count(&other->awake->job.array.waiting), 1) : 1;
        if (ids.count <= JOBS_NAMED)
            *vec_push(&ids) = ids.count < JOBS_NAMED ? job_format_id(&roster_wake(core, other)->job)
                                                     : str_copy("...");
    }

    AUTO_FREE char *list = strv_join(&ids, ", ");
    bool is_hidden = is_private(core, PRIVATE_JOBS);
    if (count)
        strv_addf(causes, "%" PRId64 " job%s ahead of it%s%s.", count, count == 1 ? " is" : "s are",
                  is_hidden ? "" : ": ", is_hidden ? "" : list);
    else
        strv_add(causes, "It is next in line.");
}

static char *describe_closed(const struct bid *bid, const struct live_node *node)
{
    const struct node_reservation *reservation = reservations_in_the_way(bid, node);

    if (!shape_admits(&bid->shape, node->node.name))
        return str_copy("left out by --nodelist or --exclude");
    if (!node_suits(node, &bid->spec->demand))
        return str_copy("not of the features, shape or temporary disk asked for");
    if (!node_takes_jobs(bid->core, node))
        return str_format("out of service: %s",
                          node_down_reason(node) ?: "taking on a new configuration");
    if (reservation)
        return str_format("reserved for %s (%s) before the job would end",
                          reservation->maintenance ? "maintenance" : "others",
                          is_private(bid->core, PRIVATE_RESERVATIONS) ? "private"
                                                                      : reservation->name);
    return reservations_allow(bid, node) ? NULL : str_copy("not in its reservation");
}

static int compare_owners(const void *a, const void *b)
{
    return COMPARE((uintptr_t)((const struct offer *)a)->owner,
                   (uintptr_t)((const struct offer *)b)->owner);
}

static char *describe_node(const struct bid *bid, const struct live_node *node,
                           const struct offer *now)
{
    char *closed = describe_closed(bid, node);

    if (closed || !now)
        return closed ?: str_copy("kept to another user's jobs by --exclusive=user");

    struct offer offer = *now;
    offer.pool = &node->usable;
    struct shortfall at_best = spread_lack(&offer, &bid->shape, &bid->spec->demand);
    if (at_best.resource && !at_best.by_limit)
        return explain_lack(&at_best, "in working order");
    offer.pool = plan_claims(bid->core, node) ? &node->spare : now->pool;

    struct shortfall lack = spread_lack(&offer, &bid->shape, &bid->spec->demand);
    if (lack.resource)
        return explain_lack(&lack, lack.by_limit ? "left to this partition" : "free");
    return str_copy(spread_lack(now, &bid->shape, &bid->spec->demand).resource
                        ? "room now, but a job ahead needs it before this one would end"
                        : "room for its part");
}

struct group {
    char *state;
    struct strv nodes;
};

static void explain_nodes(const struct bid *bid, struct strv *causes)
{
    VEC(struct group) groups = {0};
    AUTO(offers) offers = {0};

    bid_try(bid, OUTLOOK_NOW, &offers);
    vec_sort(&offers, compare_owners);
    vec_each (node, &bid->partition->nodes) {
        struct offer key = {.owner = *node};
        AUTO_FREE char *state = describe_node(bid, *node, vec_find(&offers, &key, compare_owners));
        struct group *group = NULL;

        vec_each (known, &groups)
            group = str_equal(known->state, state) ? known : group;
        if (!group && groups.count < GROUPS_SHOWN)
            (group = vec_push(&groups))->state = TAKE(state);
        if (group)
            strv_add(&group->nodes, (*node)->node.name);
    }
    if (bid->shape.min_nodes > 1)
        strv_addf(causes, "It needs %" PRId64 " nodes at once.", bid->shape.min_nodes);
    if (!groups.count)
        strv_addf(causes, "The partition %s has no node.", bid->partition->config->name);
    vec_each (group, &groups) {
        hostlist_sort(&group->nodes);

        AUTO_FREE char *names = hostlist_compress(&group->nodes);
        strv_addf(causes, "%s: %s.", names, group->state);
        strv_done(&group->nodes);
        free(group->state);
    }
    vec_free(&groups);
}

static void qualify_forecast(const struct forecast *forecast, bool is_planned, struct strv *causes)
{
    if (forecast->start_ms && !is_planned)
        strv_add(
            causes,
            "It may start later than forecast: there are too many jobs ahead to plan for all.");
    if (forecast->nodes && !forecast->start_ms)
        strv_add(causes,
                 "When it will start cannot be said: jobs that it waits for have no time limit, "
                 "or its turn is over half a year away.");
}

static void explain_deadline(const struct job_spec *spec, int64_t now_ms,
                             struct explanation *explanation)
{
    int64_t start_ms = explanation->forecast.start_ms, last_ms = admit_last_start_ms(spec);

    if (!last_ms || (start_ms && start_ms <= last_ms))
        return;

    AUTO_FREE char *wait = explain_duration(MAX(last_ms - now_ms, 0));
    strv_addf(&explanation->causes,
              "Unless it can start within %s, it will miss its --deadline and end without running.",
              wait);
}

static void explain_queued(struct core *core, struct caller caller, struct live_job *job,
                           int64_t now_ms, struct explanation *explanation)
{
    enum reason obstacle = queue_obstacle(core, job, now_ms);
    bool in_line = false, is_planned = plan_up_to(core, job, now_ms);

    if (obstacle)
        explain_obstacle(core, job, obstacle, &explanation->causes);
    vec_each (partition, &job->partitions) {
        struct bid bid = bid_of(core, job, *partition, now_ms);

        if (obstacle || !queue_may_use(job, *partition) ||
            explain_limit(core, caller, job, &bid, &explanation->causes))
            continue;
        if (!in_line && job->class->waits_in_line)
            explain_jobs_ahead(core, job, &explanation->causes);
        explain_nodes(&bid, &explanation->causes);
        in_line = true;
    }
    if (job->class->waits_in_line)
        explanation->forecast = plan_forecast(core, job, now_ms);
    qualify_forecast(&explanation->forecast, is_planned, &explanation->causes);
    if (!obstacle)
        advise(core, job, explanation->forecast.start_ms, now_ms, &explanation->advice);
}

int core_explain(struct core *core, struct caller caller, const struct job_ref *ref, int64_t now_ms,
                 struct explanation *explanation, struct error *err)
{
    while (core_schedule(core, now_ms))
        continue;

    struct live_job *job = core_may_see(core, caller, PRIVATE_JOBS)
                               ? core_find_job(core, ref->id, err)
                               : core_find_own_job(core, caller, ref->id, err);
    if (!job)
        return -1;
    if (ref->tasks.count &&
        !(job = job->array ? array_find_task(job->array, ref->tasks.items->first) : NULL))
        return error_set(err, ENOENT,
                         "Invalid job id specified\njob %" PRId64 " has no such task now", ref->id);

    queue_show(core, job);
    if (job->job.state != STATE_PENDING)
        explain_started(job, &explanation->causes);
    else
        explain_unready(&job->job, now_ms, &explanation->causes);
    if (job->class)
        explain_queued(core, caller, job, now_ms, explanation);
    if (job->job.state == STATE_PENDING)
        explain_deadline(&job->job.spec, now_ms, explanation);
    return 0;
}
