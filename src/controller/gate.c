#include "controller/gate.h"

#include <errno.h>

#include "base/crash.h"
#include "base/log.h"
#include "controller/outage.h"
#include "os/clock.h"

enum {
    RETRY_MS = 1000,
    DELIVERIES_PER_TURN = 64,
};

struct batch {
    struct changes changes;
    int64_t clock_offset_ms; /* that their times go by */
    VEC(struct outgoing) held;
    size_t delivered;
    /* What its changes are to, since the worker frees them. */
    struct ints job_ids;
    bool touches_nodes;
};

struct gate {
    struct controller *controller;
    struct store *store;
    struct timing *commits;
    struct batch next;  /* its changes are still in the core */
    struct batch early; /* has none, and waits for none */
    uv_prepare_t before_waiting;
    uv_idle_t delivering; /* a large commit's messages, while the gate stays `busy` */
    uv_timer_t retry;
    bool shut;
    bool should_recheck; /* the disk, although there is nothing to commit */
    struct error shortage;

    /* While `busy` or probing, these belong to the thread that does the work. */
    bool busy;
    uv_work_t work;
    struct batch committing;
    struct error error;
    struct error found_shortage;
    bool has_snapshot;
    struct snapshot snapshot; /* what is on disk, when an outage begins or ends */
    int64_t took_us;          /* 0 if there was nothing to commit */
};

static void batch_done(struct batch *batch)
{
    changes_done(&batch->changes);
    vec_each (outgoing, &batch->held)
        message_done(&outgoing->message);
    vec_free(&batch->held);
    ints_done(&batch->job_ids);
    *batch = (struct batch){0};
}

static struct launch *launch_without_payload(const struct outgoing *outgoing)
{
    struct launch *launch = outgoing->message.type == MSG_LAUNCH ? outgoing->message.body : NULL;

    return launch && launch->step.key.id == STEP_BATCH && !launch->payload.script ? launch : NULL;
}

/* On a worker thread. */
static void write_batch(uv_work_t *work)
{
    struct gate *gate = work->data;
    struct batch *batch = &gate->committing;

    if (batch->changes.new_jobs.count)
        crash_point("controller/before-storing-job");
    if (!changes_are_empty(&batch->changes)) {
        int64_t start_us = clock_steady_us();

        if (store_commit(gate->store, &batch->changes, &gate->error) < 0) {
            gate->has_snapshot = store_load(gate->store, &gate->snapshot, NULL) == 0;
            return;
        }
        gate->took_us = clock_steady_us() - start_us;
    }
    if (batch->changes.new_jobs.count)
        crash_point("controller/after-storing-job");
    changes_done(&batch->changes);
    store_reserve(gate->store, &gate->found_shortage);
    vec_each (outgoing, &batch->held) {
        struct launch *launch = launch_without_payload(outgoing);
        AUTO(error) err = {0};

        /* Without its script the launch fails on the node, and so does only that job. */
        if (launch && store_load_payload(gate->store, launch->job.array.id ?: launch->job.id,
                                         &launch->payload, &err) < 0)
            log_error("%s", err.text);
    }
}

/* Returns whether that was the last. */
static bool deliver_some(struct batch *batch, size_t most)
{
    for (; most && batch->delivered < batch->held.count; most--) {
        struct outgoing *outgoing = &batch->held.items[batch->delivered++];

        crash_point_for("controller/before-sending", message_name(outgoing->message.type));
        outgoing->deliver(outgoing->owner, outgoing->to, &outgoing->message);
        crash_point_for("controller/after-sending", message_name(outgoing->message.type));
    }
    return batch->delivered == batch->held.count;
}

static void deliver_all(struct batch *batch)
{
    deliver_some(batch, SIZE_MAX);
    batch_done(batch);
}

static void deliver_committed(uv_idle_t *delivering)
{
    struct gate *gate = delivering->data;

    if (!deliver_some(&gate->committing, DELIVERIES_PER_TURN)) {
        uv_idle_start(delivering, deliver_committed);
        return;
    }
    uv_idle_stop(delivering);
    batch_done(&gate->committing);
    gate->busy = false;
}

static void withhold_all(struct batch *batch)
{
    vec_each (outgoing, &batch->held)
        if (outgoing->withhold)
            outgoing->withhold(outgoing->owner, outgoing->to, &outgoing->message);
    batch_done(batch);
}

static void on_retry(uv_timer_t *timer);

static void note_shortage(struct gate *gate)
{
    AUTO(error) before = TAKE(gate->shortage);

    gate->shortage = TAKE(gate->found_shortage);
    if (gate->shortage.text && !before.text)
        log_error("no job is taken until there is room: %s", gate->shortage.text);
    if (!gate->shortage.text && before.text)
        log_info("there is room for new jobs again");
    if (gate->shortage.text)
        uv_timer_start(&gate->retry, on_retry, RETRY_MS, 0);
}

static void fail(struct gate *gate)
{
    AUTO(error) err = TAKE(gate->error);
    AUTO(snapshot) snapshot = TAKE(gate->snapshot);

    withhold_all(&gate->committing);
    while (gate->next.held.count) {
        struct batch batch = TAKE(gate->next);

        withhold_all(&batch);
    }
    outage_begin(gate->controller, err.text, TAKE(gate->has_snapshot) ? &snapshot : NULL);
    if (err.code == EBADMSG) /* damage does not pass, and writing around it would add to it */
        uv_timer_stop(&gate->retry);
    else
        uv_timer_start(&gate->retry, on_retry, RETRY_MS, 0);
}

