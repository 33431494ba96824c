#include "probe/watch.h"

#include <poll.h>
#include <unistd.h>

#include "base/crash.h"
#include "base/str.h"
#include "os/clock.h"
#include "probe/modprobe.h"
#include "probe/renewal.h"
#include "proto/codec.h"
#include "proto/frame.h"

enum {
    LOOK_MS = 1000,
    IDLE_LOOK_MS = 15 * 1000,
    BOOT_MS = 10 * 60 * 1000, /* for so long a mere sign of GPUs is worth looking often for */
};

struct watch {
    struct finder *finder;
    int fd;
    bool with_samples;
    int64_t started_ms;
    struct modprobe modprobe;
    struct renewal renewal;
    bool renewing;          /* `told` stands until every GPU has answered again */
    struct gpu_survey told; /* the latest that was sent */
    char *told_text;
};

static void watch_done(struct watch *watch)
{
    modprobe_done(&watch->modprobe);
    renewal_done(&watch->renewal);
    gpu_survey_done(&watch->told);
    free(watch->told_text);
}

static int tell(const struct watch *watch)
{
    return frame_send(watch->fd, MSG_GPU_SURVEY, &watch->told, NULL);
}

static int tell_changes(struct watch *watch, struct gpu_survey *found)
{
    AUTO_FREE char *text = codec_to_text(&gpu_survey_schema, found);

    if (str_equal(text, watch->told_text))
        return 0;
    str_set(&watch->told_text, text);
    gpu_survey_done(&watch->told);
    watch->told = TAKE(*found);
    return tell(watch);
}

static int tell_samples(struct watch *watch)
{
    AUTO(gpu_samples) samples = inquiries_take_samples(&watch->finder->nvml.inquiries);

    return watch->with_samples && samples.gpus.count
               ? frame_send(watch->fd, MSG_GPU_SAMPLES, &samples, NULL)
               : 0;
}

/* Files are asked for first, so that no job starts before nvidia-uvm could have been made. */
static int look(struct watch *watch)
{
    AUTO(gpu_survey) found = finder_look(watch->finder);

    if (modprobe_supply(&watch->modprobe, &found)) {
        gpu_survey_done(&found);
        found = finder_look(watch->finder);
    }
    if (tell_samples(watch) < 0)
        return -1;
    crash_point("probe/after-look");
    if (watch->renewing && inquiries_are_waking(&watch->finder->nvml.inquiries))
        return 0;
    if (TAKE(watch->renewing))
        watch->renewal.last_ms = clock_steady_ms();
    return tell_changes(watch, &found);
}

/* Straight after a look, so that no event is left unread. */
static bool renew(struct watch *watch)
{
    struct nvml_session *session = &watch->finder->nvml;

    if (watch->renewing || !session->begun ||
        !renewal_is_due(&watch->renewal, &watch->told, clock_steady_ms()))
        return false;
    return watch->renewing = nvml_session_end(session);
}

static int64_t next_look_ms(const struct watch *watch, int64_t last_ms)
{
    enum autodetect mode = watch->finder->mode;
    bool has_sign = watch->told.library || mode == AUTODETECT_RSMI || mode == AUTODETECT_ONEAPI;
    bool hopeful = has_sign && last_ms - watch->started_ms < BOOT_MS;

    return last_ms + (watch->told.gpus.count || hopeful ? LOOK_MS : IDLE_LOOK_MS);
}

static int answer_until(const struct watch *watch, int64_t deadline_ms)
{
    char questions[64];

    while (poll(&(struct pollfd){watch->fd, POLLIN}, 1, clock_until(deadline_ms)) > 0)
        if (read(watch->fd, questions, sizeof questions) <= 0 || tell(watch) < 0)
            return -1;
    return 0;
}

void watch_run(struct finder *finder, int channel_fd, bool with_samples)
{
    AUTO(watch) watch = {finder, channel_fd, with_samples, clock_steady_ms()};

    finder->patience_ms = LOOK_MS;
    watch.renewal.last_ms = watch.started_ms;
    for (;;) {
        int64_t now_ms = clock_steady_ms();

        if (look(&watch) < 0 || (renew(&watch) && look(&watch) < 0) ||
            answer_until(&watch, next_look_ms(&watch, now_ms)) < 0)
            return;
    }
}
