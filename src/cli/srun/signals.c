#include "cli/srun/signals.h"

#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

int signals_open(void)
{
    static const int handled[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGUSR1, SIGUSR2,
                                  SIGALRM, SIGCONT, SIGPIPE, SIGTTIN, SIGWINCH};
    struct sigaction hangup;
    sigset_t signals;

    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(handled); i++)
        sigaddset(&signals, handled[i]);
    /* A blocked signal is delivered even if it is ignored, and nohup has to keep working. */
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN)
        sigdelset(&signals, SIGHUP);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
}

void signals_let_end(bool let)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigprocmask(let ? SIG_UNBLOCK : SIG_BLOCK, &signals, NULL);
}

struct bitmap signals_read(int fd)
{
    struct bitmap signals = {0};
    struct signalfd_siginfo info;

    while (read(fd, &info, sizeof info) == sizeof info)
        bitmap_set(&signals, (int)info.ssi_signo);
    return signals;
}

bool signals_demand_end(const struct bitmap *signals)
{
    return bitmap_has(signals, SIGTERM) || bitmap_has(signals, SIGHUP) ||
           bitmap_has(signals, SIGQUIT);
}
