/*
 * A stand-in for libcuda.so.1, with just the calls that cuda-check makes. Its GPUs are those of
 * nvml/scene.h, less the fenced ones, and then as CUDA_VISIBLE_DEVICES numbers them.
 *
 * It cannot run PTX: a launch does in C what cuda-check's kernel does. On a GPU with
 * `fail=cuLaunchKernel:0` a launch does nothing, and says that it succeeded.
 *
 * A process signs in at the scene's `procdir` with what it has allocated, and obeys the limits of
 * the stand-in for MPS if it finds one.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../nvml/scene.h"
#include "base/str.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/socket.h"

enum {
    CUDA_SUCCESS = 0,
    CUDA_ERROR_INVALID_VALUE = 1,
    CUDA_ERROR_OUT_OF_MEMORY = 2,
    CUDA_ERROR_NO_DEVICE = 100,
    CUDA_ERROR_NOT_FOUND = 500,
    MEMORY_WORDS = 1024,
    CONTEXT_MIB = 300,
    MULTIPROCESSORS = 80,
    ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
    UTIL = 40,
    COPY_MS = 10,
};

struct devices {
    VEC_OF(const struct fake_gpu *);
};

static struct scene scene;
static struct devices visible;
static const struct fake_gpu *current;
static uint32_t memory[MEMORY_WORDS];
static int64_t used_mib = CONTEXT_MIB;
static int64_t mps_percent, mps_mib; /* 0 without MPS */

/* The list ends at its first entry that names no device. */
static void apply_mask(const char *mask)
{
    struct devices all = TAKE(visible);
    AUTO(strv) entries = {0};

    strv_split(&entries, mask, ",");
    vec_each (entry, &entries) {
        int64_t ordinal = -1;

        vec_each (gpu, &all)
            ordinal = str_equal((*gpu)->uuid, *entry) ? gpu - all.items : ordinal;
        if (ordinal < 0 && !str_to_int(*entry, 0, (int64_t)all.count - 1, &ordinal))
            break;
        *vec_push(&visible) = all.items[ordinal];
    }
    vec_free(&all);
}

static void join_mps(const char *dir)
{
    AUTO_FREE char *path = str_format("%s/control", dir);
    AUTO_CLOSE int fd = socket_connect(path, 1000, NULL);
    AUTO(buf) answer = {0};

    if (fd < 0)
        return;
    dprintf(fd, "connect %d\n", getpid());
    shutdown(fd, SHUT_WR);
    file_read_fd(fd, 100, &answer, NULL);
    sscanf(buf_text(&answer), "%" SCNd64 " %" SCNd64, &mps_percent, &mps_mib);
}

static void sign_in(void)
{
    AUTO_FREE char *path = str_format("%s/%d", scene.procdir, getpid());
    AUTO_FREE char *text =
        str_format("%s %" PRId64 " %d %d", current->uuid, used_mib, UTIL, mps_percent > 0);

    file_replace(path, text, 0644, false, NULL);
}

int cuInit(unsigned flags)
{
    const char *mask = getenv("CUDA_VISIBLE_DEVICES");

    if (flags || !scene_load(&scene))
        return CUDA_ERROR_INVALID_VALUE;
    vec_each (gpu, &scene.gpus)
        if (gpu->state == FAKE_OK && !scene_hides(&scene, gpu))
            *vec_push(&visible) = gpu;
    if (mask)
        apply_mask(mask);
    if (getenv("CUDA_MPS_PIPE_DIRECTORY"))
        join_mps(getenv("CUDA_MPS_PIPE_DIRECTORY"));
    return visible.count ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

int cuGetErrorName(int code, const char **name)
{
    *name = code == CUDA_ERROR_NO_DEVICE ? "CUDA_ERROR_NO_DEVICE" : NULL;
    return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

int cuDeviceGetCount(int *count)
{
    *count = (int)visible.count;
    return CUDA_SUCCESS;
}

int cuDeviceGet(int *device, int ordinal)
{
    *device = ordinal;
    return (size_t)ordinal < visible.count ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    *value = (int)(MULTIPROCESSORS * (mps_percent ?: 100) / 100);
    return attribute == ATTRIBUTE_MULTIPROCESSOR_COUNT && (size_t)device < visible.count
               ? CUDA_SUCCESS
               : CUDA_ERROR_INVALID_VALUE;
}

int cuDeviceGetUuid(unsigned char uuid[16], int device)
{
    const char *text = visible.items[device]->uuid + strlen("GPU");

    for (int i = 0; i < 16; i++, text += 2) {
        text += *text == '-';
        if (sscanf(text, "%2hhx", &uuid[i]) != 1)
            return CUDA_ERROR_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
}

int cuDevicePrimaryCtxRetain(const void **context, int device)
{
    *context = visible.items[device];
    return CUDA_SUCCESS;
}

int cuCtxSetCurrent(const void *context)
{
    current = context;
    return CUDA_SUCCESS;
}

int cuModuleLoadData(const char **module, const char *image)
{
    *module = image;
    return CUDA_SUCCESS;
}

int cuModuleGetFunction(const char **function, const char *module, const char *name)
{
    *function = strstr(module, name);
    return *function ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

int cuMemAlloc_v2(uint64_t *address, size_t bytes)
{
    if (!current)
        return CUDA_ERROR_INVALID_VALUE;
    if (used_mib + (int64_t)(bytes >> 20) > (mps_mib ?: current->mem))
        return CUDA_ERROR_OUT_OF_MEMORY;
    used_mib += (int64_t)(bytes >> 20);
    *address = (uintptr_t)memset(memory, 0, sizeof memory);
    if (scene.procdir)
        sign_in();
    return CUDA_SUCCESS;
}

int cuMemcpyDtoH_v2(void *to, uint64_t from, size_t bytes)
{
    if (from != (uintptr_t)memory || bytes > sizeof memory)
        return CUDA_ERROR_INVALID_VALUE;
    clock_sleep(COPY_MS);
    memcpy(to, memory, bytes);
    return CUDA_SUCCESS;
}

int cuLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                   void *stream, void **arguments, void **extra)
{
    bool is_one_row = grid_x * grid_y * grid_z * block_y * block_z == 1 && block_x <= MEMORY_WORDS;

    if (!current || !function || !is_one_row || shared_bytes || stream || extra ||
        *(uint64_t *)arguments[0] != (uintptr_t)memory)
        return CUDA_ERROR_INVALID_VALUE;
    if (!strv_contains(&current->fail, "cuLaunchKernel:0"))
        for (uint32_t i = 0; i < block_x; i++)
            memory[i] = i * i + *(uint32_t *)arguments[1];
    return CUDA_SUCCESS;
}
