/* berth-supervisor: the agent starts one as its nursery, and each fork of that runs one step. */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/crash.h"
#include "base/log.h"
#include "base/str.h"
#include "os/clock.h"
#include "os/spawn.h"
#include "supervisor/hindrance.h"
#include "supervisor/nursery.h"
#include "supervisor/supervisor.h"
#include "supervisor/watch.h"

enum {
    RETRY_MS = 1000,
    LAST_WORDS_MS = 1000, /* for an srun that is not reading */
};

static void supervise(struct supervisor *supervisor)
{
    AUTO(error) unmarked = {0}, unread = {0};

    crash_point("supervisor/before-mark");
    spool_mark_started(supervisor->dir, &unmarked);
    crash_point("supervisor/after-mark");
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
static void record_end(struct supervisor *supervisor)
{
    AUTO(error) err = {0};

    while (spool_write_end(supervisor->dir, &supervisor->end, &err) < 0) {
        AUTO_FREE char *text = str_format("it has ended, but %s", err.text);

        hindrance_tell(supervisor, text);
        if (err.code == ENOENT)
            return; /* the spool has been removed */
        watch_pause(supervisor, RETRY_MS);
    }
}

static void run_step(const char *dir, const struct order *order, struct memo *memo)
{
    AUTO(supervisor) supervisor;

    supervisor_init(&supervisor, dir, order, memo);
    supervise(&supervisor);
    crash_point("supervisor/before-exit-record");
    record_end(&supervisor);
    crash_point("supervisor/after-exit-record");
    link_send(&supervisor.srun, MSG_STEP_DONE, &supervisor.end);
    link_drain(&supervisor.srun, LAST_WORDS_MS);
    supervisor_hang_up(&supervisor);
#ifndef __SANITIZE_ADDRESS__
    _exit(0); /* freeing would copy pages, and exit() would map each library's destructors */
#endif
}

int main(int argc, char **argv)
{
    int channel_fd = spawn_channel();
    struct order order;
    struct memo memo;

    if (argc != 2 || strlen(basename(argv[1])) != ORDER_NAME_BYTES || channel_fd < 0 ||
        chdir("/") < 0) {
        log_error("the agent starts this program");
        return 1;
    }
    signal(SIGPIPE, SIG_IGN);
    memo_init(&memo);
    if (nursery_serve(channel_fd, argv[1], &order, &memo))
        run_step(argv[1], &order, &memo);
    memo_done(&memo);
    return 0;
}
