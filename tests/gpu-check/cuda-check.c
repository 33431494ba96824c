/*
 * cuda-check [--list]: runs a small kernel on each GPU that CUDA can see, and checks its result.
 *
 * It prints the UUID of each such GPU, or "none (WHY)". With --list it runs nothing. It needs only
 * the driver: libcuda.so.1 is loaded at run time, and compiles the kernel from PTX.
 *
 * On the first GPU only:
 *   --processors        prints how many multiprocessors it is told of
 *   --work MIB [FILE]   allocates so much, or prints "refused", and computes while FILE exists
 */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    THREADS = 256,
    SEED = 0x5eed,
    LAUNCHES = 2000, /* between two waits, so that the GPU is kept busy */
    CUDA_ERROR_OUT_OF_MEMORY = 2,
    CUDA_ERROR_NO_DEVICE = 100,
    ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
};

/* out[i] = i * i + seed. The driver compiles this for its own GPU, from Kepler on. */
static const char kernel_ptx[] = ".version 6.0\n"
                                 ".target sm_30\n"
                                 ".address_size 64\n"
                                 ".visible .entry squares(.param .u64 out, .param .u32 seed)\n"
                                 "{\n"
                                 "    .reg .u32 %i, %value;\n"
                                 "    .reg .u64 %at;\n"
                                 "    mov.u32 %i, %tid.x;\n"
                                 "    ld.param.u32 %value, [seed];\n"
                                 "    mad.lo.u32 %value, %i, %i, %value;\n"
                                 "    ld.param.u64 %at, [out];\n"
                                 "    cvta.to.global.u64 %at, %at;\n"
                                 "    mad.wide.u32 %at, %i, 4, %at;\n"
                                 "    st.global.u32 [%at], %value;\n"
                                 "    ret;\n"
                                 "}\n";

/*
 * The first version of cuDeviceGetUuid gives a MIG slice its GPU's UUID, which is what Berth lists.
 */
// clang-format off
#define CUDA_CALLS(X) \
    X(cuInit,                   (unsigned flags)) \
    X(cuGetErrorName,           (int code, const char **name)) \
    X(cuDeviceGetCount,         (int *count)) \
    X(cuDeviceGet,              (int *device, int ordinal)) \
    X(cuDeviceGetAttribute,     (int *value, int attribute, int device)) \
    X(cuDeviceGetUuid,          (unsigned char uuid[16], int device)) \
    X(cuDevicePrimaryCtxRetain, (void **context, int device)) \
    X(cuCtxSetCurrent,          (void *context)) \
    X(cuModuleLoadData,         (void **module, const void *image)) \
    X(cuModuleGetFunction,      (void **function, void *module, const char *name)) \
    X(cuMemAlloc_v2,            (uint64_t *address, size_t bytes)) \
    X(cuMemcpyDtoH_v2,          (void *to, uint64_t from, size_t bytes)) \
    X(cuLaunchKernel,           (void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, \
                                 unsigned block_x, unsigned block_y, unsigned block_z, \
                                 unsigned shared_bytes, void *stream, void **arguments, void **extra))
// clang-format on

#define MEMBER(symbol, parameters) __typeof__(int parameters) *symbol;
struct cuda {
    CUDA_CALLS(MEMBER)
};

#define FAIL(...) (printf("error: " __VA_ARGS__), putchar('\n'), exit(1))
#define CALL(cuda, symbol, ...) must_succeed(cuda, #symbol, (cuda)->symbol(__VA_ARGS__))

static void *find_symbol(void *library, const char *name)
{
    void *address = dlsym(library, name);

    if (!address)
        FAIL("libcuda.so.1 has no %s", name);
    return address;
}

static struct cuda load_cuda(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_LAZY);

    if (!library)
        FAIL("cannot load %s", dlerror());
#define FIND(symbol, parameters) find_symbol(library, #symbol),
    return (struct cuda){CUDA_CALLS(FIND)};
}

