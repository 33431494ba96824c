#include "os/lease.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum byte {
    TURN,
    HOLD,
};

/* FNV-1a, with room to spare in an offset. */
int64_t lease_id(const char *name)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);

    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * UINT64_C(0x100000001b3);
    return (int64_t)((hash ^ hash >> 48) & ((UINT64_C(1) << 48) - 1));
}

static bool lock(int fd, const char *name, enum byte byte, int command, short type)
{
    struct flock range = {.l_type = type, .l_start = 2 * lease_id(name) + byte, .l_len = 1};

    return TEMP_FAILURE_RETRY(fcntl(fd, command, &range)) == 0;
}

int lease_open(const char *path, struct error *err)
{
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);

    return fd < 0 ? error_sys(err, "cannot open %s", path) : fd;
}

void lease_begin(int fd, const char *name)
{
    lock(fd, name, TURN, F_SETLKW, F_WRLCK);
}

void lease_end(int fd, const char *name)
{
    lock(fd, name, TURN, F_SETLK, F_UNLCK);
}

void lease_take(int fd, const char *name)
{
    lock(fd, name, HOLD, F_SETLK, F_RDLCK);
}

bool lease_drop(int fd, const char *name)
{
    bool is_last = lock(fd, name, HOLD, F_SETLK, F_WRLCK);

    lock(fd, name, HOLD, F_SETLK, F_UNLCK);
    return is_last;
}
