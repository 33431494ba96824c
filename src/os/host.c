#include "os/host.h"

#include <inttypes.h>
#include <string.h>
#include <sys/random.h>
#include <sys/utsname.h>

#include "base/str.h"
#include "os/file.h"

char *host_short_name(void)
{
    struct utsname names;

    uname(&names);
    return str_copy_n(names.nodename, strcspn(names.nodename, "."));
}

char *host_boot_id(void)
{
    /* If it cannot be told, it must never seem to be the same. */
    return file_read("/proc/sys/kernel/random/boot_id", NULL) ?: host_random_id();
}

char *host_random_id(void)
{
    uint64_t bits[2];

    if (getrandom(bits, sizeof bits, 0) != sizeof bits)
        abort();
    return str_format("%016" PRIx64 "%016" PRIx64, bits[0], bits[1]);
}
