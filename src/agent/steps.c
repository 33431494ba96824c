#include "agent/steps.h"

#include <errno.h>
#include <unistd.h>

#include "agent/nursery.h"
#include "agent/planning.h"
#include "agent/spares.h"
#include "agent/tenants.h"
#include "base/crash.h"
#include "base/log.h"
#include "base/str.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/socket.h"
#include "proto/frame.h"

enum {
    CONNECT_TIMEOUT_MS = 1000,
    RECOVERY_PAUSE_MS = 200,
};

struct tracked_step {
    struct steps *steps;
    struct step_report report;
    char *dir;
    size_t launch_bytes;
    struct cgroup job_cgroup;
    uv_pipe_t *supervisor; /* NULL once it has gone */
    struct buf received;
};

struct steps {
    struct agent *agent;
    struct nursery nursery;
    struct spares spares;
    VEC(struct tracked_step *) all;
    uv_timer_t recovery;
};

static bool has_ended(const struct tracked_step *step)
{
    return state_is_final(step->report.end.state);
}

static struct tracked_step *find(const struct steps *steps, const struct step_key *key)
{
    vec_each (step, &steps->all)
        if (step_key_equal(&(*step)->report.key, key))
            return *step;
    return NULL;
}

static struct tracked_step *track(struct steps *steps, const struct step_key *key)
{
    struct tracked_step *step = mem_zeroed(sizeof *step);

    *step =
        (struct tracked_step){steps, {*key}, spool_step_dir(steps->agent->layout.spool_dir, key)};
    *vec_push(&steps->all) = step;
    return step;
}

static void untrack(struct tracked_step *step)
{
    struct steps *steps = step->steps;

    for (size_t i = steps->all.count; i > 0; i--)
        if (steps->all.items[i - 1] == step)
            vec_remove(&steps->all, i - 1);
    step_report_done(&step->report);
    cgroup_done(&step->job_cgroup);
    buf_done(&step->received);
    free(step->supervisor);
    free(step->dir);
    free(step);
}

static void discard(struct tracked_step *step)
{
    AUTO(error) err = {0};

    if (spares_give(&step->steps->spares, step->dir, &err) < 0 && err.code != ENOENT)
        log_warning("%s", err.text);
    crash_point("agent/after-discard");
    untrack(step);
}

static struct step_report report_now(const struct tracked_step *step)
{
    return (struct step_report){step->report.key, step->report.end, clock_wall_ms()};
}

static void send_end(const struct tracked_step *step)
{
    struct step_report report = report_now(step);

    agent_send(step->steps->agent, MSG_STEP_ENDED, &report);
}

static void on_recovery(uv_timer_t *timer);

/* Returns whether there is an exit record. */
static bool report_end(struct tracked_step *step)
{
    if (spool_read_end(step->dir, &step->report.end, NULL) < 0 || !has_ended(step))
        return false;
    send_end(step);
    return true;
}

static void after_supervisor(struct tracked_step *step)
{
    if (report_end(step))
        return;

    AUTO_FREE char *name = step_key_format(&step->report.key);
    log_warning("the supervisor of step %s left no exit record", name);
    uv_timer_start(&step->steps->recovery, on_recovery, RECOVERY_PAUSE_MS, 0);
}

static void on_allocate(uv_handle_t *pipe, size_t suggested, uv_buf_t *chunk)
{
    static char bytes[1 << 12];

    (void)pipe, (void)suggested;
    *chunk = uv_buf_init(bytes, sizeof bytes);
}

static bool take_report(struct tracked_step *step)
{
    AUTO(message) message = {0};
    int taken = frame_take_known(&step->received, &message);

    if (taken < 0)
        buf_done(&step->received);
    if (taken > 0 && (message.type == MSG_NODE_USAGE || message.type == MSG_HINDRANCE))
        agent_send(step->steps->agent, message.type, message.body);
    if (taken > 0 && message.type == MSG_SHORTAGE)
        shortage_begin(step->steps->agent, ((struct notice *)message.body)->text,
                       step->launch_bytes);
    if (taken > 0 && message.type == MSG_GPU_TENANT)
        tenants_hear(step->steps->agent->tenants, message.body);
    return taken > 0;
}

