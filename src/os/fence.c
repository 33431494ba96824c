#include "os/fence.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/bpf.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/str.h"

// clang-format off
SCHEMA(device_set,
    FIELD(device_set, major),
    FIELD(device_set, minors));

SCHEMA(fence,
    LIST_FIELD(fence, denied, device_set));
// clang-format on

static struct bitmap *minors_of(struct fence *fence, int64_t major)
{
    vec_each (set, &fence->denied)
        if (set->major == major)
            return &set->minors;

    struct device_set *set = vec_push(&fence->denied);
    set->major = major;
    return &set->minors;
}

void fence_deny(struct fence *fence, int64_t major, int64_t minor)
{
    bitmap_set(minors_of(fence, major), (int)minor);
}

void fence_deny_first(struct fence *fence, int64_t major, int count)
{
    bitmap_set_range(minors_of(fence, major), 0, count - 1);
}

void fence_allow(struct fence *fence, int64_t major, int64_t minor)
{
    bitmap_clear(minors_of(fence, major), (int)minor);
}

struct program {
    VEC_OF(struct bpf_insn);
};

struct loaded_filter {
    struct program program;
    int fd;
};

enum {
    CACHED_MAX = 32
};

enum {
    RESULT,
    CONTEXT,
    TYPE,
    MAJOR,
    MINOR
}; /* registers */

static void emit(struct program *program, int code, int target, int source, int offset, int value)
{
    *vec_push(program) = (struct bpf_insn){(uint8_t)code, target, source, (int16_t)offset, value};
}

static void emit_load(struct program *program, int target, size_t offset)
{
    emit(program, BPF_LDX | BPF_MEM | BPF_W, target, CONTEXT, (int)offset, 0);
}

static void emit_skip_if(struct program *program, int reg, int comparison, int value, int count)
{
    emit(program, BPF_JMP | comparison | BPF_K, reg, 0, count, value);
}

