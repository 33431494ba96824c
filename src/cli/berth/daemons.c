#include "cli/berth/daemons.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/str.h"
#include "os/clock.h"
#include "os/daemon.h"
#include "os/file.h"
#include "os/spawn.h"

enum {
    START_TIMEOUT_MS = 120 * 1000,
    STOP_TIMEOUT_MS = 30 * 1000,
    REPORT_MAX_BYTES = 1 << 20,
};

pid_t daemons_find(const struct layout *layout, const char *name, struct error *err)
{
    AUTO_FREE char *pid_file = layout_pid_file(layout, name);
    pid_t pid = daemon_find(pid_file, err);

    if (pid < 0 && err->code == EACCES)
        error_hint(err, "The cluster in %s is another user's.", layout->run_dir);
    return pid;
}

static int await_report(int fd, const char *name, const char *log, struct error *err)
{
    AUTO(buf) report = {0};

    if (poll(&(struct pollfd){fd, POLLIN}, 1, START_TIMEOUT_MS) == 0)
        return error_set(err, ETIMEDOUT, "the %s is not ready after %d s; see %s", name,
                         START_TIMEOUT_MS / 1000, log);
    file_read_fd(fd, REPORT_MAX_BYTES, &report, NULL);
    if (!report.length)
        return error_set(err, ECHILD, "the %s ended as it started; see %s", name, log);
    if (!str_equal(report.data, DAEMON_READY))
        return error_set(err, EIO, "the %s cannot start: %s", name, report.data);
    return 0;
}

pid_t daemons_start(const struct layout *layout, const char *name, const struct strv *command,
                    struct error *err)
{
    AUTO_FREE char *log = layout_log_file(layout, name);
    AUTO_CLOSE int log_fd = layout_open_log(layout, name, err);
    int ends[2];

    if (log_fd < 0)
        return -1;
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_sys(err, "cannot make a pipe");

    AUTO_CLOSE int report_fd = ends[0];
    pid_t pid = spawn(&(struct spawn){command->items, NULL, log_fd, ends[1]}, err);
    close(ends[1]);
    if (pid < 0 || await_report(report_fd, name, log, err) == 0)
        return pid;
    kill(pid, SIGTERM);
    if (err->code != ETIMEDOUT)
        waitpid(pid, NULL, 0); /* so that the next `berth up` does not take it for running */
    return -1;
}

int daemons_stop(const struct layout *layout, const char *name, struct error *err)
{
    pid_t pid = daemons_find(layout, name, err);
    int64_t deadline_ms = clock_steady_ms() + STOP_TIMEOUT_MS;

    if (pid <= 0)
        return pid;
    if (kill(pid, SIGTERM) < 0 && errno != ESRCH)
        return error_sys(err, "cannot stop the %s, process %d", name, pid);
    while (daemons_find(layout, name, err) == pid) {
        if (clock_until(deadline_ms) == 0)
            return error_set(err, ETIMEDOUT,
                             "the %s has not stopped after %d s\n`kill -9 %d` loses nothing.", name,
                             STOP_TIMEOUT_MS / 1000, pid);
        clock_sleep(2);
    }
    return 1;
}
