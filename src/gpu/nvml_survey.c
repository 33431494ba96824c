#include "gpu/nvml_survey.h"

#include <errno.h>
#include <pthread.h>

#include "base/str.h"
#include "gpu/nvml_device.h"
#include "gpu/pci.h"
#include "os/clock.h"

enum {
    GPUS_MAX = 256,              /* each needs a minor number */
    SILENCE_LIMIT_MS = 6 * 1000, /* short enough to report within the probe's own deadline */
    POLL_MS = 2,
};

struct devices {
    VEC_OF(struct nvml_device);
};

static void devices_done(struct devices *devices)
{
    vec_each (device, devices)
        nvml_device_done(device);
    vec_free(devices);
}

/* Each GPU is read by a thread of its own, so that one that hangs does not hide the rest. */
struct inquiry {
    struct nvml nvml;
    unsigned index;
    struct nvml_device device;
    pthread_t thread;
    bool running;
};

struct inquiries {
    VEC_OF(struct inquiry *);
};

static void *inquiry_run(void *argument)
{
    struct inquiry *inquiry = argument;

    nvml_device_read(&inquiry->nvml, inquiry->index, &inquiry->device);
    return NULL;
}

static struct inquiry *inquiry_start(const struct nvml *nvml, unsigned index)
{
    struct inquiry *inquiry = mem_zeroed(sizeof *inquiry);

    *inquiry = (struct inquiry){*nvml, index};
    inquiry->running = pthread_create(&inquiry->thread, NULL, inquiry_run, inquiry) == 0;
    if (!inquiry->running)
        inquiry_run(inquiry);
    return inquiry;
}

/* Frees the inquiry, unless its thread is stuck and so keeps it. */
static struct nvml_device inquiry_finish(struct inquiry *inquiry)
{
    struct nvml_device device = {0};

    if (inquiry->running) {
        device.gpu.problem =
            str_format("it did not answer within %d s\n"
                       "Look for an Xid in `dmesg`; it may need a reset or a reboot.",
                       SILENCE_LIMIT_MS / 1000);
        return device;
    }
    device = inquiry->device;
    free(inquiry);
    return device;
}

static size_t count_running(const struct inquiries *inquiries)
{
    size_t count = 0;

    vec_each (each, inquiries) {
        struct inquiry *inquiry = *each;

        inquiry->running = inquiry->running && pthread_tryjoin_np(inquiry->thread, NULL) != 0;
        count += inquiry->running;
    }
    return count;
}

/* The driver may wake its GPUs one after another, so each answer gives the rest more time. */
static void await_answers(const struct inquiries *inquiries)
{
    int64_t deadline_ms = 0;

    for (size_t before = SIZE_MAX, left; (left = count_running(inquiries)); before = left) {
        if (left < before)
            deadline_ms = clock_steady_ms() + SILENCE_LIMIT_MS;
        else if (clock_steady_ms() >= deadline_ms)
            return;
        clock_sleep(POLL_MS);
    }
}

static struct devices read_devices(const struct nvml *nvml, unsigned count)
{
    struct inquiries inquiries = {0};
    struct devices devices = {0};

    for (unsigned index = 0; index < count; index++)
        *vec_push(&inquiries) = inquiry_start(nvml, index);
    await_answers(&inquiries);
    vec_each (inquiry, &inquiries)
        *vec_push(&devices) = inquiry_finish(*inquiry);
    vec_free(&inquiries);
    return devices;
}

/* A GPU of unknown address keeps the place that NVML gave it, which in practice is the right one.
 */
static void sort_by_address(struct devices *devices)
{
    vec_each (a, devices) {
        for (struct nvml_device *b = a + 1; b < devices->items + devices->count; b++) {
            if (a->gpu.pci && b->gpu.pci && pci_compare(a->gpu.pci, b->gpu.pci) > 0) {
                struct nvml_device earlier = *b;

                *b = *a;
                *a = earlier;
            }
        }
    }
}

static struct ints direct_links(const struct nvml_device *device, const struct devices *devices)
{
    AUTO(ints) links = {0};
    int64_t total = 0;

    vec_each (other, devices) {
        int64_t *count = vec_push(&links);

        vec_each (peer, &device->peers)
            *count += str_equal(*peer, other->gpu.pci);
        total += *count;
    }
    return total ? TAKE(links) : (struct ints){0};
}

static int find_gpus(struct gpu_survey *survey, const struct machine *machine, struct error *err)
{
    char version[NV_SYSTEM_DRIVER_VERSION_BUFFER_SIZE];
    struct nvml nvml;
    unsigned count, code;

    if (nvml_open(&nvml, &survey->library, err) < 0)
        return -1;
    if (nvml.nvmlSystemGetDriverVersion(version, sizeof version) == NV_SUCCESS)
        survey->driver = str_printable(version);
    if ((code = nvml.nvmlDeviceGetCount_v2(&count)) != NV_SUCCESS)
        return nvml_fail(&nvml, code, "count the GPUs", err);
    if (!count)
        return error_set(err, ENODEV,
                         "the NVIDIA driver reports no GPU\n"
                         "A job or a container sees only the GPUs that it was given.\n"
                         "Elsewhere, compare with `lspci -d 10de:` and look for NVRM in `dmesg`.");

    AUTO(devices) devices = read_devices(&nvml, MIN(count, GPUS_MAX));
    sort_by_address(&devices);
    vec_each (device, &devices) {
        device->gpu.cpus = machine_cpus_from_os(machine, &device->os_cpus);
        device->gpu.links = direct_links(device, &devices);
        *vec_push(&survey->gpus) = gpu_copy(&device->gpu);
    }
    return 0;
}

struct gpu_survey nvml_survey(const struct machine *machine)
{
    struct gpu_survey survey = {0};
    AUTO(error) err = {0};

    if (find_gpus(&survey, machine, &err) < 0)
        survey.problem = TAKE(err.text);
    return survey;
}
