#include "controller/gate.h"

#include "base/log.h"

enum {
    RETRY_MS = 1000
};

struct batch {
    struct changes changes;
    VEC(struct outgoing) held;
};

struct gate {
    struct core *core;
    struct store *store;
    struct batch next; /* its changes are still in the core */
    uv_prepare_t before_waiting;
    uv_timer_t retry;
    bool shut;
    bool failing;

    /* While `busy`, these belong to the thread that does the work. */
    bool busy;
    uv_work_t work;
    struct batch committing;
    struct error error;
};

static void batch_done(struct batch *batch)
{
    changes_done(&batch->changes);
    vec_each (outgoing, &batch->held)
        message_done(&outgoing->message);
    vec_free(&batch->held);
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

    error_done(&gate->error);
    if (!changes_are_empty(&batch->changes) &&
        store_commit(gate->store, &batch->changes, &gate->error) < 0)
        return;
    changes_done(&batch->changes);
    vec_each (outgoing, &batch->held) {
        struct launch *launch = launch_without_payload(outgoing);
        AUTO(error) err = {0};

        /* Without its script the launch fails on the node, and so does only that job. */
        if (launch && store_load_payload(gate->store, launch->job.id, &launch->payload, &err) < 0)
            log_error("%s", err.text);
    }
}

static void deliver_all(struct batch *batch)
{
    vec_each (outgoing, &batch->held)
        outgoing->deliver(outgoing->owner, outgoing->to, &outgoing->message);
    batch_done(batch);
}

static void on_written(uv_work_t *work, int status);

static void on_retry(uv_timer_t *timer)
{
    struct gate *gate = timer->data;

    uv_queue_work(timer->loop, &gate->work, write_batch, on_written);
}

/* Memory is ahead of the disk and cannot go back, so a failed commit is tried until it works. */
static void on_written(uv_work_t *work, int status)
{
    struct gate *gate = work->data;
    bool failed = gate->error.text;

    (void)status;
    if (gate->shut)
        return;
    if (failed && !gate->failing)
        log_error("cannot commit, so requests wait until that is put right: %s", gate->error.text);
    if (!failed && gate->failing)
        log_info("commits work again");
    gate->failing = failed;
    if (failed) {
        uv_timer_start(&gate->retry, on_retry, RETRY_MS, 0);
        return;
    }
    deliver_all(&gate->committing);
    gate->busy = false;
}

static bool needs_the_store(const struct gate *gate)
{
    vec_each (outgoing, &gate->next.held)
        if (launch_without_payload(outgoing))
            return true;
    return core_has_changes(gate->core);
}

/* Once per turn of the loop, so that all of a turn's changes go together. */
static void on_before_waiting(uv_prepare_t *prepare)
{
    struct gate *gate = prepare->data;

    while (!gate->busy && gate->next.held.count && !needs_the_store(gate)) {
        struct batch batch = TAKE(gate->next);

        deliver_all(&batch); /* which may find a peer gone, and so send more */
    }
    if (gate->busy || !needs_the_store(gate))
        return;
    gate->committing = TAKE(gate->next);
    gate->committing.changes = core_take_changes(gate->core);
    gate->busy = true;
    uv_queue_work(prepare->loop, &gate->work, write_batch, on_written);
}

struct gate *gate_new(uv_loop_t *loop, struct core *core, struct store *store)
{
    struct gate *gate = mem_zeroed(sizeof *gate);

    gate->core = core;
    gate->store = store;
    uv_timer_init(loop, &gate->retry);
    uv_prepare_init(loop, &gate->before_waiting);
    gate->work.data = gate->retry.data = gate->before_waiting.data = gate;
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
    batch_done(&gate->committing);
    error_done(&gate->error);
    store_close(gate->store);
    free(gate);
}

void gate_send(struct gate *gate, struct outgoing outgoing)
{
    *vec_push(&gate->next.held) = outgoing;
}
