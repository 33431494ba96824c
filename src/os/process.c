#include "os/process.h"

#include <inttypes.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/str.h"
#include "os/file.h"

struct lineage {
    int64_t pid;
    int64_t parent;
};

enum {
    NAME_BYTES = 15,
    DEPTH_MAX = 4096
};

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum {
    STAT_PARENT = 4,
    STAT_FAULTS = 12, /* its own, and then its children's */
    STAT_TIMES = 14,  /* user and system, likewise */
    STAT_VM = 23,
    STAT_RSS = 24,
};

/* The line is "PID (NAME) STATE PARENT ...", and NAME can hold anything. `name` may be NULL. */
static int64_t parent_of(int64_t pid, char **name)
{
    AUTO_FREE char *path = str_format("/proc/%" PRId64 "/stat", pid);
    AUTO_FREE char *line = file_read(path, NULL);
    const char *start = line ? strchr(line, '(') : NULL, *end = start ? strrchr(start, ')') : NULL;

    if (name)
        *name = end ? str_copy_n(start + 1, (size_t)(end - start - 1)) : NULL;
    return end && strlen(end) > 4 ? strtoll(end + 4, NULL, 10) : 0;
}

/* What follows `key` in its status file, or NULL. */
static char *status_of(int64_t pid, const char *key)
{
    AUTO_FREE char *path = str_format("/proc/%" PRId64 "/status", pid),
                   *text = file_read(path, NULL);
    const char *line = text ? strstr(text, key) : NULL;

    return str_copy(line ? line + strlen(key) : NULL);
}

static bool is_trusted(int64_t pid)
{
    AUTO_FREE char *uids = status_of(pid, "\nUid:");
    int64_t uid = uids ? strtoll(uids, NULL, 10) : -1;

    return uid == 0 || uid == geteuid();
}

bool process_descends_from(int64_t pid, const char *program)
{
    for (int depth = 0; pid > 1 && depth < DEPTH_MAX; depth++) {
        AUTO_FREE char *name = NULL;
        int64_t parent = parent_of(pid, &name);

        if (name && strncmp(name, program, NAME_BYTES) == 0 && is_trusted(pid))
            return true;
        pid = parent;
    }
    return false;
}

struct ints process_descendants(void)
{
    AUTO(strv) names = {0};
    VEC(struct lineage) all = {0};
    struct ints found = {0};
    int64_t pid;

    file_list_dir("/proc", &names, NULL);
    vec_each (name, &names)
        if (str_to_int(*name, 1, INT32_MAX, &pid))
            *vec_push(&all) = (struct lineage){pid, parent_of(pid, NULL)};

    *vec_push(&found) = getpid();
    for (size_t next = 0; next < found.count; next++) {
        vec_each (process, &all) {
            if (process->parent == found.items[next]) {
                *vec_push(&found) = process->pid;
                process->parent = 0; /* the list is not of one moment, so it could hold a loop */
            }
        }
    }
    vec_remove(&found, 0);
    vec_free(&all);
    return found;
}

int64_t process_parent(int64_t pid)
{
    return parent_of(pid, NULL);
}

static int64_t number_after(const char *text, const char *label)
{
    const char *found = strstr(text ?: "", label);

    return found ? strtoll(found + strlen(label), NULL, 10) : 0;
}

/* Returns how many bytes it took to find out. */
static int64_t read_io(int64_t pid, struct process_cost *cost)
{
    AUTO_FREE char *path = str_format("/proc/%" PRId64 "/io", pid);
    AUTO_FREE char *text = file_read(path, NULL);

    cost->read_bytes = number_after(text, "rchar:");
    cost->written_bytes = number_after(text, "wchar:");
    return text ? (int64_t)strlen(text) + 1 : 0;
}

struct process_cost process_cost(int64_t pid)
{
    AUTO_FREE char *path = str_format("/proc/%" PRId64 "/stat", pid);
    AUTO_FREE char *line = file_read(path, NULL);
    char *next = line ? strrchr(line, ')') : NULL;
    int64_t field[STAT_RSS + 1] = {0};

    if (!next || strlen(next) < 4)
        return (struct process_cost){0};
    next += 4;
    for (int i = STAT_PARENT; i <= STAT_RSS; i++)
        field[i] = strtoll(next, &next, 10);

    int64_t ticks =
        field[STAT_TIMES] + field[STAT_TIMES + 1] + field[STAT_TIMES + 2] + field[STAT_TIMES + 3];
    struct process_cost cost = {
        .cpu_ms = ticks * 1000 / sysconf(_SC_CLK_TCK),
        .rss_kib = field[STAT_RSS] * (sysconf(_SC_PAGESIZE) / 1024),
        .vm_kib = field[STAT_VM] / 1024,
        .major_faults = field[STAT_FAULTS] + field[STAT_FAULTS + 1],
    };
    read_io(pid, &cost);
    return cost;
}

/* Only root may read a zombie's counts of bytes, but reaping it adds them to our own. */
struct process_cost process_reap(int pid, int *status)
{
    struct process_cost before, cost = {0};
    struct rusage usage = {0};
    struct timeval time;
    int64_t overhead = read_io(getpid(), &before);

    wait4(pid, status, __WALL, &usage);
    read_io(getpid(), &cost);
    timeradd(&usage.ru_utime, &usage.ru_stime, &time);
    cost.cpu_ms = (int64_t)time.tv_sec * 1000 + time.tv_usec / 1000;
    cost.rss_kib = usage.ru_maxrss;
    cost.major_faults = usage.ru_majflt;
    cost.read_bytes -= before.read_bytes + overhead;
    cost.written_bytes -= before.written_bytes;
    return cost;
}

bool process_is_ours(int64_t pid)
{
    for (int depth = 0; pid > 1 && depth < DEPTH_MAX; depth++)
        if ((pid = process_parent(pid)) == getpid())
            return true;
    return false;
}

bool process_is_alive(int64_t pid)
{
    AUTO_FREE char *state = status_of(pid, "\nState:\t");

    return state && *state != 'Z';
}

bool process_handles(int64_t pid, int signal)
{
    AUTO_FREE char *caught = status_of(pid, "\nSigCgt:"), *ignored = status_of(pid, "\nSigIgn:");

    return caught && ignored &&
           (strtoull(caught, NULL, 16) | strtoull(ignored, NULL, 16)) >> (signal - 1) & 1;
}
