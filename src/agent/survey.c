#include "agent/survey.h"

#include "agent/probe_link.h"
#include "base/str.h"

/* A late probe is still listened to: waking eight GPUs can take longer than this. */
enum {
    DEADLINE_MS = 5 * 1000
};

struct survey {
    void (*changed)(void *owner);
    void *owner;
    enum autodetect mode;
    struct probe_link *probe;
    uv_timer_t deadline;
    bool overdue;
    bool answered;
    struct machine machine;
    struct gpu_survey gpus;
};

static void conclude(struct survey *survey, struct gpu_survey found)
{
    probe_link_close(TAKE(survey->probe));
    uv_timer_stop(&survey->deadline);
    gpu_survey_done(&survey->gpus);
    survey->gpus = found;
    survey->answered = true;
    survey->changed(survey->owner);
}

static void on_deadline(uv_timer_t *timer)
{
    struct survey *survey = timer->data;

    str_set(&survey->gpus.problem, "the GPU driver has not answered; GPU jobs wait until it does");
    survey->overdue = true;
    survey->changed(survey->owner);
}

static void on_message(void *owner, struct message *message)
{
    struct survey *survey = owner;

    if (message->type == MSG_MACHINE) {
        machine_done(&survey->machine);
        survey->machine = TAKE(*(struct machine *)message->body);
    } else if (message->type == MSG_GPU_SURVEY) {
        conclude(survey, TAKE(*(struct gpu_survey *)message->body));
    }
}

static void on_ended(void *owner)
{
    conclude(owner, (struct gpu_survey){
                        .problem = str_copy("the probe died while it was looking for GPUs")});
}

struct survey *survey_new(uv_loop_t *loop, const char *spool_dir, void (*changed)(void *owner),
                          void *owner)
{
    struct survey *survey = mem_zeroed(sizeof *survey);

    (void)spool_dir;
    *survey = (struct survey){changed, owner};
    uv_timer_init(loop, &survey->deadline);
    survey->deadline.data = survey;
    return survey;
}

void survey_free(struct survey *survey)
{
    if (!survey)
        return;
    probe_link_close(survey->probe);
    machine_done(&survey->machine);
    gpu_survey_done(&survey->gpus);
    free(survey);
}

int survey_watch(struct survey *survey, enum autodetect mode, struct error *err)
{
    static const struct probe_handlers handlers = {on_message, on_ended};
    struct probe_link *probe;

    if (mode == survey->mode)
        return 0;
    if (!(probe = probe_link_open(survey->deadline.loop, mode, &handlers, survey, err)))
        return -1;
    probe_link_close(survey->probe);
    survey->probe = probe;
    survey->mode = mode;
    survey->answered = survey->overdue = false;
    uv_timer_start(&survey->deadline, on_deadline, DEADLINE_MS, 0);
    return 0;
}

bool survey_is_presentable(const struct survey *survey)
{
    return survey->machine.cpus && (survey->answered || survey->overdue);
}

bool survey_is_complete(const struct survey *survey)
{
    return survey->answered;
}

const char *survey_failure(const struct survey *survey)
{
    bool failed = !survey->machine.cpus && (survey->answered || survey->overdue);

    return failed ? "the probe did not report this machine's CPUs" : NULL;
}

const struct machine *survey_machine(const struct survey *survey)
{
    return &survey->machine;
}

const struct gpu_survey *survey_gpus(const struct survey *survey)
{
    return &survey->gpus;
}

void survey_resume_gpu(struct survey *survey, const char *uuid)
{
    (void)survey, (void)uuid;
}
