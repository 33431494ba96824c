#include "supervisor/nursery.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/crash.h"
#include "base/log.h"
#include "base/str.h"
#include "os/file.h"
#include "proto/codec.h"
#include "spool/spool.h"

/* A look-up would load them too, but it can hang, and every launch on the node would with it. */
static void load_nss_modules(void)
{
    AUTO_FREE char *text = file_read("/etc/nsswitch.conf", NULL);
    AUTO(strv) lines = {0}, words = {0};

    strv_split(&lines, text ?: "", "\n");
    vec_each (line, &lines) {
        const char *services = str_after(*line, "passwd:") ?: str_after(*line, "group:");

        (*line)[strcspn(*line, "#")] = '\0';
        strv_split(&words, services ?: "", " \t");
    }
    vec_each (word, &words) {
        AUTO_FREE char *module = str_format("libnss_%s.so.2", *word);

        if (!str_equal(*word, "files")) /* libc has that one, and each library slows a fork */
            dlopen(module, RTLD_LAZY);
    }
}

/* Does once what every supervisor would repeat. The text has the linker bind what jansson calls. */
static void warm_up(void)
{
    AUTO(payload) payload = {0};

    load_nss_modules();
    codec_from_text(&payload_schema, "{\"script\":\"\\n\"}", &payload, NULL);
}

/* A step that has started may have left processes, so the agent must go on trying to clear up. */
static void fail_order(const char *dir, const struct order *order)
{
    AUTO(error) err = {0};

    error_sys(&err, "cannot start a supervisor");
    log_error("%s: %s", order->name, err.text);

    AUTO_FREE char *step_dir = str_format("%.*s%s", (int)(basename(dir) - dir), dir, order->name);
    AUTO(step_end) end = spool_node_failure(&err);
    if (spool_mark_started(step_dir, NULL) == 0)
        spool_write_end(step_dir, &end, NULL);
}

bool nursery_serve(int channel_fd, char *dir, struct order *order, struct memo *memo)
{
    AUTO_CLOSE int fd = channel_fd;
    AUTO(error) err = {0};

    warm_up();
    signal(SIGCHLD, SIG_IGN); /* the agent learns of their ends from their sockets */
    for (; order_receive(fd, order, &err) == 0; order_done(order)) {
        memo_collect(memo);
        crash_point("nursery/before-fork");

        pid_t pid = fork();
        if (pid < 0)
            fail_order(dir, order);
        if (pid == 0) {
            signal(SIGCHLD, SIG_DFL);
            memcpy(basename(dir), order->name, sizeof order->name);
            return true;
        }
        crash_point("nursery/after-fork");
    }
    if (err.code != ECONNRESET)
        log_error("%s", err.text);
    return false;
}
