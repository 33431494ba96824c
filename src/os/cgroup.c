#include "os/cgroup.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/sched.h>
#include <signal.h>
#include <sys/single_threaded.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/str.h"
#include "os/file.h"

// clang-format off
SCHEMA(memory_limit,
    FIELD(memory_limit, mib),
    FIELD(memory_limit, swap_mib));

SCHEMA(cgroup,
    FIELD(cgroup, unified),
    FIELD(cgroup, freezer),
    FIELD(cgroup, devices),
    FIELD(cgroup, cpuset),
    FIELD(cgroup, memory),
    FIELD(cgroup, unified_fence),
    FIELD(cgroup, unified_cpuset),
    FIELD(cgroup, unified_memory));
// clang-format on

/* The address of a directory that is in use, if `field` is one; else NULL. */
static char **dir_in(const struct field *field, const struct cgroup *group)
{
    char **dir = field_in(field, group);

    return field->type == FIELD_STRING && *dir ? dir : NULL;
}

static int put(const char *dir, const char *name, const char *value, struct error *err)
{
    AUTO_FREE char *path = str_format("%s/%s", dir, name);

    return file_put(path, value, err);
}

/* For settings that only some kernels have. */
static int put_if_there(const char *dir, const char *name, const char *value, struct error *err)
{
    AUTO_FREE char *path = str_format("%s/%s", dir, name);

    return access(path, F_OK) < 0 ? 0 : file_put(path, value, err);
}

static char *get(const char *dir, const char *name, struct error *err)
{
    AUTO_FREE char *path = str_format("%s/%s", dir, name);

    return file_read(path, err);
}

struct cgroup cgroup_child(const struct cgroup *parent, const char *name)
{
    struct cgroup child = cgroup_copy(parent);

    schema_each (field, &cgroup_schema) {
        char **dir = dir_in(field, &child);

        if (dir)
            str_move(dir, str_format("%s/%s", *dir, name));
    }
    return child;
}

int cgroup_create(const struct cgroup *group, struct error *err)
{
    schema_each (field, &cgroup_schema) {
        char **dir = dir_in(field, group);

        if (dir && mkdir(*dir, 0755) < 0 && errno != EEXIST)
            return error_sys(err, "cannot create the cgroup %s", *dir);
    }
    if (!group->cpuset)
        return 0;

    /* A v1 cpuset cannot be joined until it has memory nodes. */
    AUTO_FREE char *nodes = get(group->cpuset, "../cpuset.mems", err);
    return nodes ? put(group->cpuset, "cpuset.mems", nodes, err) : -1;
}

int cgroup_delegate(const struct cgroup *group, struct error *err)
{
    if (group->unified_cpuset && put(group->unified, "cgroup.subtree_control", "+cpuset", err) < 0)
        return -1;
    if (group->unified_memory && put(group->unified, "cgroup.subtree_control", "+memory", err) < 0)
        return -1;
    return 0;
}

/* Adds `dir` and the cgroups below it, which a job that runs as root can make; deepest first. */
static void list_tree(const char *dir, struct strv *tree)
{
    struct stat status;
    /* A directory has two links, and one more for each that is in it. */
    DIR *listing = stat(dir, &status) == 0 && status.st_nlink == 2 ? NULL : opendir(dir);

    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (entry->d_type == DT_DIR && !str_equal(entry->d_name, ".") &&
            !str_equal(entry->d_name, "..")) {
            AUTO_FREE char *child = str_format("%s/%s", dir, entry->d_name);

            list_tree(child, tree);
        }
    }
    if (listing)
        closedir(listing);
    strv_add(tree, dir);
}

static int remove_dir(const char *dir, bool recursive, struct error *err)
{
    AUTO(strv) tree = {0};

    if (rmdir(dir) == 0 || errno == ENOENT)
        return 0;
    if (!recursive)
        return error_sys(err, "cannot remove the cgroup %s", dir);
    list_tree(dir, &tree);
    vec_each (each, &tree)
        if (remove_dir(*each, false, err) < 0)
            return -1;
    return 0;
}

int cgroup_remove(const struct cgroup *group, bool recursive, struct error *err)
{
    int result = 0;

    schema_each (field, &cgroup_schema) {
        char **dir = dir_in(field, group);

        if (dir && remove_dir(*dir, recursive, err) < 0)
            result = -1;
    }
    return result;
}

/* libc's flag stays false after the last of the other threads has gone. */
static bool is_only_thread(void)
{
    struct stat threads;

    return __libc_single_threaded ||
           (stat("/proc/self/task", &threads) == 0 && threads.st_nlink == 3);
}

