#include "supervisor/notice.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "base/str.h"
#include "model/pattern.h"
#include "os/file.h"

enum {
    WRITE_TIMEOUT_MS = 2000
};

static void append_as_user(const struct supervisor *supervisor, const char *line)
{
    AUTO_FREE char *path =
        pattern_batch_path(&supervisor->plan.launch.job, supervisor->user.name, STDERR_FILENO);

    if (identity_assume(&supervisor->user, NULL) == 0) {
        AUTO_CLOSE int fd = open(path, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

        file_write_all(fd, line, strlen(line));
    }
}

/* In a child, which is given only so long: the file may be on a server that does not answer. */
static void append_to_batch_errors(const struct supervisor *supervisor, const char *line)
{
    int alive[2];

    if (pipe2(alive, O_CLOEXEC) < 0)
        return;

    pid_t pid = fork();
    if (pid == 0) {
        for (int fd = 0; fd < alive[1]; fd++)
            close(fd);
        closefrom(alive[1] + 1);
        append_as_user(supervisor, line);
        _exit(0);
    }
    close(alive[1]);
    if (pid > 0 && poll(&(struct pollfd){.fd = alive[0]}, 1, WRITE_TIMEOUT_MS) == 0)
        kill(pid, SIGKILL);
    close(alive[0]);
}

void notice_give(struct supervisor *supervisor, const char *format, ...)
{
    AUTO_FREE char *text = STR_FORMAT_ARGS(format);
    AUTO_FREE char *line = str_format(NOTICE_PREFIX "%s\n", text);

    notice_write(supervisor, line);
}

void notice_write(struct supervisor *supervisor, char *line)
{
    if (supervisor->plan.launch.step.spec.srun)
        link_send(&supervisor->srun, MSG_NOTICE, &(struct notice){line});
    else
        append_to_batch_errors(supervisor, line);
}
