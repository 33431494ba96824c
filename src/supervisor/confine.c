#include "supervisor/confine.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

#include "base/log.h"
#include "base/str.h"
#include "os/clock.h"
#include "os/process.h"

enum {
    CREATE_TRIES = 5,
    LONGEST_PAUSE_MS = 500,
    COMPLAIN_AFTER_MS = 60 * 1000,
};

/* A v1 memory cgroup is costly to make and to remove, so only a step with a limit gets one. */
static struct cgroup job_cgroup_for(const struct plan *plan)
{
    struct cgroup group = cgroup_copy(&plan->job_cgroup);

    if (!plan->job_memory.mib && !plan->step_memory.mib)
        free(TAKE(group.memory));
    return group;
}

struct cgroup confine_name(const struct plan *plan)
{
    AUTO_FREE char *id = step_id_format(plan->launch.step.key.id);
    AUTO(cgroup) job = job_cgroup_for(plan);
    AUTO_FREE char *name = str_format("step_%s", id);

    return cgroup_child(&job, name);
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
    return create_limited(step, &plan->step_cpus, plan->step_memory, err);
}

int confine_create(const struct plan *plan, struct cgroup *step, struct error *err)
{
    *step = confine_name(plan);
    /* Until the step's cgroup is in it, another supervisor that is leaving can remove the job's. */
    for (int tries = 1; create_both(plan, step, err) < 0; tries++)
        if (tries == CREATE_TRIES)
            return -1;
    return fence_apply(&plan->fence, step, err);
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
    cgroup_remove(&job, false, NULL);
}

static void signal_each(struct ints pids, int signal)
{
    vec_each (pid, &pids)
        kill((pid_t)*pid, signal);
    ints_done(&pids);
}

void confine_signal(const struct cgroup *step, int signal)
{
    signal_each(cgroup_tracks(step) ? cgroup_members(step) : process_descendants(), signal);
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

void confine_empty(const struct cgroup *step)
{
    int waited_ms = 0;

    for (int pause_ms = 1; has_children() || has_members(step);
         pause_ms = MIN(2 * pause_ms, LONGEST_PAUSE_MS)) {
        /* A child can be outside the cgroup: it has not joined yet, or it was able to leave. */
        if (has_members(step))
            cgroup_kill(step);
        else
            signal_each(process_descendants(), SIGKILL);
        clock_sleep(pause_ms);
        if (waited_ms < COMPLAIN_AFTER_MS && (waited_ms += pause_ms) >= COMPLAIN_AFTER_MS)
            log_warning(
                "processes survive KILL; their job keeps its resources until they are gone");
    }
}