static const char *name_of(const struct cuda *cuda, int code)
{
    const char *name;

    return cuda->cuGetErrorName(code, &name) == 0 ? name : "an unknown error";
}

static void must_succeed(const struct cuda *cuda, const char *call, int code)
{
    if (code)
        FAIL("%s gave %s (%d)", call, name_of(cuda, code), code);
}

static void enter(const struct cuda *cuda, int device)
{
    void *context;

    CALL(cuda, cuDevicePrimaryCtxRetain, &context, device);
    CALL(cuda, cuCtxSetCurrent, context);
}

/* Once, and then again and again for as long as the file exists, if one is named. */
static void run_kernel(const struct cuda *cuda, const char *file)
{
    void *module, *function;
    uint32_t seed = SEED, result[THREADS];
    uint64_t address;

    CALL(cuda, cuModuleLoadData, &module, kernel_ptx);
    CALL(cuda, cuModuleGetFunction, &function, module, "squares");
    CALL(cuda, cuMemAlloc_v2, &address, sizeof result);
    do {
        for (int launches = file ? LAUNCHES : 1; launches > 0; launches--)
            CALL(cuda, cuLaunchKernel, function, 1, 1, 1, THREADS, 1, 1, 0, NULL,
                 (void *[]){&address, &seed}, NULL);
        CALL(cuda, cuMemcpyDtoH_v2, result, address, sizeof result);
        for (uint32_t i = 0; i < THREADS; i++)
            if (result[i] != i * i + seed)
                FAIL("the kernel's result %u is %u, not %u", i, result[i], i * i + seed);
    } while (file && access(file, F_OK) == 0);
}

static int enter_first(const struct cuda *cuda)
{
    int device;

    CALL(cuda, cuInit, 0);
    CALL(cuda, cuDeviceGet, &device, 0);
    enter(cuda, device);
    return device;
}

static int print_processors(const struct cuda *cuda)
{
    int count;

    CALL(cuda, cuDeviceGetAttribute, &count, ATTRIBUTE_MULTIPROCESSOR_COUNT, enter_first(cuda));
    printf("%d\n", count);
    return 0;
}

static int work(const struct cuda *cuda, size_t mib, const char *file)
{
    uint64_t address;

    enter_first(cuda);
    int code = cuda->cuMemAlloc_v2(&address, mib << 20);
    if (code == CUDA_ERROR_OUT_OF_MEMORY) {
        puts("refused");
        return 1;
    }
    must_succeed(cuda, "cuMemAlloc_v2", code);
    run_kernel(cuda, file);
    return 0;
}

static void print_uuid(const struct cuda *cuda, int device)
{
    unsigned char uuid[16];

    CALL(cuda, cuDeviceGetUuid, uuid, device);
    printf("GPU");
    for (int i = 0; i < 16; i++)
        printf("%s%02x", i == 0 || i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "", uuid[i]);
    putchar('\n');
}

int main(int argc, char **argv)
{
    bool list_only = argc > 1 && strcmp(argv[1], "--list") == 0;
    struct cuda cuda = load_cuda();

    if (argc > 1 && strcmp(argv[1], "--processors") == 0)
        return print_processors(&cuda);
    if (argc > 2 && strcmp(argv[1], "--work") == 0)
        return work(&cuda, strtoul(argv[2], NULL, 10), argv[3]);

    int code = cuda.cuInit(0), count = 0;

    if (code == 0)
        CALL(&cuda, cuDeviceGetCount, &count);
    if (count == 0)
        printf("none (%s)\n", name_of(&cuda, code ?: CUDA_ERROR_NO_DEVICE));
    for (int ordinal = 0, device; ordinal < count; ordinal++) {
        CALL(&cuda, cuDeviceGet, &device, ordinal);
        if (!list_only) {
            enter(&cuda, device);
            run_kernel(&cuda, NULL);
        }
        print_uuid(&cuda, device);
    }
    return 0;
}
