#include "probe/modprobe.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/str.h"
#include "gpu/mig_caps.h"
#include "os/clock.h"
#include "os/spawn.h"

enum {
    WAIT_MS = 1000,
    RUN_LIMIT_MS = 60 * 1000, /* loading the modules of a large machine is slow */
    REPEAT_MS = 5 * 1000,
    POLL_MS = 5,
};

static bool is_missing(const char *path)
{
    return path && stat(path, &(struct stat){0}) < 0;
}

static void want_capabilities(const struct gpu *slice, struct strv *wanted)
{
    vec_each (file, &slice->more_files) {
        AUTO_FREE char *table = is_missing(file->path) ? mig_caps_read(NULL) : NULL;
        AUTO_FREE char *source = table ? mig_caps_source(table, file->path) : NULL;

        if (source)
            strv_addf(wanted, "-f %s", source);
    }
}

/* Each item is the arguments of one run. Every run also loads the driver. */
static struct strv list_wants(const struct gpu_survey *survey)
{
    struct strv wanted = {0};
    bool any = false;

    vec_each (gpu, &survey->gpus) {
        if (gpu->vendor != GPU_NVIDIA)
            continue;
        any = true;
        if (is_missing(gpu->file))
            strv_addf(&wanted, "-c %" PRId64, gpu->minor);
        want_capabilities(gpu, &wanted);
    }
    if (any && (is_missing("/dev/nvidiactl") || survey->driver_state == DRIVER_NOT_LOADED))
        strv_add(&wanted, "-c 255");
    if (any && is_missing("/dev/nvidia-uvm"))
        strv_add(&wanted, "-u -c 0");
    return wanted;
}

/* Returns whether no run is left. */
static bool await_run(struct modprobe *modprobe, int64_t deadline_ms)
{
    while (modprobe->pid > 0 && waitpid(modprobe->pid, NULL, WNOHANG) == 0) {
        if (clock_steady_ms() - modprobe->started_ms > RUN_LIMIT_MS)
            kill(modprobe->pid, SIGKILL);
        if (clock_until(deadline_ms) == 0)
            return false;
        clock_sleep(POLL_MS);
    }
    modprobe->pid = 0;
    return true;
}

static bool start_run(struct modprobe *modprobe, const char *arguments)
{
    AUTO(strv) argv = {0};

    strv_add(&argv, "nvidia-modprobe");
    strv_split(&argv, arguments, " ");
    strv_add(&modprobe->asked, arguments);
    modprobe->started_ms = clock_steady_ms();
    modprobe->pid = spawn(&(struct spawn){argv.items, NULL, -1, -1}, NULL);
    return modprobe->pid > 0;
}

bool modprobe_supply(struct modprobe *modprobe, const struct gpu_survey *survey)
{
    int64_t now_ms = clock_steady_ms();
    bool ran = false;

    if (!await_run(modprobe, now_ms))
        return false;
    if (now_ms - modprobe->since_ms >= REPEAT_MS) {
        strv_done(&modprobe->asked);
        modprobe->since_ms = now_ms;
    }

    AUTO(strv) wanted = list_wants(survey);
    vec_each (arguments, &wanted) {
        if (strv_contains(&modprobe->asked, *arguments) || !start_run(modprobe, *arguments))
            continue;
        if (!await_run(modprobe, now_ms + WAIT_MS))
            break;
        ran = true;
    }
    return ran;
}

void modprobe_done(struct modprobe *modprobe)
{
    strv_done(&modprobe->asked);
}
