/* berth-supervisor DIR: runs the step whose plan is in DIR. The agent starts it. */
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/log.h"
#include "os/clock.h"
#include "os/spawn.h"
#include "supervisor/supervisor.h"

enum {
    RETRY_MS = 1000,
    LAST_WORDS_MS = 1000, /* for an srun that is not reading */
};

static void supervise(struct supervisor *supervisor)
{
    AUTO(error) unmarked = {0}, unread = {0};

    spool_mark_started(supervisor->dir, &unmarked);
    spool_read_plan(supervisor->dir, &supervisor->plan, &unread);
    if (unmarked.code == EEXIST)
        supervisor_recover(supervisor);
    else if (unmarked.text || unread.text)
        supervisor->end = spool_node_failure(unmarked.text ? &unmarked : &unread);
    else
        supervisor_run(supervisor);
    supervisor->end.at_ms = clock_wall_ms();
}

/* Nothing else knows how the step ended, so a full disk is waited out. */
static void record_end(const struct supervisor *supervisor)
{
    AUTO(error) err = {0};

    for (int tries = 0; spool_write_end(supervisor->dir, &supervisor->end, &err) < 0; tries++) {
        if (tries == 0)
            log_error("%s", err.text);
        if (err.code == ENOENT)
            return; /* the spool has been removed */
        clock_sleep(RETRY_MS);
    }
}

int main(int argc, char **argv)
{
    AUTO(supervisor) supervisor;

    supervisor_init(&supervisor, argc == 2 ? argv[1] : NULL, spawn_channel());
    if (!supervisor.dir || supervisor.listener_fd < 0 || chdir("/") < 0) {
        log_error("the agent starts this program");
        return 1;
    }
    signal(SIGPIPE, SIG_IGN);
    supervise(&supervisor);
    record_end(&supervisor);
    link_send(&supervisor.srun, MSG_STEP_DONE, &supervisor.end);
    link_drain(&supervisor.srun, LAST_WORDS_MS);
    return 0;
}
