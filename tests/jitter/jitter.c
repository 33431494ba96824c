/*
 * Linked into a program, it pauses now and then just before the program tells another of something,
 * as a busy machine would once in a thousand runs. These functions take the place of libc's, for
 * the program's libraries too.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum {
    ONE_IN = 8,
    PAUSE_MAX_US = 100 * 1000,
    /* A thread may pause this much at once, and then for a quarter of the time. */
    BURST_US = 200 * 1000,
    TIME_PER_PAUSE = 4,
};

static void jitter(void)
{
    static _Thread_local int64_t paid_until_us;
    struct timespec now;
    int saved = errno;

    clock_gettime(CLOCK_MONOTONIC, &now);

    int64_t now_us = now.tv_sec * 1000 * 1000 + now.tv_nsec / 1000;
    uint32_t random = (uint32_t)((uint64_t)now.tv_nsec * 0x9e3779b97f4a7c15 >> 32);
    int64_t pause_us = random / ONE_IN % PAUSE_MAX_US;

    if (random % ONE_IN || paid_until_us > now_us + (int64_t)BURST_US * TIME_PER_PAUSE)
        return;
    paid_until_us = (paid_until_us > now_us ? paid_until_us : now_us) + pause_us * TIME_PER_PAUSE;
    nanosleep(&(struct timespec){.tv_nsec = pause_us * 1000}, NULL);
    errno = saved;
}

#define LATE(name, ...) (jitter(), syscall(SYS_##name, __VA_ARGS__))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved */
ssize_t write(int fd, const void *bytes, size_t length)
{
    return LATE(write, fd, bytes, length);
}

ssize_t writev(int fd, const struct iovec *parts, int count)
{
    return LATE(writev, fd, parts, count);
}

ssize_t send(int fd, const void *bytes, size_t length, int flags)
{
    return LATE(sendto, fd, bytes, length, flags, NULL, 0);
}

ssize_t sendmsg(int fd, const struct msghdr *message, int flags)
{
    return LATE(sendmsg, fd, message, flags);
}

int kill(pid_t pid, int signal)
{
    return (int)LATE(kill, pid, signal);
}

int execve(const char *path, char *const args[], char *const env[])
{
    return (int)LATE(execve, path, args, env);
}

int renameat(int old_dir, const char *old_path, int new_dir, const char *new_path)
{
    return (int)LATE(renameat2, old_dir, old_path, new_dir, new_path, 0);
}

int rename(const char *old_path, const char *new_path)
{
    return renameat(AT_FDCWD, old_path, AT_FDCWD, new_path);
}

int unlinkat(int dir, const char *path, int flags)
{
    return (int)LATE(unlinkat, dir, path, flags);
}

int rmdir(const char *path)
{
    return unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
}

/* A pause here lets events pile up, so that they are seen in another order. */
int poll(struct pollfd *fds, nfds_t count, int timeout_ms)
{
    struct timespec timeout = {timeout_ms / 1000, timeout_ms % 1000 * 1000L * 1000};

    return (int)LATE(ppoll, fds, count, timeout_ms < 0 ? NULL : &timeout, NULL, 0);
}

int epoll_wait(int fd, struct epoll_event *events, int most, int timeout_ms)
{
    return (int)LATE(epoll_pwait, fd, events, most, timeout_ms, NULL, 0);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
