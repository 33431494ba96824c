#include "supervisor/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/crash.h"
#include "base/str.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/socket.h"
#include "supervisor/relay.h"
#include "supervisor/task.h"
#include "supervisor/watch.h"

enum {
    CONNECT_TIMEOUT_MS = 1000,
    FAILURE_MAX_BYTES = 4096,
};

/* Its owner could grow it until the spool is full, so it is the user's only for want of ACLs. */
static int lend_script(const char *path, int fd, uid_t uid)
{
    return uid == geteuid() || file_admit(path, uid, NULL) == 0 ? 0 : fchown(fd, uid, (gid_t)-1);
}

static int write_script(const struct supervisor *supervisor, const char *path, const char *script,
                        struct error *err)
{
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0500);

    if (fd < 0 || file_write_all(fd, script, strlen(script)) < 0 ||
        lend_script(path, fd, supervisor->user.uid) < 0)
        return error_sys(err, "cannot write %s", path);
    return 0;
}

static int learn_from_plan(struct supervisor *supervisor, struct error *err)
{
    struct launch *launch = &supervisor->plan.launch;
    AUTO_FREE char *path = spool_script(supervisor->dir);
    struct run_request *run = &supervisor->run;

    if (!launch->payload.script)
        return error_set(err, ENOENT, "the controller could not read its script; see its log");
    *run = (struct run_request){TAKE(launch->payload), str_copy(launch->job.spec.work_dir)};
    vec_push(&supervisor->tasks);
    *vec_insert(&run->payload.args, 0) = str_copy(path);

    AUTO_FREE char *script = TAKE(run->payload.script);
    return write_script(supervisor, path, script, err);
}

static int await_message(struct supervisor *supervisor, struct message *message, struct error *err)
{
    while (!link_receive(&supervisor->srun, message))
        if (supervisor->srun.fd < 0 || !watch_for_srun(supervisor))
            return error_set(err, ECONNRESET, "its srun did not answer: it went away");
    return 0;
}

static int receive_command(struct supervisor *supervisor, struct error *err)
{
    AUTO(message) message = {0};
    struct run_request *run = &supervisor->run;

    if (await_message(supervisor, &message, err) < 0)
        return -1;
    if (message.type == MSG_ERROR)
        return error_set(err, ECANCELED, "%.*s", FAILURE_MAX_BYTES,
                         ((struct refusal *)message.body)->text ?: "refused");
    if (message.type == MSG_RUN)
        *run = TAKE(*(struct run_request *)message.body);
    if (!run->payload.args.count || !run->work_dir ||
        (run->tasks.count && run->tasks.count != supervisor->tasks.count))
        return error_set(err, EPROTO, "its srun gave no command");
    /* Only now may it pass descriptors, which reading the command could have swallowed. */
    link_send(&supervisor->srun, MSG_OK, NULL);
    return 0;
}

/* The user chose the address, and it must not lead to anyone else. */
static int connect_to_srun(struct supervisor *supervisor, const char *address, struct error *err)
{
    AUTO_CLOSE int fd = socket_connect(address, CONNECT_TIMEOUT_MS, err);
    struct ucred peer;

    if (fd < 0 || socket_peer(fd, &peer, err) < 0)
        return -1;
    if (peer.uid != supervisor->plan.launch.job.uid)
        return error_set(err, EPERM, "another user is listening in its place");
    supervisor->srun.fd = fd_take(&fd);
    return 0;
}

static int reach_srun(struct supervisor *supervisor, struct relay_order *order, struct error *err)
{
    const struct contact *contact = &order->contact;

    order->mpi = supervisor->plan.settings.srun.mpi;
    if (contact->mpi)
        mpi_kind_parse(contact->mpi, &order->mpi);
    if (order->mpi == MPI_NONE && connect_to_srun(supervisor, contact->socket, err) == 0)
        return 0;
    if (order->mpi == MPI_NONE && !contact->host)
        return error_wrap(err, "its srun did not answer");
    return relay_start(supervisor, order, err);
}

