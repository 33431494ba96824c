#include "os/daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/str.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/rlimit.h"

int daemon_begin(const char *pid_file, struct error *err)
{
    /* Private, because whoever can read it can lock it. */
    AUTO_CLOSE int fd = open(pid_file, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);

    umask(022);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* a file that cannot grow is an error like any other */
    signal(SIGUSR2, SIG_IGN); /* sites send it to Slurm's daemons when they rotate the logs */
    rlimit_raise_open_files();
    if (fd < 0)
        return error_sys(err, "cannot open %s", pid_file);
    if (fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK}) < 0)
        return error_set(err, EALREADY, "it is already running: %s is locked", pid_file);
    if (ftruncate(fd, 0) < 0 || dprintf(fd, "%d\n", getpid()) < 0)
        return error_sys(err, "cannot write %s", pid_file);
    fd_take(&fd);
    return 0;
}

/* A link beside the pid file, which tells the daemon where the copy is. */
static char *link_to_copy(const char *pid_file)
{
    return str_format("%s.copy", pid_file);
}

int daemon_copy_pid(const char *pid_file, const char *path, pid_t pid, struct error *err)
{
    AUTO_FREE char *copy = file_absolute(path, err);

    if (!copy)
        return -1;

    AUTO_FREE char *dir = file_parent(copy), *line = str_format("%d\n", pid);
    AUTO_FREE char *link = link_to_copy(pid_file);
    unlink(link);
    if (symlink(copy, link) < 0)
        return error_sys(err, "cannot make %s", link);
    return file_make_dirs(dir, 0755, err) ?: file_replace(copy, line, 0644, false, err);
}

void daemon_end(const char *pid_file)
{
    AUTO_FREE char *link = link_to_copy(pid_file), *own = str_format("%d", getpid());
    AUTO_FREE char *copy = realpath(link, NULL), *text = file_read(link, NULL);

    if (copy && str_equal(text, own))
        unlink(copy);
    unlink(link);
}

int daemon_lock_dir(const char *dir, struct error *err)
{
    AUTO_CLOSE int fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* A daemon that was just killed lets go of its pid file a moment before this. */
    int64_t deadline_ms = clock_steady_ms() + 1000;

    if (fd < 0)
        return error_sys(err, "cannot open %s", dir);
    while (flock(fd, LOCK_EX | LOCK_NB) < 0) {
        if (clock_until(deadline_ms) == 0)
            return error_set(
                err, EBUSY,
                "another daemon is using %s, and its run directory is gone or elsewhere\n"
                "End that daemon with kill; running jobs are not harmed.",
                dir);
        clock_sleep(10);
    }
    fd_take(&fd);
    return 0;
}

void daemon_report(int *channel_fd, const char *failure)
{
    const char *text = failure ?: DAEMON_READY;

    if (*channel_fd >= 0)
        file_write_all(*channel_fd, text, strlen(text));
    fd_close_at(channel_fd);
}

pid_t daemon_find(const char *pid_file, struct error *err)
{
    AUTO_CLOSE int fd = open(pid_file, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    struct flock lock = {.l_type = F_WRLCK};

    if (fd < 0 && errno == ENOENT)
        return 0;
    if (fd < 0 || fcntl(fd, F_GETLK, &lock) < 0)
        return error_sys(err, "cannot read %s", pid_file);
    if (lock.l_type == F_UNLCK)
        return 0;
    if (lock.l_pid <= 0)
        return error_set(err, EPERM, "%s is held from another pid namespace", pid_file);
    return lock.l_pid;
}
