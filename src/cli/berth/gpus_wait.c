#include "cli/berth/gpus_wait.h"

#include <errno.h>

#include "base/buf.h"
#include "base/str.h"
#include "cli/probe.h"
#include "cli/progress.h"
#include "cli/say.h"
#include "gpu/merge.h"
#include "os/clock.h"

enum {
    LOOK_MS = 250, /* between looks at the files of gres.conf, which the probe does not watch */
    RESTART_MS = 1000,
};

struct waiter {
    const struct node_setup *setup;
    struct machine *machine;
    struct gpu_survey *survey;
    struct probe probe;
    bool answered; /* if not, the survey has only a problem, which says why */
    int64_t restart_ms;
    int gpu_count;
    struct strv names;    /* of the GPUs that are not ready */
    struct strv problems; /* of each of those */
};

static void waiter_done(struct waiter *waiter)
{
    probe_done(&waiter->probe);
    strv_done(&waiter->names);
    strv_done(&waiter->problems);
}

/* NVIDIA's files are made on demand, so they may never come unless the probe asks for them. */
static enum autodetect detection_for(const struct node_setup *setup)
{
    vec_each (line, &setup->gres_lines)
        vec_each (file, &line->files)
            if (setup->autodetect == AUTODETECT_OFF && str_after(*file, "/dev/nvidia"))
                return AUTODETECT_FULL;
    return setup->autodetect;
}

static int start_probe(struct waiter *waiter, struct error *err)
{
    if (probe_start(&waiter->probe, detection_for(waiter->setup), true, err) < 0)
        return -1;
    return probe_read_machine(&waiter->probe, waiter->machine, PROBE_LIMIT_MS, err);
}

/*
 * A library may crash the probe while its driver is coming up, and a probe that sees no sign of a
 * GPU seldom looks again. In both cases a new one gets a try.
 */
static void read_survey(struct waiter *waiter)
{
    struct gpu_survey *survey = waiter->survey;
    AUTO(error) err = {0};

    waiter->answered = probe_read_survey(&waiter->probe, survey, PROBE_LIMIT_MS, &err) == 0;
    if (!waiter->answered)
        str_set(&survey->problem, err.text);
    if (!survey->library && !survey->gpus.count) {
        probe_done(&waiter->probe);
        waiter->restart_ms = clock_steady_ms() + RESTART_MS;
    }
}

static int follow_probe(struct waiter *waiter, int timeout_ms, struct error *err)
{
    if (!waiter->probe.pid && !clock_until(waiter->restart_ms) && start_probe(waiter, err) < 0)
        return -1;
    if (!waiter->probe.pid)
        clock_sleep(timeout_ms);
    else if (probe_has_news(&waiter->probe, timeout_ms))
        read_survey(waiter);
    return 0;
}

static void add_missing(struct waiter *waiter, const struct gpu *gpu, ptrdiff_t index)
{
    const char *const known[] = {gpu->pci, gpu->file, gpu->uuid};
    AUTO(buf) name = {0};

    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (known[i]) {
            buf_separate(&name, ", ");
            buf_add_str(&name, known[i]);
        }
    }
    if (name.length)
        strv_addf(&waiter->names, "GPU %td (%s)", index, name.data);
    else
        strv_addf(&waiter->names, "GPU %td", index);
    strv_add(&waiter->problems, gpu->problem);
}

static bool is_among(const struct gpu *gpu, const struct gpu_list *gpus)
{
    vec_each (other, gpus)
        if (str_equal(gpu->pci, other->pci) && str_equal(gpu->problem, other->problem))
            return true;
    return false;
}

/* A GPU that the files leave out is waited for too: until it is up, it may be one of theirs. */
static void take_stock(struct waiter *waiter)
{
    const struct gpu_list *found = &waiter->survey->gpus;
    AUTO(device_files) existing = merge_examine_files(waiter->setup);
    AUTO(inventory)
    inventory = merge_inventory(waiter->setup, waiter->machine, waiter->survey, &existing, NULL);

    waiter->gpu_count = (int)(inventory.gpus.count + inventory.left_out.count);
    strv_done(&waiter->names);
    strv_done(&waiter->problems);
    vec_each (gpu, &inventory.gpus)
        if (gpu->problem)
            add_missing(waiter, gpu, gpu - inventory.gpus.items);
    vec_each (gpu, found)
        if (gpu->problem && !is_among(gpu, &inventory.gpus))
            add_missing(waiter, gpu, gpu - found->items);
}

/* Advice that the next GPU shares is given once, after that one. */
static void explain_missing(const struct waiter *waiter, size_t index, struct error *err)
{
    char *const *problem = &waiter->problems.items[index];
    AUTO(strv) lines = {0};

    strv_split(&lines, *problem, "\n");
    vec_each (line, &lines) {
        if (line == lines.items)
            error_append(err, "%s: %s", waiter->names.items[index], *line);
        else if (!str_equal(problem[0], problem[1]))
            error_append(err, "  %s", *line);
    }
}

static int give_up(const struct waiter *waiter, int seconds, struct error *err)
{
    const char *problem = waiter->survey->problem;

    error_fill(err, ETIMEDOUT, "the GPUs are not ready after %d s", seconds);
    for (size_t i = 0; i < waiter->names.count; i++)
        explain_missing(waiter, i, err);
    if (problem)
        error_append(err, "Detection: %s", problem);
    return -1;
}

static void show_progress(const struct waiter *waiter, struct progress *progress)
{
    const char *problem = waiter->problems.count ? waiter->problems.items[0] : waiter->survey->problem ?: "";

    progress_show(progress, "%d of %d GPUs ready: %.*s",
                  MAX(waiter->gpu_count - (int)waiter->names.count, 0), waiter->gpu_count,
                  (int)strcspn(problem, "\n"), problem);
}

int gpus_wait(const struct node_setup *setup, int seconds, struct machine *machine,
              struct gpu_survey *survey, struct error *err)
{
    AUTO(waiter) waiter = {setup, machine, survey};
    int64_t deadline_ms = clock_steady_ms() + (seconds ? seconds * 1000L : PROBE_LIMIT_MS);
    AUTO(progress) progress = progress_start(seconds);
    size_t told = 0;

    if (start_probe(&waiter, err) < 0)
        return -1;
    str_set(&survey->problem, "the probe has not answered\n" PROBE_HANG_ADVICE);
    for (;;) {
        show_progress(&waiter, &progress);
        if (follow_probe(&waiter, MIN(clock_until(deadline_ms), LOOK_MS), err) < 0)
            return -1;
        take_stock(&waiter);
        if (waiter.answered && !waiter.names.count)
            return waiter.gpu_count;
        if (!clock_until(deadline_ms) || (!seconds && waiter.answered))
            return give_up(&waiter, seconds, err);
        if (waiter.answered && waiter.names.count != told) {
            told = waiter.names.count;
            progress_clear(&progress);
            say("waiting for %zu GPU%s", told, str_plural((int64_t)told));
        }
    }
}