static void on_written(uv_work_t *work, int status)
{
    struct gate *gate = work->data;

    (void)status;
    if (gate->shut)
        return;
    if (gate->error.text) {
        fail(gate);
        gate->busy = false;
        return;
    }
    crash_point("controller/after-commit");
    gate->controller->saved_offset_ms = gate->committing.clock_offset_ms;
    if (gate->took_us)
        timing_add(gate->commits, TAKE(gate->took_us));
    note_shortage(gate);
    deliver_committed(&gate->delivering);
}

/* On a worker thread. */
static void probe(uv_work_t *work)
{
    struct gate *gate = work->data;

    gate->has_snapshot =
        store_probe(gate->store, NULL) == 0 && store_load(gate->store, &gate->snapshot, NULL) == 0;
}

static void on_probed(uv_work_t *work, int status)
{
    struct gate *gate = work->data;
    AUTO(snapshot) snapshot = TAKE(gate->snapshot);

    (void)status;
    if (gate->shut)
        return;
    if (TAKE(gate->has_snapshot)) {
        gate->should_recheck = true;
        outage_end(gate->controller, &snapshot);
    } else {
        uv_timer_start(&gate->retry, on_retry, RETRY_MS, 0);
    }
}

static void on_retry(uv_timer_t *timer)
{
    struct gate *gate = timer->data;

    if (gate->controller->outage.cause)
        uv_queue_work(timer->loop, &gate->work, probe, on_probed);
    else
        gate->should_recheck = true;
}

/* In an outage nothing does: all that can be told is from the disk. */
static bool needs_the_store(const struct gate *gate)
{
    if (gate->controller->outage.cause)
        return false;
    vec_each (outgoing, &gate->next.held)
        if (launch_without_payload(outgoing))
            return true;
    return gate->should_recheck || !changes_are_empty(core_changes(gate->controller->core));
}

/* Once per turn of the loop, so that all of a turn's changes go together. */
static void on_before_waiting(uv_prepare_t *prepare)
{
    struct gate *gate = prepare->data;

    while (gate->early.held.count) {
        struct batch batch = TAKE(gate->early);

        deliver_all(&batch);
    }
    while (!gate->busy && gate->next.held.count && !needs_the_store(gate)) {
        struct batch batch = TAKE(gate->next);

        deliver_all(&batch); /* which may find a peer gone, and so send more */
    }
    if (gate->busy || !needs_the_store(gate))
        return;
    gate->committing = TAKE(gate->next);
    gate->committing.changes = core_take_changes(gate->controller->core);
    gate->committing.job_ids = changes_job_ids(&gate->committing.changes);
    gate->committing.touches_nodes = changes_touch_nodes(&gate->committing.changes);
    gate->committing.clock_offset_ms = gate->controller->clock_offset_ms;
    gate->should_recheck = false;
    gate->busy = true;
    crash_point("controller/before-commit");
    uv_queue_work(prepare->loop, &gate->work, write_batch, on_written);
}

struct gate *gate_new(struct controller *controller, struct store *store, struct timing *commits)
{
    struct gate *gate = mem_zeroed(sizeof *gate);
    uv_loop_t *loop = &controller->loop.uv;

    gate->controller = controller;
    gate->store = store;
    gate->commits = commits;
    uv_timer_init(loop, &gate->retry);
    uv_prepare_init(loop, &gate->before_waiting);
    uv_idle_init(loop, &gate->delivering);
    gate->work.data = gate->retry.data = gate->before_waiting.data = gate->delivering.data = gate;
    uv_prepare_start(&gate->before_waiting, on_before_waiting);
    return gate;
}

void gate_shut(struct gate *gate)
{
    if (gate)
        gate->shut = true;
}

void gate_free(struct gate *gate)
{
    if (!gate)
        return;
    batch_done(&gate->next);
    batch_done(&gate->early);
    batch_done(&gate->committing);
    error_done(&gate->error);
    error_done(&gate->shortage);
    error_done(&gate->found_shortage);
    snapshot_done(&gate->snapshot);
    store_close(gate->store);
    free(gate);
}

void gate_send(struct gate *gate, struct outgoing outgoing)
{
    *vec_push(&gate->next.held) = outgoing;
}

void gate_send_early(struct gate *gate, struct outgoing outgoing)
{
    *vec_push(&gate->early.held) = outgoing;
}

static bool overlap(const struct ints *ids, const struct ints *sorted)
{
    vec_each (id, ids) {
        size_t place = vec_search(other, sorted, *other >= *id);

        if (place < sorted->count && sorted->items[place] == *id)
            return true;
    }
    return false;
}

bool gate_has_saved_jobs(const struct gate *gate, const struct ints *ids)
{
    AUTO(ints) next = changes_job_ids(core_changes(gate->controller->core));

    return !overlap(&gate->committing.job_ids, ids) && !overlap(&next, ids);
}

bool gate_has_saved_nodes(const struct gate *gate)
{
    return !gate->committing.touches_nodes &&
           !changes_touch_nodes(core_changes(gate->controller->core));
}

const char *gate_shortage(const struct gate *gate)
{
    return gate->shortage.text;
}