static void on_read(uv_stream_t *pipe, ssize_t length, const uv_buf_t *chunk)
{
    struct tracked_step *step = pipe->data;

    if (length >= 0) {
        buf_add(&step->received, chunk->base, (size_t)length);
        while (take_report(step))
            continue;
        return;
    }
    buf_done(&step->received);
    uv_close((uv_handle_t *)TAKE(step->supervisor), (uv_close_cb)free);
    tenants_forget(step->steps->agent->tenants, &step->report.key);
    after_supervisor(step);
}

static int connect_supervisor(const struct tracked_step *step, struct error *err)
{
    AUTO_FREE char *path = spool_control_socket(step->dir);

    return socket_connect(path, CONNECT_TIMEOUT_MS, err);
}

static void watch_supervisor(struct tracked_step *step, int fd)
{
    step->supervisor = mem_zeroed(sizeof *step->supervisor);
    uv_pipe_init(&step->steps->agent->loop.uv, step->supervisor, false);
    step->supervisor->data = step;
    uv_pipe_open(step->supervisor, fd);
    uv_read_start((uv_stream_t *)step->supervisor, on_allocate, on_read);
}

/* It is born listening, so from its first moment it can be told from one that has died. */
static int start_supervisor(struct tracked_step *step, const struct fence *filter,
                            struct error *err)
{
    AUTO_FREE char *path = spool_control_socket(step->dir);
    AUTO_CLOSE int listener = socket_listen(path, 0600, err);
    AUTO_CLOSE int fd = listener < 0 ? -1 : connect_supervisor(step, err);

    crash_point("agent/before-supervisor");
    if (fd < 0 || nursery_order(&step->steps->nursery, step->dir, listener, filter, err) < 0)
        return -1;
    crash_point("agent/after-supervisor");
    watch_supervisor(step, fd_take(&fd));
    return 0;
}

/* Returns whether one is there. A failure says nothing: it may well be alive. */
static int find_supervisor(struct tracked_step *step, struct error *err)
{
    AUTO(error) problem = {0};
    int fd = connect_supervisor(step, &problem);

    if (fd >= 0)
        watch_supervisor(step, fd);
    else if (problem.code != ECONNREFUSED && problem.code != ENOENT)
        return error_set(err, problem.code, "%s", problem.text);
    return fd >= 0;
}

/* One that has only hung up must not be replaced, since its successor would kill the step. */
static int recover(struct tracked_step *step, struct error *err)
{
    return find_supervisor(step, err) ?: report_end(step) ? 0 : start_supervisor(step, NULL, err);
}

static void on_recovery(uv_timer_t *timer)
{
    struct steps *steps = timer->data;

    vec_each (step, &steps->all) {
        AUTO(error) err = {0};

        if (!(*step)->supervisor && !has_ended(*step) && recover(*step, &err) < 0) {
            log_error("%s", err.text);
            uv_timer_start(timer, on_recovery, 10 * (uint64_t)RECOVERY_PAUSE_MS, 0);
        }
    }
}

/* A job keeps its cgroup even if this agent was started in another than the one before it. */
static const struct cgroup *cgroup_of_job(const struct steps *steps, int64_t job_id)
{
    vec_each (step, &steps->all)
        if ((*step)->report.key.job_id == job_id && (*step)->supervisor &&
            !step_is_hook(&(*step)->report.key))
            return &(*step)->job_cgroup;
    return NULL;
}