/* Linux 5.7 and later. It goes round libc, whose locks another thread could be holding. */
static pid_t fork_into(const char *dir)
{
    AUTO_CLOSE int fd = open(dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct clone_args args = {
        .flags = CLONE_INTO_CGROUP, .exit_signal = SIGCHLD, .cgroup = (uint64_t)fd};

    return fd < 0 || !is_only_thread() ? -1 : (pid_t)syscall(SYS_clone3, &args, sizeof args);
}

pid_t cgroup_fork(struct cgroup *group)
{
    pid_t pid = group->unified ? fork_into(group->unified) : -1;

    if (pid == 0)
        free(TAKE(group->unified));
    return pid < 0 ? fork() : pid;
}

int cgroup_join(const struct cgroup *group, struct error *err)
{
    schema_each (field, &cgroup_schema) {
        char **dir = dir_in(field, group);

        /* On v1, moving one's own thread avoids a machine-wide lock that moving a process takes. */
        if (dir && put(*dir, dir == &group->unified ? "cgroup.procs" : "tasks", "0", err) < 0)
            return -1;
    }
    return 0;
}

int cgroup_limit_cpus(const struct cgroup *group, const struct bitmap *cpus, struct error *err)
{
    const char *dir = group->unified_cpuset ? group->unified : group->cpuset;
    AUTO_FREE char *list = bitmap_format(cpus);

    return dir ? put(dir, "cpuset.cpus", list, err) : 0;
}

int cgroup_limit_memory(const struct cgroup *group, struct memory_limit limit, struct error *err)
{
    bool v2 = group->unified_memory;
    const char *dir = v2 ? group->unified : group->memory;
    AUTO_FREE char *memory = str_format("%" PRId64, limit.mib << 20);
    /* v1 limits the sum of the two. */
    AUTO_FREE char *swap =
        str_format("%" PRId64, (MAX(limit.swap_mib, 0) + (v2 ? 0 : limit.mib)) << 20);

    if (!dir || !limit.mib)
        return 0;
    if (put(dir, v2 ? "memory.max" : "memory.limit_in_bytes", memory, err) < 0)
        return -1;
    return limit.swap_mib < 0
               ? 0
               : put_if_there(dir, v2 ? "memory.swap.max" : "memory.memsw.limit_in_bytes", swap,
                              err);
}

int64_t cgroup_oom_kills(const struct cgroup *group)
{
    static const char key[] = "\noom_kill ";
    AUTO_FREE char *events = NULL;

    if (group->unified_memory)
        events = get(group->unified, "memory.events", NULL);
    else if (group->memory)
        events = get(group->memory, "memory.oom_control", NULL);

    const char *line = events ? strstr(events, key) : NULL;
    return line ? strtoll(line + strlen(key), NULL, 10) : 0;
}

static const char *tracking_dir(const struct cgroup *group)
{
    return group->unified ?: group->freezer ?: group->devices ?: group->cpuset;
}

bool cgroup_tracks(const struct cgroup *group)
{
    return tracking_dir(group) != NULL;
}

struct ints cgroup_members(const struct cgroup *group)
{
    struct ints pids = {0};
    AUTO(strv) tree = {0}, lines = {0};

    if (cgroup_tracks(group))
        list_tree(tracking_dir(group), &tree);
    vec_each (dir, &tree) {
        AUTO_FREE char *text = get(*dir, "cgroup.procs", NULL);

        strv_split(&lines, text ?: "", "\n");
    }
    vec_each (line, &lines) {
        int64_t pid;

        /*
         * A process in another pid namespace is listed as 0, which kill() takes for our own group.
         */
        if (str_to_int(*line, 1, INT32_MAX, &pid))
            *vec_push(&pids) = pid;
    }
    return pids;
}

bool cgroup_freeze(const struct cgroup *group, bool frozen)
{
    if (group->unified)
        return put(group->unified, "cgroup.freeze", frozen ? "1" : "0", NULL) == 0;
    return group->freezer &&
           put(group->freezer, "freezer.state", frozen ? "FROZEN" : "THAWED", NULL) == 0;
}

void cgroup_kill(const struct cgroup *group)
{
    if (group->unified && put(group->unified, "cgroup.kill", "1", NULL) == 0)
        return; /* Linux 5.14 and later */

    cgroup_freeze(group, true);
    AUTO(ints) pids = cgroup_members(group);
    vec_each (pid, &pids)
        kill((pid_t)*pid, SIGKILL);
    cgroup_freeze(group, false);
}
