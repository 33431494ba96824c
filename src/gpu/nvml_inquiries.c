#include "gpu/nvml_inquiries.h"

#include <pthread.h>

#include "base/str.h"
#include "os/clock.h"

enum {
    SILENCE_LIMIT_MS = 6 * 1000, /* with a look each second, a hang is known within 10 s */
    POLL_MS = 2,
};

/* While it is `running`, its thread owns `reader` and `fresh`, and nobody changes `latest`. */
struct inquiry {
    struct nvml_reader reader;
    struct nvml_device fresh;
    struct nvml_device latest;
    struct gpu_samples samples; /* moved out of that */
    pthread_t thread;
    bool running;
    bool hangs;
    bool has_answered;
    int64_t started_ms;
};

void inquiries_init(struct inquiries *inquiries, const struct nvml *nvml, unsigned count)
{
    *inquiries = (struct inquiries){0};
    for (unsigned index = 0; index < count; index++) {
        struct inquiry *inquiry = *vec_push(inquiries) = mem_zeroed(sizeof *inquiry);

        inquiry->reader = (struct nvml_reader){*nvml, index};
    }
}

void inquiries_done(struct inquiries *inquiries)
{
    vec_each (inquiry, inquiries) {
        nvml_reader_done(&(*inquiry)->reader);
        nvml_device_done(&(*inquiry)->latest);
        gpu_samples_done(&(*inquiry)->samples);
        free(*inquiry);
    }
    vec_free(inquiries);
}

static void *read_gpu(void *argument)
{
    struct inquiry *inquiry = argument;

    inquiry->fresh = nvml_device_read(&inquiry->reader, &inquiry->latest);
    return NULL;
}

static void accept_answer(struct inquiries *inquiries, struct inquiry *inquiry)
{
    if (!inquiry->has_answered)
        inquiries->woken_ms = clock_steady_ms();
    nvml_device_done(&inquiry->latest);
    inquiry->latest = TAKE(inquiry->fresh);
    gpu_samples_done(&inquiry->samples);
    vec_each (sample, &inquiry->latest.samples)
        *vec_push(&inquiry->samples.gpus) = *sample;
    vec_free(&inquiry->latest.samples);
    inquiry->running = inquiry->hangs = false;
    inquiry->has_answered = true;
}

static void start(struct inquiries *inquiries, struct inquiry *inquiry)
{
    inquiry->started_ms = clock_steady_ms();
    inquiry->running = pthread_create(&inquiry->thread, NULL, read_gpu, inquiry) == 0;
    if (!inquiry->running) {
        read_gpu(inquiry);
        accept_answer(inquiries, inquiry);
    }
}

/* The driver may wake its GPUs one after another, so each first answer gives the rest more time. */
static void check(struct inquiries *inquiries, struct inquiry *inquiry)
{
    int64_t since_ms = MAX(inquiry->started_ms, inquiry->has_answered ? 0 : inquiries->woken_ms);

    if (pthread_tryjoin_np(inquiry->thread, NULL) == 0)
        accept_answer(inquiries, inquiry);
    else if (clock_steady_ms() - since_ms >= SILENCE_LIMIT_MS)
        inquiry->hangs = true;
}

/* Returns whether any that was started at `from_ms` or later is still worth waiting for. */
static bool check_all(struct inquiries *inquiries, int64_t from_ms)
{
    bool awaited = false;

    vec_each (each, inquiries) {
        struct inquiry *inquiry = *each;

        if (inquiry->running)
            check(inquiries, inquiry);
        awaited |= inquiry->running && !inquiry->hangs && inquiry->started_ms >= from_ms;
    }
    return awaited;
}

void inquiries_run(struct inquiries *inquiries, int64_t deadline_ms)
{
    int64_t now_ms = clock_steady_ms();

    check_all(inquiries, now_ms);
    vec_each (inquiry, inquiries)
        if (!(*inquiry)->running)
            start(inquiries, *inquiry);
    while (check_all(inquiries, now_ms) && clock_until(deadline_ms) != 0)
        clock_sleep(POLL_MS);
}

bool inquiries_are_running(const struct inquiries *inquiries)
{
    vec_each (inquiry, inquiries)
        if ((*inquiry)->running)
            return true;
    return false;
}

bool inquiries_are_waking(const struct inquiries *inquiries)
{
    vec_each (inquiry, inquiries)
        if (!(*inquiry)->has_answered && !(*inquiry)->hangs)
            return true;
    return false;
}

struct gpu_samples inquiries_take_samples(struct inquiries *inquiries)
{
    struct gpu_samples all = {0};

    vec_each (inquiry, inquiries) {
        vec_each (sample, &(*inquiry)->samples.gpus)
            *vec_push(&all.gpus) = *sample;
        vec_free(&(*inquiry)->samples.gpus);
    }
    return all;
}

struct nvml_device inquiries_result(const struct inquiries *inquiries, size_t index)
{
    const struct inquiry *inquiry = inquiries->items[index];
    struct nvml_device device = nvml_device_copy(&inquiry->latest);
    struct gpu *gpu = &device.gpu;

    if (inquiry->hangs) {
        str_move(&gpu->problem,
                 str_format("it did not answer within %d s\n"
                            "Look for an Xid in `dmesg`; it may need a reset or a reboot.",
                            SILENCE_LIMIT_MS / 1000));
        gpu->failed = true;
        gpu->vitals.preparing = false;
    } else if (!inquiry->has_answered) {
        gpu->problem = str_copy("the driver is still waking it\n"
                                "`nvidia-persistenced` keeps idle GPUs awake.");
        gpu->vitals.preparing = true;
    }
    return device;
}
