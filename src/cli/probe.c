#include "cli/probe.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/file.h"
#include "os/spawn.h"
#include "proto/frame.h"

enum {
    PROBE_LIMIT_MS = 10 * 1000,
    OUTPUT_MAX_BYTES = 1 << 20,
};

static int explain_hang(struct error *err)
{
    return error_set(
        err, ETIMEDOUT,
        "the probe did not answer within %d s, and was killed\n"
        "The GPU driver is stuck or still starting. See whether `nvidia-smi` answers,\n"
        "and look for NVRM lines in `dmesg`.",
        PROBE_LIMIT_MS / 1000);
}

static int explain_crash(int output_fd, struct error *err)
{
    AUTO(buf) output = {0};

    lseek(output_fd, 0, SEEK_SET);
    file_read_fd(output_fd, OUTPUT_MAX_BYTES, &output, NULL);
    return error_set(err, ECONNRESET, "the probe ended without an answer\n%s",
                     output.length ? output.data
                                   : "The driver's library may have crashed it; try `nvidia-smi`.");
}

int probe_ask(enum autodetect detect, struct machine *machine, struct gpu_survey *survey,
              struct error *err)
{
    int64_t deadline_ms = clock_steady_ms() + PROBE_LIMIT_MS;
    /* Not our own output: vendors' libraries print, and a stuck probe would hold a pipe open. */
    AUTO_CLOSE int output_fd = memfd_create("probe-output", MFD_CLOEXEC);
    pid_t pid;
    AUTO_CLOSE int fd = spawn_probe(autodetect_names[detect], false, output_fd, &pid, err);

    if (fd < 0)
        return error_hint(err, "berth-probe belongs in the same folder as berth.");
    if (frame_expect(fd, MSG_MACHINE, machine, clock_until(deadline_ms), err) == 0 &&
        frame_expect(fd, MSG_GPU_SURVEY, survey, clock_until(deadline_ms), err) == 0)
        return 0;
    if (err->code == ECONNRESET)
        return explain_crash(output_fd, err);
    kill(pid, SIGKILL);
    return err->code == ETIMEDOUT ? explain_hang(err) : -1;
}
