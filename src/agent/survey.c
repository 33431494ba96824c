#include "agent/survey.h"

#include <unistd.h>

#include "agent/simulated.h"
#include "base/log.h"
#include "base/str.h"
#include "os/daemon.h"
#include "os/spawn.h"
#include "proto/frame.h"

/* A late probe is still listened to: waking eight GPUs can take longer than this. */
enum {
    DEADLINE_MS = 10 * 1000
};

struct survey {
    struct agent *agent;
    void (*changed)(struct agent *agent);
    pid_t pid; /* of the probe, while it has more to say */
    int fd;
    uv_poll_t poll;
    uv_timer_t deadline;
    struct buf received;
    bool presentable;
};

static void log_findings(const struct gpu_survey *found)
{
    if (found->problem)
        log_info("%s", found->problem);
    vec_each (gpu, &found->gpus)
        log_info("GPU %td: %s, %s, %s", gpu - found->gpus.items, gpu->model ?: "unknown model",
                 gpu->uuid ?: "unknown UUID", gpu->problem ?: gpu->file ?: "no device file");
}

static void present(struct survey *survey, struct gpu_survey found, bool final)
{
    struct agent *agent = survey->agent;

    if (!agent->node.machine.cpus) {
        log_error("the probe did not report this machine's CPUs");
        daemon_report(&agent->channel_fd, "the probe did not report this machine's CPUs");
        uv_stop(&agent->loop.uv);
    }
    simulated_add(&found.gpus, agent->simulated_gpus, agent->layout.device_dir);
    log_findings(&found);
    gpu_survey_done(&agent->node.survey);
    agent->node.survey = found;
    agent->node.surveying = !final;
    survey->presentable = agent->node.machine.cpus > 0;
    survey->changed(agent);
}

static void conclude(struct survey *survey, struct gpu_survey found)
{
    uv_poll_stop(&survey->poll);
    uv_timer_stop(&survey->deadline);
    survey->pid = 0;
    present(survey, found, true);
}

static void on_deadline(uv_timer_t *timer)
{
    char *problem = str_format(
        "the GPU driver has not answered in %d s; GPU jobs wait until it does", DEADLINE_MS / 1000);

    present(timer->data, (struct gpu_survey){.problem = problem}, false);
}

/* Returns whether more is to come. */
static bool take_messages(struct survey *survey)
{
    for (;;) {
        AUTO(message) message = {0};
        int taken = frame_take(&survey->received, &message, NULL);

        if (taken <= 0)
            return taken == 0;
        if (message.type == MSG_MACHINE) {
            machine_done(&survey->agent->node.machine);
            survey->agent->node.machine = TAKE(*(struct machine *)message.body);
        } else if (message.type == MSG_GPU_SURVEY) {
            conclude(survey, TAKE(*(struct gpu_survey *)message.body));
            return true;
        }
    }
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    struct survey *survey = poll->data;
    char chunk[1 << 16];
    ssize_t length = TEMP_FAILURE_RETRY(read(survey->fd, chunk, sizeof chunk));

    (void)status, (void)events;
    buf_add(&survey->received, chunk, (size_t)MAX(length, 0));
    if (length <= 0 || !take_messages(survey))
        conclude(survey, (struct gpu_survey){
                             .problem = str_copy("the probe died while it was looking for GPUs")});
}

int survey_start(struct agent *agent, void (*changed)(struct agent *agent), struct error *err)
{
    struct survey *survey = agent->survey = mem_zeroed(sizeof *survey);

    *survey = (struct survey){agent, changed};
    if ((survey->fd = spawn_probe("full", false, STDERR_FILENO, &survey->pid, err)) < 0)
        return -1;
    uv_poll_init(&agent->loop.uv, &survey->poll, survey->fd);
    uv_timer_init(&agent->loop.uv, &survey->deadline);
    survey->poll.data = survey->deadline.data = survey;
    uv_poll_start(&survey->poll, UV_READABLE, on_readable);
    uv_timer_start(&survey->deadline, on_deadline, DEADLINE_MS, 0);
    return 0;
}

void survey_free(struct survey *survey)
{
    if (!survey)
        return;
    if (survey->pid > 0)
        kill(survey->pid, SIGKILL);
    fd_close_at(&survey->fd);
    buf_done(&survey->received);
    free(survey);
}

bool survey_is_presentable(const struct survey *survey)
{
    return survey && survey->presentable;
}