static int start_step(struct tracked_step *step, struct launch *launch, struct error *err)
{
    const struct cgroup *job_cgroup = cgroup_of_job(step->steps, launch->job.id);
    AUTO(plan) plan = {0};

    if (planning_make(step->steps->agent, launch, job_cgroup, &plan, err) < 0 ||
        spares_take(&step->steps->spares, step->dir, err) < 0)
        return -1;
    step->job_cgroup = cgroup_copy(&plan.job_cgroup);
    crash_point("agent/before-plan");
    return spool_write_plan(step->dir, &plan, err)
               ?: start_supervisor(step, plan.job_cgroup.unified_fence ? &plan.fence : NULL, err);
}

void steps_launch(struct steps *steps, struct launch *launch)
{
    AUTO(error) err = {0};

    if (find(steps, &launch->step.key))
        return;

    struct tracked_step *step = track(steps, &launch->step.key);
    step->launch_bytes = record_size(&launch_schema, launch);
    if (start_step(step, launch, &err) == 0)
        return;

    AUTO_FREE char *name = step_key_format(&step->report.key);
    log_error("cannot start step %s: %s", name, err.text);
    step->report.end = spool_node_failure(&err);
    if (spool_is_full(err.code) || err.code == EMFILE || err.code == ENFILE) {
        step->report.end.drains = false;
        shortage_begin(steps->agent, step->report.end.failure, step->launch_bytes);
    }
    send_end(step);
}

_Static_assert(offsetof(struct step_signal, key) == 0 && offsetof(struct step_terms, key) == 0 &&
                   offsetof(struct gpu_samples, key) == 0 && offsetof(struct gpu_excess, key) == 0,
               "steps_pass_on() finds the key at the start");

void steps_pass_on(struct steps *steps, const struct message *message)
{
    const struct tracked_step *step = find(steps, message->body);
    AUTO(error) err = {0};
    int fd;

    if (step && step->supervisor && uv_fileno((uv_handle_t *)step->supervisor, &fd) == 0 &&
        frame_send(fd, message->type, message->body, &err) < 0 && err.code != ECONNRESET)
        log_warning("cannot pass a message to the supervisor in %s: %s", step->dir, err.text);
}

void steps_forget(struct steps *steps, const struct step_key *key)
{
    struct tracked_step *step = find(steps, key);

    if (step && has_ended(step))
        discard(step);
}

struct step_reports steps_report(const struct steps *steps)
{
    struct step_reports reports = {0};

    vec_each (step, &steps->all)
        *vec_push(&reports) = report_now(*step);
    return reports;
}

static int adopt(struct tracked_step *step, struct error *err)
{
    AUTO(plan) plan = {0};
    int found = find_supervisor(step, err);

    spool_read_plan(step->dir, &plan, NULL);
    step->job_cgroup = TAKE(plan.job_cgroup);
    crash_point("agent/adopting");
    if (found)
        return found;
    if (spool_has_started(step->dir))
        after_supervisor(step);
    else
        discard(step); /* the last agent died in mid-launch; the controller will send it again */
    return 0;
}

int steps_start(struct agent *agent, struct error *err)
{
    struct steps *steps = agent->steps = mem_zeroed(sizeof *steps);
    AUTO(strv) names = {0};
    struct step_key key;

    steps->agent = agent;
    spares_init(&steps->spares, agent->layout.spool_dir);
    uv_timer_init(&agent->loop.uv, &steps->recovery);
    steps->recovery.data = steps;
    if (nursery_init(&steps->nursery, agent->layout.spool_dir, agent->anchor, err) < 0 ||
        file_list_dir(agent->layout.spool_dir, &names, err) < 0)
        return -1;
    vec_each (name, &names)
        if (spool_parse_name(*name, &key) && adopt(track(steps, &key), err) < 0)
            return -1;
    return 0;
}

void steps_free(struct steps *steps)
{
    if (!steps)
        return;
    while (steps->all.count)
        untrack(steps->all.items[steps->all.count - 1]);
    vec_free(&steps->all);
    nursery_done(&steps->nursery);
    free(steps);
}
