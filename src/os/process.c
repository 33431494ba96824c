#include "os/process.h"

#include <inttypes.h>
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

bool process_descends_from(int64_t pid, const char *program)
{
    for (int depth = 0; pid > 1 && depth < DEPTH_MAX; depth++) {
        AUTO_FREE char *name = NULL;

        pid = parent_of(pid, &name);
        if (name && strncmp(name, program, NAME_BYTES) == 0)
            return true;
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
