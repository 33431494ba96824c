#include "base/mem.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static void *checked(void *memory)
{
    if (!memory) {
        fputs("out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *mem_zeroed(size_t size)
{
    return checked(calloc(1, MAX(size, 1)));
}

void *mem_resize(void *memory, size_t count, size_t item_size)
{
    return checked(reallocarray(memory, MAX(count, 1), item_size));
}

void fd_close_at(int *fd)
{
    int saved = errno;

    if (*fd >= 0)
        close(fd_take(fd));
    errno = saved;
}

uint64_t mem_hash(const void *bytes, size_t length, uint64_t hash)
{
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/*
 * The leak check stops the exiting process with ptrace, and waits for ever if a SIGCONT undoes
 * that. Every process of a job that is being ended is sent one.
 */
int __lsan_is_turned_off(void)
{
    return getenv("SLURM_JOB_ID") != NULL;
}
#endif
