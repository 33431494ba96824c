#include "supervisor/mps.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/env.h"
#include "base/log.h"
#include "base/str.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/lease.h"
#include "os/process.h"
#include "os/spawn.h"

#define CONTROL "nvidia-cuda-mps-control"
#define DIR_PREFIX "berth-mps-"

enum {
    PATIENCE_MS = 10 * 1000,
    DETACH_MS = 1000, /* in all: a job over its share has to end within 3 s */
    RETRY_MS = 20,
    ANSWER_MAX_BYTES = 1 << 16,
    DIR_MAX_BYTES = 108 - sizeof "/control_privileged", /* a socket's address is so short */
};

static int64_t percent_of(int64_t parts)
{
    return MAX((parts * 100 + GPU_PARTS / 2) / GPU_PARTS, 1);
}

struct mps mps_of(const struct plan *plan)
{
    const struct grant *grant = launch_job_grant(&plan->launch);
    const struct share *share = grant_share(grant);

    if (!share || share->kind != SHARE_MPS || !plan->gpus.count)
        return (struct mps){0};

    struct mps mps = {NULL, str_copy(plan->gpus.items->uuid), plan->launch.job.uid,
                      percent_of(share->parts), share->mem_mib};
    AUTO_FREE char *run_dir = file_parent(plan->conf);
    AUTO_FREE char *name = str_format("%s %" PRId64 " %" PRId64 " %" PRId64, mps.uuid ?: "",
                                      mps.uid, mps.percent, mps.mem_mib);
    mps.dir = str_format("%s/" DIR_PREFIX "%012" PRIx64, run_dir, lease_id(name));
    return mps;
}

void mps_done(struct mps *mps)
{
    free(mps->dir);
    free(mps->uuid);
}

/* The daemon's CUDA_VISIBLE_DEVICES renumbers the GPUs for its clients, so both go by UUID. */
static void put_meeting_place(struct strv *env, const struct mps *mps)
{
    env_set(env, "CUDA_MPS_PIPE_DIRECTORY", mps->dir);
    env_set(env, "CUDA_VISIBLE_DEVICES", mps->uuid);
}

static pid_t run_control(const struct mps *mps, const char *option, int fd, struct error *err)
{
    AUTO(strv) env = {0};

    strv_add_all(&env, environ);
    put_meeting_place(&env, mps);
    env_set(&env, "CUDA_MPS_LOG_DIRECTORY", mps->dir);
    env_set(&env, "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", NULL);
    env_set(&env, "CUDA_MPS_PINNED_DEVICE_MEM_LIMIT", NULL);
    return spawn_orphan(&(struct spawn){(char *[]){CONTROL, (char *)option, NULL}, env.items, fd,
                                        -1, .converses = fd >= 0},
                        err);
}

