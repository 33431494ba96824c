/*
 * berth-probe [--detect=MODE] [--watch [--sample]]: looks at the hardware, and reports on its
 * channel. It is the only process that loads a vendor's library, so a driver that hangs or crashes
 * costs nothing else.
 *
 * berth-probe --adjust: carries out the one ADJUST_GPU that it is sent.
 */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/crash.h"
#include "base/log.h"
#include "base/str.h"
#include "gpu/nvml_adjust.h"
#include "os/spawn.h"
#include "probe/topology.h"
#include "probe/watch.h"
#include "proto/frame.h"

static bool has_channel(void)
{
    struct stat status;

    return fstat(SPAWN_CHANNEL_FD, &status) == 0 && S_ISSOCK(status.st_mode);
}

struct request {
    enum autodetect mode;
    bool watch;
    bool sample;
};

static enum autodetect mode_named(const char *name)
{
    for (enum autodetect mode = 0; autodetect_names[mode]; mode++)
        if (str_equal(name, autodetect_names[mode]))
            return mode;
    return AUTODETECT_UNSET;
}

static int parse_arguments(struct request *request, char **words, struct error *err)
{
    for (; *words; words++) {
        if (str_equal(*words, "--watch"))
            request->watch = true;
        else if (str_equal(*words, "--sample"))
            request->sample = true;
        else if (!(request->mode = mode_named(str_after(*words, "--detect="))))
            return error_set(err, EINVAL,
                             "berth-probe does not know '%s'\n"
                             "Install all of Berth's programs from one build.",
                             *words);
    }
    return 0;
}

/* The machine goes first, so that a node can run CPU jobs whatever the driver does. */
static int report(const struct request *request, struct error *err)
{
    AUTO(machine) machine = {0};
    struct finder finder = {request->mode, &machine};

    crash_point("probe/before-machine");
    if (topology_read(&machine, err) < 0 ||
        frame_send(SPAWN_CHANNEL_FD, MSG_MACHINE, &machine, err) < 0)
        return -1;
    crash_point("probe/after-machine");
    if (request->watch) {
        watch_run(&finder, SPAWN_CHANNEL_FD, request->sample);
        return 0;
    }

    AUTO(gpu_survey) survey = finder_look(&finder);
    return frame_send(SPAWN_CHANNEL_FD, MSG_GPU_SURVEY, &survey, err);
}

/* Whoever asked is not its parent, and kills it if it takes too long. */
static int adjust(void)
{
    AUTO(gpu_adjustment) adjustment = {0};
    AUTO(notice) report = {0};
    AUTO(error) err = {0};

    if (frame_expect(SPAWN_CHANNEL_FD, MSG_ADJUST_GPU, &adjustment, -1, &err) < 0 ||
        nvml_adjust(&adjustment, &report.text, &err) < 0)
        return frame_send(SPAWN_CHANNEL_FD, MSG_ERROR, &(struct refusal){err.code, err.text}, NULL);
    return frame_send(SPAWN_CHANNEL_FD, MSG_NOTICE, &report, NULL);
}

int main(int argc, char **argv)
{
    struct request request = {AUTODETECT_FULL};
    AUTO(error) err = {0};

    if (!has_channel()) {
        fputs("berth-probe is started by Berth's other programs. To see what it finds, run "
              "`berth gpus`.\n",
              stderr);
        return 2;
    }
    if (argc == 2 && str_equal(argv[1], "--adjust"))
        _exit(adjust() < 0);
    /* A stuck probe must not outlive whoever asked. If they have gone already, sending fails. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (parse_arguments(&request, argv + (argc > 0), &err) < 0 || report(&request, &err) < 0) {
        log_error("%s", err.text);
        frame_send(SPAWN_CHANNEL_FD, MSG_ERROR, &(struct refusal){err.code, err.text}, NULL);
        return 1;
    }
    /* NVML's clean-up at exit could wait for a thread that is stuck in it. */
    _exit(0);
}