static void emit_verdict(struct program *program, bool allowed)
{
    emit(program, BPF_ALU64 | BPF_MOV | BPF_K, RESULT, 0, 0, allowed);
    emit(program, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}

static struct program compile(const struct fence *fence)
{
    struct program program = {0};

    emit_load(&program, TYPE, offsetof(struct bpf_cgroup_dev_ctx, access_type));
    emit(&program, BPF_ALU | BPF_AND | BPF_K, TYPE, 0, 0, 0xffff); /* the rest is the access */
    emit_load(&program, MAJOR, offsetof(struct bpf_cgroup_dev_ctx, major));
    emit_load(&program, MINOR, offsetof(struct bpf_cgroup_dev_ctx, minor));
    vec_each (set, &fence->denied) {
        bitmap_each (minor, &set->minors) {
            int first = minor;

            minor = bitmap_run_end(&set->minors, first);
            /* Each test that fails skips to the next range. */
            emit_skip_if(&program, TYPE, BPF_JNE, BPF_DEVCG_DEV_CHAR, 5);
            emit_skip_if(&program, MAJOR, BPF_JNE, (int)set->major, 4);
            emit_skip_if(&program, MINOR, BPF_JLT, first, 3);
            emit_skip_if(&program, MINOR, BPF_JGT, minor, 2);
            emit_verdict(&program, false);
        }
    }
    emit_verdict(&program, true);
    return program;
}

/* The kernel insists that all of `union bpf_attr` that a command does not use is zero. */
static int load_program(const struct program *program)
{
    union bpf_attr request;

    memset(&request, 0, sizeof request);
    request.prog_type = BPF_PROG_TYPE_CGROUP_DEVICE;
    request.insns = (uintptr_t)program->items;
    request.insn_cnt = (uint32_t)program->count;
    request.license = (uintptr_t) "";
    return (int)syscall(SYS_bpf, BPF_PROG_LOAD, &request, sizeof request);
}

static int load(const struct fence *fence)
{
    struct program program = compile(fence);
    int fd = load_program(&program);

    vec_free(&program);
    return fd;
}

static void forget_oldest(struct fence_cache *cache)
{
    vec_free(&cache->loaded.items[0].program);
    close(cache->loaded.items[0].fd);
    vec_remove(&cache->loaded, 0);
}

static bool are_alike(const struct program *a, const struct program *b)
{
    return a->count == b->count && memcmp(a->items, b->items, a->count * sizeof *a->items) == 0;
}

int fence_cache_load(struct fence_cache *cache, const struct fence *fence)
{
    struct program program = compile(fence);
    AUTO_FREE struct bpf_insn *unkept = program.items;

    vec_each (filter, &cache->loaded)
        if (are_alike(&filter->program, &program))
            return filter->fd;

    int fd = load_program(&program);
    if (fd < 0)
        return -1;
    if (cache->loaded.count == CACHED_MAX)
        forget_oldest(cache);
    program.items = TAKE(unkept);
    *vec_push(&cache->loaded) = (struct loaded_filter){program, fd};
    return fd;
}

void fence_cache_done(struct fence_cache *cache)
{
    while (cache->loaded.count)
        forget_oldest(cache);
    vec_free(&cache->loaded);
}

static int attach_filter(const struct fence *fence, int loaded_fd, const char *dir,
                         struct error *err)
{
    AUTO_CLOSE int own_fd = loaded_fd < 0 ? load(fence) : -1;
    int filter_fd = MAX(loaded_fd, own_fd);
    union bpf_attr request;

    if (filter_fd < 0)
        return error_sys(err, "cannot load a BPF device filter");

    AUTO_CLOSE int dir_fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    memset(&request, 0, sizeof request);
    request.target_fd = (uint32_t)dir_fd;
    request.attach_bpf_fd = (uint32_t)filter_fd;
    request.attach_type = BPF_CGROUP_DEVICE;
    request.attach_flags =
        BPF_F_ALLOW_MULTI; /* a filter below adds to this one, never replaces it */
    if (dir_fd < 0 || syscall(SYS_bpf, BPF_PROG_ATTACH, &request, sizeof request) < 0)
        return error_sys(err, "cannot attach a BPF device filter to %s", dir);
    return 0;
}

/* One rule for each device: after denying "195:*", allowing "195:0" succeeds and has no effect. */
static int write_rules(const struct fence *fence, const char *dir, struct error *err)
{
    AUTO_FREE char *path = str_format("%s/devices.deny", dir);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);

    if (fd < 0)
        return error_sys(err, "cannot open %s", path);
    vec_each (set, &fence->denied)
        bitmap_each (minor, &set->minors)
            if (dprintf(fd, "c %" PRId64 ":%d rwm", set->major, minor) < 0)
                return error_sys(err, "cannot write to %s", path);
    return 0;
}

int fence_apply(const struct fence *fence, int filter_fd, const struct cgroup *group,
                struct error *err)
{
    if (!fence->denied.count)
        return 0;
    if (group->unified_fence)
        return attach_filter(fence, filter_fd, group->unified, err);
    return group->devices ? write_rules(fence, group->devices, err) : 0;
}

int fence_hold(const struct fence *fence, const char *dir, struct error *err)
{
    AUTO_CLOSE int filter_fd = load(fence);
    union bpf_attr request;

    if (filter_fd < 0)
        return error_sys(err, "cannot load a BPF device filter");

    AUTO_CLOSE int dir_fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    memset(&request, 0, sizeof request);
    request.link_create.prog_fd = (uint32_t)filter_fd;
    request.link_create.target_fd = (uint32_t)dir_fd;
    request.link_create.attach_type = BPF_CGROUP_DEVICE;

    int fd = dir_fd < 0 ? -1 : (int)syscall(SYS_bpf, BPF_LINK_CREATE, &request, sizeof request);
    return fd < 0
               ? error_sys(
                     err,
                     "cannot link a BPF device filter to %s, which takes cgroup v2 and Linux 5.7",
                     dir)
               : fd;
}
