#include "cli/signal_name.h"

#include <errno.h>
#include <signal.h>

#include "base/str.h"

// clang-format off
#define SIGNAL(name) {#name, SIG##name}
static const struct {
    const char *name;
    int number;
} signals[] = {
    SIGNAL(ABRT), SIGNAL(ALRM), SIGNAL(BUS), SIGNAL(CHLD), SIGNAL(CONT), SIGNAL(FPE), SIGNAL(HUP),
    SIGNAL(ILL), SIGNAL(INT), SIGNAL(IO), SIGNAL(KILL), SIGNAL(PIPE), SIGNAL(PROF), SIGNAL(PWR),
    SIGNAL(QUIT), SIGNAL(SEGV), SIGNAL(STOP), SIGNAL(SYS), SIGNAL(TERM), SIGNAL(TRAP),
    SIGNAL(TSTP), SIGNAL(TTIN), SIGNAL(TTOU), SIGNAL(URG), SIGNAL(USR1), SIGNAL(USR2),
    SIGNAL(VTALRM), SIGNAL(WINCH), SIGNAL(XCPU), SIGNAL(XFSZ),
};
// clang-format on

int signal_name_parse(const char *text, int64_t *number, struct error *err)
{
    const char *name = strncasecmp(text, "SIG", 3) == 0 ? text + 3 : text;

    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        if (strcasecmp(name, signals[i].name) == 0) {
            *number = signals[i].number;
            return 0;
        }
    }
    if (!str_to_int(text, 1, NSIG - 1, number))
        return error_set(
            err, ERANGE,
            "Unknown job signal: %s\nGive a name such as USR1, or a number from 1 to %d.", text,
            NSIG - 1);
    return 0;
}
