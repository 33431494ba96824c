/*
 * Crash points that work. They are driven through files beside the program, since a relay inherits
 * no variable:
 *
 *   armed/POINT    the first process to remove it dies there
 *   victims        a line for each death: POINT, and then whatever tells whose process it was
 */
#include "base/crash.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/str.h"
#include "os/file.h"
#include "os/spawn.h"

static char *dir, *victims, *fault_line;
static const char *first_argument;

static void die(const char *line, int signal_number)
{
    if (write(open(victims, O_WRONLY | O_APPEND | O_CLOEXEC), line, strlen(line)) < 0)
        _exit(1);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

/* Or else a real crash would pass for one of ours. */
static void on_fault(int signal_number)
{
    die(fault_line, signal_number);
}

__attribute__((constructor)) static void set_up(int argc, char **argv)
{
    dir = spawn_own_dir(NULL);
    victims = str_format("%s/victims", dir);
    fault_line = str_format("fault\t%s\t-\t-\n", argv[0]);
    first_argument = argc > 1 ? argv[1] : "-";
    signal(SIGSEGV, on_fault);
    signal(SIGABRT, on_fault);
}

static char *describe_death(const char *point)
{
    AUTO_FREE char *cgroups = file_read("/proc/self/cgroup", NULL);
    const char *job = strstr(cgroups ?: "", "-job_") ?: "-";

    return str_format("%s\t%s\t%.*s\t%s\n", point, first_argument, (int)strcspn(job, "\n"), job,
                      getenv("CRASH_JOB") ?: "-");
}

void crash_point(const char *name)
{
    AUTO_FREE char *path = str_format("%s/armed/%s", dir, name);

    if (unlink(path) < 0)
        return;

    AUTO_FREE char *line = describe_death(name);
    die(line, SIGKILL);
}

void crash_point_for(const char *name, const char *subject)
{
    AUTO_FREE char *point = str_format("%s:%s", name, subject);

    crash_point(point);
}
