#include "os/process.h"

#include <unistd.h>

#include "base/str.h"
#include "os/file.h"

struct lineage {
    int64_t pid;
    int64_t parent;
};

/* The line is "PID (NAME) STATE PARENT ...", and NAME can hold anything. */
static int64_t parent_of(const char *pid)
{
    AUTO_FREE char *path = str_format("/proc/%s/stat", pid);
    AUTO_FREE char *line = file_read(path, NULL);
    const char *name_end = line ? strrchr(line, ')') : NULL;

    return name_end && strlen(name_end) > 4 ? strtoll(name_end + 4, NULL, 10) : 0;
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
            *vec_push(&all) = (struct lineage){pid, parent_of(*name)};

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
