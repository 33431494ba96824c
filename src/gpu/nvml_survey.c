#include "gpu/nvml_survey.h"

#include <errno.h>

#include "base/str.h"
#include "gpu/pci.h"
#include "os/clock.h"

enum {
    CARDS_MAX = 256 /* each needs a minor number */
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

/* A GPU of unknown address keeps the place that NVML gave it, which in practice is right. */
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
        vec_each (slice, &other->slices)
            *vec_push(&links) = 0;
        if (other->slices.count)
            continue;

        int64_t *count = vec_push(&links);
        vec_each (peer, &device->peers)
            *count += str_equal(*peer, other->gpu.pci);
        total += *count;
    }
    return total ? TAKE(links) : (struct ints){0};
}

/* A slice has its parent's place, file and troubles. */
static struct gpu complete_slice(const struct gpu *parent, struct gpu *slice)
{
    struct gpu gpu = gpu_copy(parent);

    gpu.vitals.parent_uuid = gpu.uuid;
    gpu.uuid = TAKE(slice->uuid);
    gpu.mig_profile = TAKE(slice->mig_profile);
    gpu.more_files = TAKE(slice->more_files);
    gpu.mem_mib = slice->mem_mib;
    gpu.outsiders = TAKE(slice->outsiders);
    gpu.problem = gpu.problem ?: TAKE(slice->problem);
    str_move(&gpu.model, str_format("%s %s", parent->model ?: "GPU", gpu.mig_profile));
    str_move(&gpu.type, gpu_type_of_model(gpu.model));
    return gpu;
}

static struct gpu_list list_gpus(const struct inquiries *inquiries, const struct machine *machine)
{
    AUTO(devices) devices = {0};
    struct gpu_list gpus = {0};

    for (size_t index = 0; index < inquiries->count; index++)
        *vec_push(&devices) = inquiries_result(inquiries, index);
    sort_by_address(&devices);
    vec_each (device, &devices) {
        device->gpu.cpus = machine_cpus_from_os(machine, &device->os_cpus);
        device->gpu.links = direct_links(device, &devices);
        if (!device->slices.count)
            *vec_push(&gpus) = gpu_copy(&device->gpu);
        vec_each (slice, &device->slices)
            *vec_push(&gpus) = complete_slice(&device->gpu, slice);
    }
    return gpus;
}

static int begin(struct nvml_session *session, struct error *err)
{
    char version[NV_SYSTEM_DRIVER_VERSION_BUFFER_SIZE];
    struct gpu_survey *driver = &session->driver;
    struct nvml *nvml = &session->nvml;
    unsigned count, code;

    gpu_survey_done(driver);
    if (nvml_open(nvml, &driver->library, &driver->driver_state, err) < 0)
        return -1;
    session->begun = true;
    if (nvml->nvmlSystemGetDriverVersion(version, sizeof version) == NV_SUCCESS)
        driver->driver = str_printable(version);
    if ((code = nvml->nvmlDeviceGetCount_v2(&count)) != NV_SUCCESS) {
        driver->driver_state = DRIVER_WAKING;
        return nvml_fail(nvml, code, "count the GPUs", err);
    }
    if (!count)
        return error_set(err, ENODEV,
                         "the NVIDIA driver reports no GPU\n"
                         "A job or a container sees only the GPUs that it was given.\n"
                         "Elsewhere, compare with `lspci -d 10de:` and look for NVRM in `dmesg`.");
    inquiries_init(&session->inquiries, nvml, MIN(count, CARDS_MAX));
    return 0;
}

struct gpu_survey nvml_survey(struct nvml_session *session, const struct machine *machine,
                              int patience_ms)
{
    AUTO(error) err = {0};

    if (!session->begun && begin(session, &err) < 0)
        session->driver.problem = TAKE(err.text);
    inquiries_run(&session->inquiries, patience_ms ? clock_steady_ms() + patience_ms : 0);

    struct gpu_survey survey = gpu_survey_copy(&session->driver);
    survey.gpus = list_gpus(&session->inquiries, machine);
    if (inquiries_are_waking(&session->inquiries))
        survey.driver_state = DRIVER_WAKING;
    return survey;
}

bool nvml_session_end(struct nvml_session *session)
{
    if (inquiries_are_running(&session->inquiries))
        return false;
    inquiries_done(&session->inquiries);
    gpu_survey_done(&session->driver);
    if (TAKE(session->begun) && session->nvml.nvmlShutdown)
        session->nvml.nvmlShutdown();
    return true;
}
