#include "agent/survey.h"

#include <errno.h>

#include "agent/probe_keeper.h"
#include "base/log.h"
#include "base/str.h"
#include "gpu/health.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/host.h"
#include "proto/codec.h"

enum {
    DEADLINE_S = 5 /* a late probe is still listened to */
};

/* All that the owner can ask for. */
struct answers {
    bool presentable;
    bool complete;
    char *failure;
    struct machine machine;
    struct gpu_survey gpus;
};
RECORD(answers);

// clang-format off
SCHEMA(answers,
    FIELD(answers, presentable),
    FIELD(answers, complete),
    FIELD(answers, failure),
    RECORD_FIELD(answers, machine, machine),
    RECORD_FIELD(answers, gpus, gpu_survey));
// clang-format on

struct survey {
    const struct survey_handlers *handlers;
    void *owner;
    uv_timer_t tick;
    uv_timer_t soon;
    struct probe_keeper keeper;

    bool heard;   /* the present mode's probe has answered, or has been given up on */
    int waited_s; /* for a new probe's first answer; -1 when there is no such wait */
    struct gpu_survey found;
    enum autodetect found_by;

    struct health health;
    char *health_path;
    char *saved_text;
    struct answers answers;
    char *told_text;
};

/* Whether `text` differs from what `slot` held, and takes its place. */
static bool supersedes(char **slot, char *text)
{
    bool differs = !str_equal(*slot, text);

    str_move(slot, text);
    return differs;
}

/* A reboot resets every GPU, so the record need not survive a power cut either. */
static void load_health(struct survey *survey)
{
    AUTO_FREE char *boot_id = host_boot_id();
    AUTO(error) err = {0};
    AUTO_FREE char *text = file_read(survey->health_path, &err);

    if (text ? codec_from_text(&health_schema, text, &survey->health, &err) < 0
             : err.code != ENOENT)
        log_warning("starting afresh without %s: %s", survey->health_path, err.text);
    if (!str_equal(survey->health.boot_id, boot_id)) {
        health_done(&survey->health);
        survey->health.boot_id = TAKE(boot_id);
    }
    survey->saved_text = codec_to_text(&health_schema, &survey->health);
}

static void save_health(struct survey *survey)
{
    AUTO(error) err = {0};

    if (supersedes(&survey->saved_text, codec_to_text(&health_schema, &survey->health)) &&
        file_replace(survey->health_path, survey->saved_text, 0600, false, &err) < 0)
        log_warning("the next agent will not know which GPUs are withdrawn: %s", err.text);
}

static bool is_news(const struct gpu *gpu, const struct gpu_list *before)
{
    vec_each (old, before)
        if (str_equal(old->uuid, gpu->uuid) && str_equal(old->pci, gpu->pci) &&
            str_equal(old->problem, gpu->problem))
            return false;
    return true;
}

static void log_news(const struct gpu_survey *before, const struct gpu_survey *now)
{
    if (now->problem && !str_equal(now->problem, before->problem))
        log_info("%s", now->problem);
    vec_each (gpu, &now->gpus) {
        if (!is_news(gpu, &before->gpus))
            continue;
        (gpu->failed ? log_warning : log_info)(
            "GPU %td (%s, %s, %s): %s", gpu - now->gpus.items, gpu->model ?: "unknown model",
            gpu->pci ?: "unknown address", gpu->uuid ?: "unknown UUID", gpu->problem ?: "ready");
    }
}

static void publish(struct survey *survey)
{
    struct answers *answers = &survey->answers;
    enum driver_state state = survey->found.driver_state;
    AUTO(gpu_survey) before = TAKE(answers->gpus);

    answers->gpus =
        health_judge(&survey->health, &survey->found, survey->found_by, clock_steady_ms());
    answers->presentable = survey->heard && answers->machine.cpus;
    answers->complete = survey->heard && survey->found_by == survey->keeper.mode &&
                        (state == DRIVER_ANSWERS || state == DRIVER_UNUSABLE);
    save_health(survey);
    log_news(&before, &answers->gpus);
    if (supersedes(&survey->told_text, codec_to_text(&answers_schema, answers)))
        survey->handlers->changed(survey->owner);
}

static void accept_findings(struct survey *survey, struct gpu_survey found)
{
    gpu_survey_done(&survey->found);
    survey->found = found;
    survey->found_by = survey->keeper.mode;
    survey->heard = true;
    survey->waited_s = -1;
    publish(survey);
}

/* GPUs that nobody watches take no new jobs, but have not failed those that they have. */
static void give_up(struct survey *survey, const char *why)
{
    char *problem = str_format("the probe that watches the GPUs %s; GPU jobs wait for it\n"
                               "See whether `nvidia-smi` answers, and look at `dmesg`.",
                               why);

    accept_findings(survey,
                    (struct gpu_survey){.problem = problem, .driver_state = DRIVER_UNKNOWN});
}