static void send_ready(struct supervisor *supervisor, const struct relay_order *order,
                       int64_t node_index)
{
    const struct launch *launch = &supervisor->plan.launch;
    struct step_ready ready = {
        .job = launch->job,
        .key = launch->step.key,
        .settings = supervisor->plan.settings,
        .user = supervisor->user.name,
        .node = order->nodes.items[node_index],
        .node_index = node_index,
        .node_count = (int64_t)order->nodes.count,
        .task_count = (int64_t)order->rank_nodes.count,
    };

    ready.job.grants = (struct grants){0};
    vec_each (task, &supervisor->tasks)
        *vec_push(&ready.ranks) = task->rank;
    link_send(&supervisor->srun, MSG_STEP_READY, &ready);
    ints_done(&ready.ranks);
}

/* Lists this node's tasks, and all of the step's for a relay. Returns this node's index. */
static int64_t map_tasks(struct supervisor *supervisor, struct relay_order *order)
{
    const struct launch *launch = &supervisor->plan.launch;
    const struct step *step = &launch->step;
    int64_t node_index = launch_step_grant(launch) - step->grants.items;

    vec_each (grant, &step->grants)
        strv_add(&order->nodes, grant->node);
    order->rank_nodes = grants_rank_nodes(&step->grants, &step->spec.demand);
    for (size_t rank = 0; rank < order->rank_nodes.count; rank++)
        if (order->rank_nodes.items[rank] == node_index)
            vec_push(&supervisor->tasks)->rank = (int64_t)rank;
    return node_index;
}

static int learn_from_srun(struct supervisor *supervisor, struct error *err)
{
    AUTO(relay_order) order = {0};
    int64_t node_index = map_tasks(supervisor, &order);

    if (contact_parse(&order.contact, supervisor->plan.launch.step.spec.srun, err) < 0)
        return error_wrap(err, "its srun cannot be called");
    if (reach_srun(supervisor, &order, err) < 0)
        return -1;
    send_ready(supervisor, &order, node_index);
    return receive_command(supervisor, err);
}

int launch_learn_command(struct supervisor *supervisor, struct error *err)
{
    return supervisor->plan.launch.step.spec.srun ? learn_from_srun(supervisor, err)
                                                  : learn_from_plan(supervisor, err);
}

static int receive_descriptors(struct supervisor *supervisor, int *fds, struct error *err)
{
    if (!watch_for_srun(supervisor))
        return error_set(err, ECANCELED, "it was ended");
    return socket_receive_fds(supervisor->srun.fd, fds, 3, SOCKET_FDS_MAX, err);
}

static int launch_task(struct supervisor *supervisor, struct task *task, struct error *err)
{
    int fds[SOCKET_FDS_MAX] = {-1, -1, -1, -1};

    if (supervisor->srun.fd >= 0 && receive_descriptors(supervisor, fds, err) < 0)
        return -1;

    pid_t pid = cgroup_fork(&supervisor->cgroup);
    if (pid == 0)
        task_become(supervisor, task, fds);
    for (size_t i = 0; i < COUNT_OF(fds); i++)
        fd_close_at(&fds[i]);
    if (pid < 0)
        return error_sys(err, "cannot start a task");
    task->pid = pid;
    crash_point("supervisor/after-fork");
    supervisor->tasks_left++;
    return 0;
}

int launch_tasks(struct supervisor *supervisor, struct error *err)
{
    /* The user's process is at the other end, and must never be able to hold this one up. */
    fcntl(supervisor->srun.fd, F_SETFL, O_NONBLOCK);
    vec_each (task, &supervisor->tasks)
        if (launch_task(supervisor, task, err) < 0)
            return -1;
    return 0;
}

static void run_task_epilogs(const struct supervisor *supervisor, char *program)
{
    int64_t deadline_ms = clock_steady_ms() + supervisor->plan.settings.kill_wait_ms;
    AUTO(ints) pids = {0};

    vec_each (task, &supervisor->tasks)
        if (program && (*vec_push(&pids) = fork()) == 0)
            task_become_epilog(supervisor, task, program);
    vec_each (pid, &pids)
        while (*pid > 0 && waitpid((pid_t)*pid, NULL, WNOHANG) == 0 && clock_until(deadline_ms))
            clock_sleep(1);
}

void launch_task_epilogs(const struct supervisor *supervisor)
{
    run_task_epilogs(supervisor, supervisor->run.task_epilog);
    run_task_epilogs(supervisor, supervisor->plan.settings.hooks.task_epilog);
}

char *launch_failure(const struct supervisor *supervisor)
{
    char first[PIPE_BUF + 1] = ""; /* each task's text ends in a NUL */

    return read(supervisor->failure_fds[0], first, PIPE_BUF) > 0 ? str_copy(first) : NULL;
}