/* The answer to one command, or "" if none comes in time. */
PRINTF_LIKE(3, 4)
static char *ask(const struct mps *mps, int64_t deadline_ms, const char *format, ...)
{
    AUTO_FREE char *command = STR_FORMAT_ARGS(format), *line = str_format("%s\n", command);
    AUTO(buf) answer = {0};
    char chunk[1024];
    int pair[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
        return str_copy("");

    AUTO_CLOSE int fd = pair[0];
    pid_t pid = run_control(mps, NULL, pair[1], NULL);
    close(pair[1]);
    file_write_all(fd, line, strlen(line));
    shutdown(fd, SHUT_WR);
    while (answer.length < ANSWER_MAX_BYTES &&
           poll(&(struct pollfd){fd, POLLIN}, 1, clock_until(deadline_ms)) > 0) {
        ssize_t length = read(fd, chunk, sizeof chunk);

        if (length <= 0)
            return buf_take(&answer);
        buf_add(&answer, chunk, (size_t)length);
    }
    if (pid > 0)
        kill(pid, SIGKILL);
    return str_copy("");
}

/* The number that an answer starts with, as in "25.0" or "4G"; 0 for a complaint. It is freed. */
static int64_t number_in(char *answer)
{
    int64_t number = strtoll(answer, NULL, 10);

    free(answer);
    return number;
}

static int64_t percent_in_force(const struct mps *mps, int64_t deadline_ms)
{
    return number_in(ask(mps, deadline_ms, "get_default_active_thread_percentage"));
}

/* A client can only lower what is set here, whereas it could unset a variable. */
static int set_limits(const struct mps *mps, int64_t deadline_ms, struct error *err)
{
    free(ask(mps, deadline_ms, "set_default_active_thread_percentage %" PRId64, mps->percent));
    if (percent_in_force(mps, deadline_ms) != mps->percent)
        return error_set(err, ENOTSUP, CONTROL " did not take the limit on threads");
    if (!mps->mem_mib)
        return 0;
    free(ask(mps, deadline_ms, "set_default_device_pinned_mem_limit 0 %" PRId64 "M", mps->mem_mib));
    if (number_in(ask(mps, deadline_ms, "get_default_device_pinned_mem_limit 0")) <= 0)
        return error_set(err, ENOTSUP,
                         CONTROL " did not take the limit on memory; it may be too old");
    return 0;
}

static int fail_unanswered(struct error *err)
{
    return error_set(err, ETIMEDOUT, CONTROL " did not answer in %d s", PATIENCE_MS / 1000);
}

static int start_daemon(const struct mps *mps, int64_t deadline_ms, struct error *err)
{
    if (strlen(mps->dir) > DIR_MAX_BYTES)
        return error_set(err, ENAMETOOLONG, "%s is too long a path for its sockets", mps->dir);
    file_remove_dir(mps->dir, NULL); /* a daemon that was killed leaves its pipes */
    if (mkdir(mps->dir, 0700) < 0)
        return error_sys(err, "cannot create %s", mps->dir);
    /* The daemon listens to whoever reaches its pipes. The user must not own what root empties. */
    if (mps->uid != geteuid() && file_admit(mps->dir, (uid_t)mps->uid, err) < 0)
        return -1;

    pid_t pid = run_control(mps, "-f", -1, err);
    if (pid < 0)
        return -1;
    while (percent_in_force(mps, deadline_ms) <= 0) {
        if (!process_is_alive(pid))
            return error_set(err, EIO, CONTROL " exited as soon as it was started");
        if (clock_until(deadline_ms) == 0) {
            kill(pid, SIGKILL);
            return fail_unanswered(err);
        }
        clock_sleep(RETRY_MS);
    }
    return 0;
}

/* One that is only slow keeps its pipes, for the sake of its clients. */
static int need_daemon(const struct mps *mps, int64_t deadline_ms, struct error *err)
{
    if (percent_in_force(mps, deadline_ms) > 0)
        return 0;
    return clock_until(deadline_ms) ? start_daemon(mps, deadline_ms, err) : fail_unanswered(err);
}

int mps_join(const struct mps *mps, int lease_fd, struct error *err)
{
    if (!str_after(mps->uuid ?: "", "GPU-") && !str_after(mps->uuid ?: "", "MIG-"))
        return error_set(err, ENOTSUP, "the GPU is not one that NVIDIA's driver has reported");
    lease_begin(lease_fd, mps->dir);
    lease_take(lease_fd, mps->dir);

    int64_t deadline_ms = clock_steady_ms() + PATIENCE_MS;
    int result = need_daemon(mps, deadline_ms, err) ?: set_limits(mps, deadline_ms, err);
    lease_end(lease_fd, mps->dir);
    return result;
}

/* The next may use the same directory at once. */
static void stop_daemon(const struct mps *mps)
{
    int64_t deadline_ms = clock_steady_ms() + PATIENCE_MS;

    free(ask(mps, deadline_ms, "quit"));
    while (clock_until(deadline_ms) && percent_in_force(mps, deadline_ms) > 0)
        clock_sleep(RETRY_MS);
}

void mps_leave(const struct mps *mps, int lease_fd)
{
    AUTO(error) err = {0};

    lease_begin(lease_fd, mps->dir);
    if (lease_drop(lease_fd, mps->dir) && access(mps->dir, F_OK) == 0) {
        stop_daemon(mps);
        if (file_remove_dir(mps->dir, &err) < 0 && err.code != ENOENT)
            log_warning("%s", err.text);
    }
    lease_end(lease_fd, mps->dir);
}

/* A step may have only a part of its job's share. */
struct strv mps_variables(const struct mps *mps, const struct plan *plan)
{
    const struct share *own = grant_share(launch_step_grant(&plan->launch));
    struct strv env = {0};

    put_meeting_place(&env, mps);
    strv_addf(&env, "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=%" PRId64,
              percent_of(own->parts * mps->percent / 100));
    return env;
}

void mps_drop_inherited(struct strv *env)
{
    if (!strstr(env_get(env, "CUDA_MPS_PIPE_DIRECTORY") ?: "", "/" DIR_PREFIX))
        return;
    env_set(env, "CUDA_MPS_PIPE_DIRECTORY", NULL);
    env_set(env, "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", NULL);
}

static struct ints pids_in(char *answer)
{
    AUTO(strv) words = {0};
    struct ints pids = {0};
    int64_t pid;

    strv_split(&words, answer, " \n");
    vec_each (word, &words)
        if (str_to_int(*word, 1, INT32_MAX, &pid))
            *vec_push(&pids) = pid;
    free(answer);
    return pids;
}

void mps_detach_clients(const struct mps *mps, int signal)
{
    int64_t deadline_ms = clock_steady_ms() + DETACH_MS;
    AUTO(ints) servers = pids_in(ask(mps, deadline_ms, "get_server_list"));

    vec_each (server, &servers) {
        AUTO(ints) clients = pids_in(ask(mps, deadline_ms, "get_client_list %" PRId64, *server));

        vec_each (client, &clients)
            if (clock_until(deadline_ms) && process_is_ours(*client) &&
                !process_handles(*client, signal))
                free(ask(mps, deadline_ms, "terminate_client %" PRId64 " %" PRId64, *server,
                         *client));
    }
}
