#include "os/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/str.h"
#include "os/file.h"

static void plan_descriptors(posix_spawn_file_actions_t *actions, const struct spawn *how)
{
    posix_spawn_file_actions_init(actions);
    if (how->output_fd < 0)
        posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    else
        posix_spawn_file_actions_adddup2(actions, how->output_fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(actions, STDOUT_FILENO, STDERR_FILENO);
    if (how->channel_fd >= 0)
        posix_spawn_file_actions_adddup2(actions, how->channel_fd, SPAWN_CHANNEL_FD);
    if (how->converses)
        posix_spawn_file_actions_adddup2(actions, STDOUT_FILENO, STDIN_FILENO);
    else
        posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(actions, SPAWN_CHANNEL_FD + (how->channel_fd >= 0));
}

static void plan_attributes(posix_spawnattr_t *attributes)
{
    sigset_t signals;

    posix_spawnattr_init(attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
    memset(&signals, 0xff, sizeof signals); /* sigfillset() would leave two of glibc's ignored */
    posix_spawnattr_setsigdefault(attributes, &signals);
    posix_spawnattr_setflags(attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

pid_t spawn(const struct spawn *how, struct error *err)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    pid_t pid;

    plan_descriptors(&actions, how);
    plan_attributes(&attributes);
    int code =
        posix_spawnp(&pid, how->argv[0], &actions, &attributes, how->argv, how->env ?: environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return code ? error_set(err, code, "cannot start %s: %s", how->argv[0], strerror(code)) : pid;
}

/* Returns the pid, or an errno value negated. */
static pid_t spawn_from_child(const struct spawn *how)
{
    pid_t *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (shared == MAP_FAILED)
        return -errno;
    *shared = -ECHILD;

    pid_t child = fork();
    if (child == 0) {
        struct error err = {0};
        pid_t pid = spawn(how, &err);

        *shared = pid < 0 ? -err.code : pid;
        _exit(0);
    }

    pid_t result = child < 0 ? -errno : (TEMP_FAILURE_RETRY(waitpid(child, NULL, 0)), *shared);
    munmap(shared, sizeof *shared);
    return result;
}

pid_t spawn_orphan(const struct spawn *how, struct error *err)
{
    int adopts = 0;

    prctl(PR_GET_CHILD_SUBREAPER, &adopts);
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    pid_t pid = spawn_from_child(how);
    prctl(PR_SET_CHILD_SUBREAPER, adopts);
    return pid < 0 ? error_set(err, -pid, "cannot start %s: %s", how->argv[0], strerror(-pid))
                   : pid;
}

int spawn_channel(void)
{
    return fcntl(SPAWN_CHANNEL_FD, F_SETFD, FD_CLOEXEC) < 0 ? -1 : SPAWN_CHANNEL_FD;
}

void spawn_become(char *const *argv)
{
    execvp(argv[0], argv);
    if (errno == ENOENT && !strchr(argv[0], '/'))
        execv(argv[0], argv);
}

char *spawn_own_dir(struct error *err)
{
    char path[PATH_MAX + 1] = "";

    /* Not realpath(): after an upgrade the link ends in " (deleted)" and leads nowhere. */
    if (readlink("/proc/self/exe", path, PATH_MAX) < 0) {
        error_sys(err, "cannot find Berth's programs through /proc/self/exe");
        return NULL;
    }
    return file_parent(path);
}

int spawn_become_own(const char *name, const char *const *arguments, struct error *err)
{
    AUTO_FREE char *dir = spawn_own_dir(err);
    AUTO(strv) argv = {0};

    if (!dir)
        return -1;
    strv_addf(&argv, "%s/%s", dir, name);
    strv_add_all(&argv, (char *const *)arguments);
    execv(argv.items[0], argv.items);
    return error_sys(err, "cannot start %s", argv.items[0]);
}

char *spawn_admin_path(void)
{
    AUTO_FREE char *dir = spawn_own_dir(NULL);

    return str_format("PATH=%s:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
                      dir ?: "/bin");
}

int spawn_probe(const char *detect, enum probe_span span, int output_fd, pid_t *pid,
                struct error *err)
{
    AUTO_FREE char *dir = spawn_own_dir(err);
    int pair[2];

    if (!dir)
        return -1;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
        return error_sys(err, "cannot make a socket for the probe");

    AUTO_CLOSE int ours = pair[0], theirs = pair[1];
    AUTO_FREE char *program = str_format("%s/berth-probe", dir);
    AUTO_FREE char *sources = str_format("--detect=%s", detect);
    char *argv[] = {program, sources, span >= PROBE_WATCH ? "--watch" : NULL,
                    span == PROBE_SAMPLE ? "--sample" : NULL, NULL};

    *pid = spawn(&(struct spawn){argv, NULL, output_fd, theirs}, err);
    return *pid < 0 ? -1 : fd_take(&ours);
}
