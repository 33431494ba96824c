#include "os/tether.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/mem.h"

/* Whichever end of a pipe is closed first, the owner of the other is signalled. */
int tether_init(struct tether *tether, pid_t group, struct error *err)
{
    *tether = (struct tether){{-1, -1}};
    if (pipe2(tether->ends, O_CLOEXEC) < 0)
        return error_sys(err, "cannot make a pipe");
    for (size_t i = 0; i < COUNT_OF(tether->ends); i++) {
        int fd = tether->ends[i];

        if (fcntl(fd, F_SETOWN, -group) < 0 || fcntl(fd, F_SETSIG, SIGKILL) < 0 ||
            fcntl(fd, F_SETFL, O_ASYNC) < 0)
            return error_sys(err, "cannot tether the process group %d", group);
    }
    return 0;
}

void tether_done(struct tether *tether)
{
    fd_close_at(&tether->ends[0]);
    fd_close_at(&tether->ends[1]);
}
