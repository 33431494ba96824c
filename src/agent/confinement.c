#include "agent/confinement.h"

#include <errno.h>
#include <sched.h>
#include <unistd.h>

#include "base/str.h"
#include "os/cgroup_own.h"
#include "os/fence.h"

struct trials {
    pid_t anchor;
    const char *spool_id;
    struct cgroup *parent; /* what has worked so far */
};

typedef int trial_fn(const struct cgroup *group, struct error *err);

struct cgroup confinement_cgroup(const struct cgroup *parent, const char *spool_id,
                                 const char *name)
{
    AUTO_FREE char *full_name = str_format("berth-%.8s-%s", spool_id, name);

    return cgroup_child(parent, full_name);
}

static int try_fence(const struct cgroup *group, struct error *err)
{
    AUTO(fence) fence = {0};

    fence_deny(&fence, NVIDIA_MAJOR, 0);
    return fence_apply(&fence, -1, group, err);
}

static int try_cpus(const struct cgroup *group, struct error *err)
{
    AUTO(bitmap) cpus = {0};

    bitmap_set(&cpus, MAX(sched_getcpu(), 0));
    return cgroup_limit_cpus(group, &cpus, err);
}

static int try_memory(const struct cgroup *group, struct error *err)
{
    return cgroup_limit_memory(group, (struct memory_limit){1}, err);
}

static int run_trial(const struct trials *trials, const struct cgroup *parent, trial_fn *trial,
                     struct error *err)
{
    AUTO(cgroup) group = confinement_cgroup(parent, trials->spool_id, "trial");
    int result = cgroup_delegate(parent, err) ?: cgroup_create(&group, err);

    if (result == 0 && trial)
        result = trial(&group, err);
    cgroup_remove(&group, false, NULL);
    return result;
}

/*
 * Tries a hierarchy alone: v1's for `controller`, or v2 for NULL. `dir` is its field in `parent`.
 */
static int try_hierarchy(const struct trials *trials, char **dir, const char *controller,
                         trial_fn *trial, struct error *err)
{
    AUTO(cgroup) alone = {0};
    char **same_field = (char **)((char *)&alone + ((char *)dir - (char *)trials->parent));

    if (!(*same_field = cgroup_dir_of(trials->anchor, controller, err)) ||
        run_trial(trials, &alone, trial, err) < 0)
        return -1;
    *dir = TAKE(*same_field);
    return 0;
}

static int check_v2_controller(const char *dir, const char *controller, struct error *err)
{
    if (!cgroup_has_controller(dir, controller))
        return error_set(err, ENOTSUP, "the cgroup %s has not been given the %s controller", dir,
                         controller);
    if (!cgroup_can_delegate(dir))
        return error_set(err, EBUSY,
                         "other processes share the cgroup %s; start Berth alone in a cgroup", dir);
    return 0;
}

/* `use` is the flag in `parent` that stands for it. */
static int try_v2(const struct trials *trials, bool *use, const char *controller, trial_fn *trial,
                  struct error *err)
{
    struct cgroup *parent = trials->parent;

    if (controller && check_v2_controller(parent->unified, controller, err) < 0)
        return -1;
    *use = true;

    struct cgroup v2_only = {parent->unified, .unified_fence = parent->unified_fence,
                             .unified_cpuset = parent->unified_cpuset,
                             .unified_memory = parent->unified_memory};
    *use = run_trial(trials, &v2_only, trial, err) == 0;
    return *use ? 0 : -1;
}

struct means {
    const char *v1_controller;
    const char *v2_controller; /* NULL if it needs none */
    trial_fn *trial;
    char **v1_dir;
    bool *v2_use;
    char **by;
    char **why_not;
};

/* v2 if it works, else v1. `no_v2` is why there is no v2 cgroup at all, or NULL. */
static void settle_on(const struct trials *trials, const struct means *means, const char *no_v2)
{
    AUTO(error) v2 = {0}, v1 = {0};

    if (!no_v2 && try_v2(trials, means->v2_use, means->v2_controller, means->trial, &v2) == 0)
        *means->by = means->v2_controller ? str_format("cgroup v2 %s", means->v2_controller)
                                          : str_copy("cgroup v2 BPF device filter");
    else if (try_hierarchy(trials, means->v1_dir, means->v1_controller, means->trial, &v1) == 0)
        *means->by = str_format("cgroup v1 %s", means->v1_controller);
    else if (geteuid() != 0)
        *means->why_not = str_copy("Berth was started without root");
    else
        *means->why_not = str_copy(v1.code != ENOENT ? v1.text : no_v2 ?: v2.text);
}

void confinement_discover(pid_t anchor, const char *spool_id, struct cgroup *parent,
                          struct confinement *found)
{
    const struct trials trials = {anchor, spool_id, parent};
    const struct means all[] = {
        {"devices", NULL, try_fence, &parent->devices, &parent->unified_fence, &found->fence_by,
         &found->no_fence},
        {"cpuset", "cpuset", try_cpus, &parent->cpuset, &parent->unified_cpuset, &found->cpus_by,
         &found->no_cpus},
        {"memory", "memory", try_memory, &parent->memory, &parent->unified_memory,
         &found->memory_by, &found->no_memory},
    };
    AUTO(error) no_v2 = {0};

    if (!anchor)
        cgroup_step_aside();
    if (try_hierarchy(&trials, &parent->unified, NULL, NULL, &no_v2) < 0)
        try_hierarchy(&trials, &parent->freezer, "freezer", NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        settle_on(&trials, &all[i], no_v2.text);
}

static void turn_off(char **by, char **why_not, const char *key)
{
    free(TAKE(*by));
    str_move(why_not, str_format("cgroup.conf has %s=no", key));
}

struct confinement confinement_in_force(const struct confinement *able,
                                        const struct cgroup_settings *settings)
{
    struct confinement left = confinement_copy(able);

    if (settings->no_fence)
        turn_off(&left.fence_by, &left.no_fence, "ConstrainDevices");
    if (settings->no_cpus)
        turn_off(&left.cpus_by, &left.no_cpus, "ConstrainCores");
    if (settings->no_memory)
        turn_off(&left.memory_by, &left.no_memory, "ConstrainRAMSpace");
    return left;
}
