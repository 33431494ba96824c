#include "library.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "base/str.h"
#include "os/clock.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    pid_t pid; /* of the process that last initialised */
    unsigned users;
    VEC(nvmlDevice_t) known;
    VEC(nvmlDevice_t) visible;
} library;

static nvmlDevice_t handle_for(const char *uuid, struct fake_pci pci, const char *slice)
{
    vec_each (handle, &library.known)
        if (str_equal((*handle)->uuid, uuid) && str_equal((*handle)->slice, slice))
            return *handle;

    nvmlDevice_t handle = mem_zeroed(sizeof *handle);
    *handle = (struct nvmlDevice_st){str_copy(uuid), pci, str_copy(slice)};
    return *vec_push(&library.known) = handle;
}

static void attach(const struct scene *scene)
{
    pthread_mutex_lock(&lock);
    library.users = library.pid == getpid() ? library.users + 1 : 1;
    library.pid = getpid();
    vec_free(&library.visible);
    vec_each (gpu, &scene->gpus) {
        struct fake_pci pci;

        if (scene_parse_pci(gpu->pci, &pci) && !scene_hides(scene, gpu))
            *vec_push(&library.visible) = handle_for(gpu->uuid, pci, NULL);
    }
    pthread_mutex_unlock(&lock);
}

nvmlReturn_t nvmlInit_v2(void)
{
    for (;; clock_sleep(POLL_MS)) {
        AUTO(scene) scene = {0};

        NEED(scene_load(&scene), UNKNOWN);
        NEED(!scene.driver_not_loaded, DRIVER_NOT_LOADED);
        NEED(!scene.version_mismatch, LIB_RM_VERSION_MISMATCH);
        if (!scene.hang) {
            attach(&scene);
            return NVML_SUCCESS;
        }
    }
}

nvmlReturn_t nvmlShutdown(void)
{
    pthread_mutex_lock(&lock);
    bool ever_used = library.pid != 0;
    if (library.users)
        library.users--;
    pthread_mutex_unlock(&lock);
    return ever_used ? NVML_SUCCESS : NVML_ERROR_UNINITIALIZED;
}

nvmlReturn_t library_ready(void)
{
    pthread_mutex_lock(&lock);
    bool ready = library.users && library.pid == getpid();
    pthread_mutex_unlock(&lock);
    return ready ? NVML_SUCCESS : NVML_ERROR_UNINITIALIZED;
}

nvmlDevice_t library_handle(unsigned index)
{
    pthread_mutex_lock(&lock);
    nvmlDevice_t handle = index < library.visible.count ? library.visible.items[index] : NULL;
    pthread_mutex_unlock(&lock);
    return handle;
}

nvmlDevice_t library_slice_handle(nvmlDevice_t parent, const char *slice)
{
    pthread_mutex_lock(&lock);
    nvmlDevice_t handle = handle_for(parent->uuid, parent->pci, slice);
    pthread_mutex_unlock(&lock);
    return handle;
}

static nvmlReturn_t outcome_of(const struct fake_gpu *gpu, const char *call)
{
    NEED(gpu->state != FAKE_LOST, GPU_IS_LOST);
    NEED(gpu->state != FAKE_UNKNOWN, UNKNOWN);
    vec_each (failure, &gpu->fail) {
        const char *rest = str_after(*failure, call);

        if (rest && *rest == ':')
            return (nvmlReturn_t)strtol(rest + 1, NULL, 10);
    }
    return NVML_SUCCESS;
}

nvmlReturn_t library_lookup(nvmlDevice_t device, const char *call, struct fake_gpu *gpu)
{
    TRY(library_ready());
    NEED(device, INVALID_ARGUMENT);
    for (;; clock_sleep(POLL_MS)) {
        AUTO(scene) scene = {0};

        NEED(scene_load(&scene), UNKNOWN);
        const struct fake_gpu *found = scene_find(&scene, device->uuid);
        NEED(found, GPU_IS_LOST);
        if (found->state != FAKE_HANG) {
            *gpu = fake_gpu_copy(found);
            TRY(outcome_of(gpu, call));
            return device->slice ? mig_narrow(gpu, device->slice) : NVML_SUCCESS;
        }
    }
}

nvmlReturn_t library_give_text(char *out, unsigned size, const char *text)
{
    NEED(out, INVALID_ARGUMENT);
    NEED(strlen(text) < size, INSUFFICIENT_SIZE);
    memcpy(out, text, strlen(text) + 1);
    return NVML_SUCCESS;
}

nvmlReturn_t library_need_room(unsigned *count, size_t needed, const void *array)
{
    unsigned room = *count;

    *count = (unsigned)needed;
    NEED(room >= needed, INSUFFICIENT_SIZE);
    NEED(array || !needed, INVALID_ARGUMENT);
    return NVML_SUCCESS;
}
