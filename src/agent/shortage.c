#include "agent/shortage.h"

#include <fcntl.h>
#include <unistd.h>

#include "agent/agent.h"
#include "base/log.h"
#include "base/str.h"

enum {
    TRIAL_MS = 1000,
    TRIAL_FILES = 16, /* more descriptors and inodes than a launch takes */
    TRIAL_FILE_BYTES = 16 << 10,
};

static int open_nameless(const char *path, size_t bytes)
{
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

    return fd < 0 || unlink(path) < 0 || posix_fallocate(fd, 0, (off_t)bytes) ? -1 : fd_take(&fd);
}

/* A script is in the spool twice: in the plan, and as a file. */
static bool has_room(const struct agent *agent)
{
    AUTO_FREE char *path = str_format("%s/trial", agent->layout.spool_dir);
    size_t bytes = TRIAL_FILE_BYTES + 2 * agent->shortage.bytes / TRIAL_FILES;
    int fds[TRIAL_FILES], count = 0;

    while (count < TRIAL_FILES && (fds[count] = open_nameless(path, bytes)) >= 0)
        count++;
    for (int i = 0; i < count; i++)
        close(fds[i]);
    return count == TRIAL_FILES;
}

static void on_trial(uv_timer_t *timer)
{
    struct agent *agent = timer->data;

    if (!has_room(agent))
        return;
    log_info("there are room and descriptors for new steps again");
    uv_timer_stop(timer);
    free(TAKE(agent->shortage.cause));
    shortage_tell(agent);
}

void shortage_init(struct agent *agent)
{
    uv_timer_init(&agent->loop.uv, &agent->shortage.trial);
    agent->shortage.trial.data = agent;
}

void shortage_begin(struct agent *agent, const char *cause, size_t bytes)
{
    str_set(&agent->shortage.cause, cause);
    agent->shortage.bytes = bytes;
    uv_timer_start(&agent->shortage.trial, on_trial, TRIAL_MS, TRIAL_MS);
    shortage_tell(agent);
}

void shortage_tell(struct agent *agent)
{
    agent_send(agent, MSG_SHORTAGE, &(struct notice){agent->shortage.cause});
}
