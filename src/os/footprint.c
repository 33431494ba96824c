#include "os/footprint.h"

#include <link.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

/* Only whole pages, since one at either end may also hold writable data. */
static void unmap_pages(uintptr_t start, uintptr_t end)
{
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);

    start = (start + page - 1) / page * page;
    end = end / page * page;
    if (start < end)
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the linker gives addresses as numbers
        madvise((void *)start, end - start, MADV_DONTNEED);
}

static int unmap_object(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    /* Backwards, since these headers are themselves in the first. */
    for (int i = object->dlpi_phnum - 1; i >= 0; i--) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;

        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W))
            unmap_pages(start, start + segment->p_filesz);
    }
    return 0;
}

void footprint_shrink(void)
{
    malloc_trim(0);
    dl_iterate_phdr(unmap_object, NULL);
}