static void on_message(void *owner, struct message *message)
{
    struct survey *survey = owner;
    struct answers *answers = &survey->answers;

    if (message->type == MSG_GPU_SURVEY) {
        accept_findings(survey, TAKE(*(struct gpu_survey *)message->body));
    } else if (message->type == MSG_GPU_SAMPLES) {
        survey->handlers->sampled(survey->owner, message->body);
    } else if (message->type == MSG_MACHINE) {
        machine_done(&answers->machine);
        answers->machine = TAKE(*(struct machine *)message->body);
        str_set(&answers->failure, NULL);
        if (survey->heard)
            publish(survey);
    } else if (message->type == MSG_ERROR && !answers->machine.cpus) {
        str_set(&answers->failure, ((struct refusal *)message->body)->text);
    }
}

/* What a probe has found stands for as long as its successor may take to answer. */
static void on_lost(void *owner, const char *why)
{
    struct survey *survey = owner;
    struct answers *answers = &survey->answers;

    log_warning("the probe %s, and will be replaced", why);
    if (!answers->machine.cpus && !answers->failure)
        answers->failure = str_format("this machine's CPUs are not known: the probe %s", why);
    if (survey->waited_s < 0 && survey->found.driver_state != DRIVER_UNKNOWN)
        survey->waited_s = 0;
    else
        give_up(survey, why);
}

/* After a change of mode, what the earlier probe found stands for as long as the new one lives. */
static void on_deadline(struct survey *survey)
{
    bool only_mode_changed = survey->found_by && survey->found_by != survey->keeper.mode;

    if (only_mode_changed) {
        survey->heard = true;
        publish(survey);
    } else {
        give_up(survey, "has not answered");
    }
}

static void on_tick(uv_timer_t *timer)
{
    struct survey *survey = timer->data;

    if (survey->waited_s >= 0 && ++survey->waited_s == DEADLINE_S)
        on_deadline(survey);
    probe_keeper_tick(&survey->keeper);
}

static void on_soon(uv_timer_t *timer)
{
    publish(timer->data);
}

struct survey *survey_new(uv_loop_t *loop, const char *spool_dir,
                          const struct survey_handlers *handlers, void *owner)
{
    static const struct keeper_handlers of_keeper = {on_message, on_lost};
    struct survey *survey = mem_zeroed(sizeof *survey);

    *survey = (struct survey){handlers, owner, .keeper = {loop, &of_keeper, survey},
                              .found.driver_state = DRIVER_UNKNOWN,
                              .health_path = str_format("%s/gpus.json", spool_dir)};
    load_health(survey);
    uv_timer_init(loop, &survey->tick);
    uv_timer_init(loop, &survey->soon);
    survey->tick.data = survey->soon.data = survey;
    return survey;
}

void survey_free(struct survey *survey)
{
    if (!survey)
        return;
    probe_keeper_done(&survey->keeper);
    gpu_survey_done(&survey->found);
    health_done(&survey->health);
    answers_done(&survey->answers);
    free(survey->health_path);
    free(survey->saved_text);
    free(survey->told_text);
    free(survey);
}

int survey_watch(struct survey *survey, enum autodetect mode, struct error *err)
{
    if (mode == survey->keeper.mode)
        return 0;
    if (probe_keeper_start(&survey->keeper, mode, err) < 0)
        return -1;
    survey->heard = survey->answers.presentable = survey->answers.complete = false;
    survey->waited_s = 0;
    str_move(&survey->told_text, codec_to_text(&answers_schema, &survey->answers));
    uv_timer_start(&survey->tick, on_tick, 1000, 1000);
    return 0;
}

int survey_renew(struct survey *survey, struct error *err)
{
    return survey->heard ? probe_keeper_start(&survey->keeper, survey->keeper.mode, err) : 0;
}

bool survey_is_presentable(const struct survey *survey)
{
    return survey->answers.presentable;
}

bool survey_is_complete(const struct survey *survey)
{
    return survey->answers.complete;
}

const char *survey_failure(const struct survey *survey)
{
    return survey->answers.failure;
}

const struct machine *survey_machine(const struct survey *survey)
{
    return &survey->answers.machine;
}

const struct gpu_survey *survey_gpus(const struct survey *survey)
{
    return &survey->answers.gpus;
}

void survey_resume_gpu(struct survey *survey, const char *uuid)
{
    health_resume(&survey->health, uuid);
    if (survey->found_by)
        uv_timer_start(&survey->soon, on_soon, 0, 0);
    else
        save_health(survey);
}
