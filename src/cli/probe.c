#include "cli/probe.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/file.h"
#include "os/spawn.h"
#include "proto/frame.h"

enum {
    OUTPUT_MAX_BYTES = 1 << 20
};

int probe_start(struct probe *probe, enum autodetect detect, bool watch, struct error *err)
{
    /* Not our own output: vendors' libraries print, and a stuck probe would hold a pipe open. */
    AUTO_CLOSE int output_fd = memfd_create("probe-output", MFD_CLOEXEC);
    pid_t pid;
    int fd = spawn_probe(autodetect_names[detect], watch ? PROBE_WATCH : PROBE_ONCE, output_fd,
                         &pid, err);

    if (fd < 0)
        return error_hint(err, "berth-probe belongs in the same folder as berth.");
    *probe = (struct probe){pid, fd, fd_take(&output_fd)};
    return 0;
}

bool probe_has_news(const struct probe *probe, int timeout_ms)
{
    return poll(&(struct pollfd){.fd = probe->fd, .events = POLLIN}, 1, timeout_ms) > 0;
}

static int explain_hang(int timeout_ms, struct error *err)
{
    return error_set(err, ETIMEDOUT, "the probe did not answer within %.0f s, and was killed\n%s",
                     timeout_ms / 1000.0, PROBE_HANG_ADVICE);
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

static int receive(const struct probe *probe, enum message_type type, void *body, int timeout_ms,
                   struct error *err)
{
    record_done(message_schema(type), body);
    if (frame_expect(probe->fd, type, body, timeout_ms, err) == 0)
        return 0;
    if (err->code == ECONNRESET)
        return explain_crash(probe->output_fd, err);
    return err->code == ETIMEDOUT ? explain_hang(timeout_ms, err) : -1;
}

int probe_read_machine(const struct probe *probe, struct machine *machine, int timeout_ms,
                       struct error *err)
{
    return receive(probe, MSG_MACHINE, machine, timeout_ms, err);
}

int probe_read_survey(const struct probe *probe, struct gpu_survey *survey, int timeout_ms,
                      struct error *err)
{
    return receive(probe, MSG_GPU_SURVEY, survey, timeout_ms, err);
}

void probe_done(struct probe *probe)
{
    if (!probe->pid)
        return;
    kill(probe->pid, SIGKILL);
    waitpid(probe->pid, NULL, WNOHANG);
    fd_close_at(&probe->fd);
    fd_close_at(&probe->output_fd);
    *probe = (struct probe){0};
}

int probe_ask(enum autodetect detect, struct machine *machine, struct gpu_survey *survey,
              struct error *err)
{
    AUTO(probe) probe = {0};

    if (probe_start(&probe, detect, false, err) < 0 ||
        probe_read_machine(&probe, machine, PROBE_LIMIT_MS, err) < 0)
        return -1;
    return probe_read_survey(&probe, survey, PROBE_LIMIT_MS, err);
}
