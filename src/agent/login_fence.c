#include "agent/login_fence.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "base/str.h"
#include "os/cgroup_own.h"
#include "proto/codec.h"

/* In hybrid mode systemd mounts v2 one level down. */
static char *dir_of(const char *wanted)
{
    bool is_hybrid = access("/sys/fs/cgroup/unified/cgroup.procs", F_OK) == 0;

    if (*wanted == '/')
        return realpath(wanted, NULL) ?: str_copy(wanted);
    return str_format("/sys/fs/cgroup/%s%s", is_hybrid ? "unified/" : "", wanted);
}

static int check_apart(const char *dir, struct error *err)
{
    AUTO_FREE char *own = cgroup_own_dir(NULL, NULL);
    const char *below = str_after(own ?: "", dir);

    if (below && (!*below || *below == '/'))
        return error_set(err, EINVAL,
                         "Berth itself runs in %s, so its jobs would be fenced too\n"
                         "Start it as a service, or with `systemd-run --scope --slice=system`.",
                         dir);
    return 0;
}

/* The new fence goes on before the old one comes off. */
static int put_on(struct login_fence *fence, const char *dir, const struct fence *gpus,
                  struct error *err)
{
    AUTO_FREE char *devices = codec_to_text(&fence_schema, gpus);
    struct stat status;

    if (stat(dir, &status) < 0)
        return error_sys(err, "cannot find the cgroup %s", dir);

    /* A cgroup that is made anew under the same name has another inode. */
    AUTO_FREE char *around = str_format("%ju %s", (uintmax_t)status.st_ino, devices);
    if (str_equal(around, fence->around))
        return 0;

    int fd = check_apart(dir, err) ?: fence_hold(gpus, dir, err);
    if (fd < 0)
        return -1;
    if (!fence->is_on)
        log_info("the processes in %s are fenced off the GPUs", dir);
    login_fence_done(fence);
    *fence = (struct login_fence){true, fd, TAKE(around)};
    return 0;
}

int login_fence_follow(struct login_fence *fence, const char *wanted, const struct fence *gpus,
                       struct error *err)
{
    AUTO_FREE char *dir = wanted ? dir_of(wanted) : NULL;

    if (dir && put_on(fence, dir, gpus, err) == 0)
        return 0;
    if (fence->is_on)
        log_info("logins are no longer fenced off the GPUs");
    login_fence_done(fence);
    return dir ? -1 : 0;
}

void login_fence_done(struct login_fence *fence)
{
    if (fence->is_on)
        close(fence->fd);
    free(TAKE(*fence).around);
}
