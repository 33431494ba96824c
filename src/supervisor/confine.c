#include "supervisor/confine.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

#include "base/crash.h"
#include "base/log.h"
#include "base/str.h"
#include "os/clock.h"
#include "os/process.h"

enum {
    CREATE_TRIES = 5,
    STOP_ROUNDS = 20,
    LONGEST_PAUSE_MS = 500,
};

/* A v1 memory cgroup is costly to make and to remove, so only a step with a limit gets one. */
static struct cgroup hierarchies_for(const struct plan *plan)
{
    struct cgroup group = cgroup_copy(&plan->job_cgroup);

    if (!plan->job_memory.mib && !plan->step_memory.mib)
        free(TAKE(group.memory));
    return group;
}

/*
 * In v1's other hierarchies a job's steps have nothing to share, so the job needs no cgroup. A
 * controller that is mounted together with memory's has to go where that does: a task can be in
 * only one cgroup of a hierarchy.
 */
static void apart_from_memory(struct cgroup *group, void (*change)(char **dir))
{
    char **dirs[] = {&group->freezer, &group->devices, &group->cpuset};

    for (size_t i = 0; i < COUNT_OF(dirs); i++)
        if (*dirs[i] && !str_equal(*dirs[i], group->memory))
            change(dirs[i]);
}

static void drop(char **dir)
{
    free(TAKE(*dir));
}

static struct cgroup job_cgroup_for(const struct plan *plan)
{
    struct cgroup group = hierarchies_for(plan);

    apart_from_memory(&group, drop);
    return group;
}

/* "job_1/step_0" becomes "job_1.step_0". */
static void lift(char **dir)
{
    basename(*dir)[-1] = '.';
}

static struct cgroup name_for(const struct plan *plan, const char *role)
{
    AUTO_FREE char *id = step_id_format(plan->launch.step.key.id);
    AUTO(cgroup) job = hierarchies_for(plan);
    AUTO_FREE char *name = str_format("%s_%s", role, id);
    struct cgroup group = cgroup_child(&job, name);

    apart_from_memory(&group, lift);
    return group;
}

struct cgroup confine_name(const struct plan *plan)
{
    return name_for(plan, "step");
}

struct cgroup confine_relay_name(const struct plan *plan)
{
    return name_for(plan, "relay");
}

static int create_limited(const struct cgroup *group, const struct bitmap *cpus,
                          struct memory_limit memory, struct error *err)
{
    if (cgroup_create(group, err) < 0 || cgroup_limit_cpus(group, cpus, err) < 0)
        return -1;
    return cgroup_limit_memory(group, memory, err);
}

static int create_both(const struct plan *plan, const struct cgroup *step, struct error *err)
{
    AUTO(cgroup) job = job_cgroup_for(plan);

    if (create_limited(&job, &plan->job_cpus, plan->job_memory, err) < 0 ||
        cgroup_delegate(&job, err) < 0)
        return -1;
    crash_point("supervisor/between-new-cgroups");
    return create_limited(step, &plan->step_cpus, plan->step_memory, err);
}

int confine_create(const struct plan *plan, int filter_fd, const struct cgroup *step,
                   struct error *err)
{
    /* One that an earlier attempt left would still have that attempt's fence. */
    if (cgroup_remove(step, true, err) < 0)
        return -1;
    /* Until the step's cgroup is in it, another supervisor that is leaving can remove the job's. */
    for (int tries = 1; create_both(plan, step, err) < 0; tries++)
        if (tries == CREATE_TRIES)
            return -1;
    return fence_apply(&plan->fence, filter_fd, step, err);
}

void confine_remove(const struct plan *plan, const struct cgroup *step)
{
    AUTO(cgroup) job = job_cgroup_for(plan);
    AUTO(error) err = {0};

    /* The kernel can take a moment to let go of a process that has left the list of members. */
    for (int pause_ms = 1; cgroup_remove(step, true, &err) < 0; pause_ms *= 2) {
        if (err.code != EBUSY || pause_ms > LONGEST_PAUSE_MS) {
            log_warning("%s", err.text);
            break;
        }
        clock_sleep(pause_ms);
    }
    crash_point("supervisor/between-old-cgroups");
    cgroup_remove(&job, false, NULL);
}

static void signal_each(struct ints pids, int signal)
{
    vec_each (pid, &pids)
        kill((pid_t)*pid, signal);
    ints_done(&pids);
}

struct ints confine_members(const struct cgroup *step)
{
    return cgroup_tracks(step) ? cgroup_members(step) : process_descendants();
}

/*
 * Parents stop first and go on last, so that a shell never sees its job stopped and takes the
 * terminal back. One that forks meanwhile is found in the next round.
 */
static void stop_descendants(void)
{
    AUTO(ints) stopped = {0};

    for (int round = 0; round < STOP_ROUNDS; round++) {
        AUTO(ints) pids = process_descendants();
        size_t known = stopped.count;

        vec_each (pid, &pids)
            if (!ints_contain(&stopped, *pid) && kill((pid_t)*pid, SIGSTOP) == 0)
                *vec_push(&stopped) = *pid;
        if (stopped.count == known)
            return;
    }
}

void confine_suspend(const struct cgroup *step)
{
    if (!cgroup_freeze(step, true))
        stop_descendants();
}

void confine_resume(const struct cgroup *step)
{
    AUTO(ints) pids = process_descendants();

    cgroup_freeze(step, false);
    for (size_t i = pids.count; i > 0; i--)
        kill((pid_t)pids.items[i - 1], SIGCONT);
}

static bool has_children(void)
{
    pid_t pid;

    while ((pid = waitpid(-1, NULL, WNOHANG | __WALL)) > 0)
        continue;
    return pid == 0;
}

static bool has_members(const struct cgroup *step)
{
    AUTO(ints) members = cgroup_members(step);

    return members.count > 0;
}

bool confine_kill(const struct cgroup *step)
{
    bool is_parent = has_children(), is_occupied = has_members(step);

    /* A child can be outside the cgroup: it has not joined yet, or it was able to leave. */
    if (is_occupied)
        cgroup_kill(step);
    else if (is_parent)
        signal_each(process_descendants(), SIGKILL);
    return is_parent || is_occupied;
}
