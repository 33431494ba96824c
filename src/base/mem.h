/* Allocation and scope-bound cleanup. Allocation failure aborts, so bound outside sizes first. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, args_at) __attribute__((format(printf, format_at, args_at)))

#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

/* -1, 0 or 1, as a comparison function returns. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* `AUTO(buf) text = {0};` declares a `struct buf` that buf_done() releases with its scope. */
#define AUTO(noun) __attribute__((cleanup(noun##_done))) struct noun
#define AUTO_FREE __attribute__((cleanup(mem_free_at)))
#define AUTO_CLOSE __attribute__((cleanup(fd_close_at)))

/* Moves a pointer or a whole struct out of a variable, which is left zeroed. */
#define TAKE(variable)                                              \
    ({                                                              \
        __typeof__(variable) *from_ = &(variable), taken_ = *from_; \
        memset(from_, 0, sizeof(__typeof__(variable)));             \
        taken_;                                                     \
    })

void *mem_zeroed(size_t size) __attribute__((returns_nonnull));
void *mem_resize(void *memory, size_t count, size_t item_size) __attribute__((returns_nonnull));

/* FNV-1a, which is quick and no defence against anyone. Start with MEM_HASH_SEED. */
#define MEM_HASH_SEED UINT64_C(0xcbf29ce484222325)
uint64_t mem_hash(const void *bytes, size_t length, uint64_t hash);

static inline void mem_free_at(void *pointer_variable)
{
    free(*(void **)pointer_variable);
}

/* Closes a descriptor if it is open, leaves -1 in its place, and keeps errno. */
void fd_close_at(int *fd);

static inline int fd_take(int *fd)
{
    int taken = *fd;

    *fd = -1;
    return taken;
}
