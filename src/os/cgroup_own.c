#include "os/cgroup_own.h"

#include <errno.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/str.h"
#include "os/file.h"

#define ASIDE_NAME "berth-daemons"

static bool list_has(const char *list, const char *separators, const char *word)
{
    AUTO(strv) words = {0};

    strv_split(&words, list ?: "", separators);
    return strv_contains(&words, word);
}

static void read_lines(const char *path, struct strv *lines)
{
    AUTO_FREE char *text = file_read(path, NULL);

    strv_split(lines, text ?: "", "\n");
}

/* Each is "ID:CONTROLLERS:PATH", with no controllers for v2. */
static struct strv memberships_of(pid_t pid)
{
    AUTO_FREE char *path = pid ? str_format("/proc/%d/cgroup", pid) : str_copy("/proc/self/cgroup");
    struct strv lines = {0};

    read_lines(path, &lines);
    return lines;
}

/* Cuts the line up, and returns its PATH or NULL. */
static char *split_membership(char *line, char **controllers)
{
    strsep(&line, ":");
    *controllers = strsep(&line, ":");
    return line;
}

static char *path_of(pid_t pid, const char *controller)
{
    AUTO(strv) lines = memberships_of(pid);

    vec_each (line, &lines) {
        char *controllers, *path = split_membership(*line, &controllers);

        if (path && (controller ? list_has(controllers, ",", controller) : !*controllers))
            return str_copy(path);
    }
    return NULL;
}

/*
 * Where a line of mountinfo shows `path`, if it does. The line is "ID PARENT DEVICE ROOT
 * MOUNT_POINT
 * ... - TYPE SOURCE OPTIONS"; in a container, ROOT is often not the top of the hierarchy.
 */
static char *dir_under_mount(const char *line, const char *controller, const char *path)
{
    AUTO(strv) words = {0};
    struct statfs status;

    strv_split(&words, line, " ");
    if (words.count < 10)
        return NULL;

    const char *root = words.items[3], *mount_point = words.items[4];
    const char *type = words.items[words.count - 3], *options = words.items[words.count - 1];
    const char *below = str_equal(root, "/") ? path : str_after(path, root);
    if (!str_equal(type, controller ? "cgroup" : "cgroup2") || !below ||
        (*below && *below != '/') || (controller && !list_has(options, ",", controller)))
        return NULL;

    /* A later mount may cover this one. */
    AUTO_FREE char *dir = str_format("%s%s", mount_point, str_equal(below, "/") ? "" : below);
    if (statfs(dir, &status) < 0 ||
        status.f_type != (controller ? CGROUP_SUPER_MAGIC : CGROUP2_SUPER_MAGIC))
        return NULL;
    return TAKE(dir);
}

/* `path` may be NULL. */
static char *mounted_dir(const char *controller, const char *path, struct error *err)
{
    AUTO(strv) mounts = {0};

    if (path)
        read_lines("/proc/self/mountinfo", &mounts);
    vec_each (mount, &mounts) {
        char *dir = dir_under_mount(*mount, controller, path);

        if (dir)
            return dir;
    }
    error_set(err, ENOENT, "no %s cgroup is mounted", controller ?: "v2");
    return NULL;
}

char *cgroup_dir_of(pid_t pid, const char *controller, struct error *err)
{
    AUTO_FREE char *path = path_of(pid, controller);

    if (path && !controller && str_equal(basename(path), ASIDE_NAME))
        str_move(&path, file_parent(path));
    return mounted_dir(controller, path, err);
}

char *cgroup_own_dir(const char *controller, struct error *err)
{
    return cgroup_dir_of(0, controller, err);
}

static int move_into(const char *dir, pid_t pid, struct error *err)
{
    AUTO_FREE char *entrance = str_format("%s/cgroup.procs", dir), *number = str_of_int(pid);

    return file_put(entrance, number, err);
}

int cgroup_move_beside(pid_t pid, pid_t anchor, struct error *err)
{
    AUTO(strv) own = memberships_of(pid), wanted = memberships_of(anchor);

    if (!wanted.count)
        return error_set(err, ESRCH, "the jobs' anchor, process %d, has gone", anchor);
    vec_each (line, &wanted) {
        if (strv_contains(&own, *line))
            continue;

        char *controllers, *path = split_membership(*line, &controllers);
        AUTO_FREE char *dir =
            mounted_dir(path && *controllers ? strsep(&controllers, ",") : NULL, path, err);
        if (!dir || move_into(dir, pid, err) < 0)
            return -1;
    }
    return 0;
}

static char *read_setting(const char *dir, const char *name)
{
    AUTO_FREE char *path = str_format("%s/%s", dir, name);

    return file_read(path, NULL);
}

bool cgroup_has_controller(const char *dir, const char *controller)
{
    AUTO_FREE char *controllers = read_setting(dir, "cgroup.controllers");

    return list_has(controllers, " ", controller);
}

/* Asking the kernel is no test: it lets cpuset through, and the children are then unusable. */
bool cgroup_can_delegate(const char *dir)
{
    AUTO_FREE char *type = read_setting(dir, "cgroup.type"); /* only the root has none */
    AUTO_FREE char *members = read_setting(dir, "cgroup.procs");

    return !type || str_equal(members, "");
}

bool cgroup_step_aside(void)
{
    AUTO_FREE char *dir = cgroup_own_dir(NULL, NULL);
    AUTO_FREE char *v1_memory = cgroup_own_dir("memory", NULL);

    if (!dir || v1_memory || cgroup_can_delegate(dir))
        return true;

    AUTO_FREE char *members = read_setting(dir, "cgroup.procs");
    AUTO_FREE char *self = str_format("%d", getpid());
    AUTO_FREE char *aside = str_format("%s/" ASIDE_NAME, dir);
    return str_equal(members, self) && file_make_dirs(aside, 0755, NULL) == 0 &&
           move_into(aside, getpid(), NULL) == 0;
}
