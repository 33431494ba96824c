#include "supervisor/hindrance.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/str.h"
#include "os/clock.h"
#include "os/file.h"
#include "supervisor/confine.h"
#include "supervisor/notice.h"

enum {
    LOOK_MS = 5000
};

/* Only these, since reading most other files of a process that is stuck can get stuck too. */
static char *read_trait(int64_t pid, const char *name)
{
    AUTO_FREE char *path = str_format("/proc/%" PRId64 "/%s", pid, name);

    return file_read(path, NULL);
}

static char *describe_wait(int64_t pid)
{
    AUTO_FREE char *function = read_trait(pid, "wchan");
    bool is_known = function && *function && !str_equal(function, "0");

    return is_known ? str_format(" (the kernel has it in %s)", function) : str_copy("");
}

static char *find_survivor(const struct supervisor *supervisor)
{
    AUTO(ints) pids = confine_members(&supervisor->cgroup);

    if (!pids.count)
        return NULL;

    AUTO_FREE char *wait = describe_wait(pids.items[0]);
    return str_format("process %" PRId64 " is still there UnkillableStepTimeout after SIGKILL%s, "
                      "and the job keeps its resources until it has gone",
                      pids.items[0], wait);
}

/* Until a task becomes its program, it has the supervisor's name. */
static char *find_unstarted(const struct supervisor *supervisor)
{
    AUTO_FREE char *own_name = file_read("/proc/self/comm", NULL);

    vec_each (task, &supervisor->tasks) {
        AUTO_FREE char *name = task->pid && !task->ended ? read_trait(task->pid, "comm") : NULL;

        if (!name || !str_equal(name, own_name))
            continue;

        AUTO_FREE char *wait = describe_wait(task->pid);
        return str_format("process %d has not become its program yet%s; it waits for the file "
                          "system of its output, input or directory, or for a TaskProlog or login",
                          task->pid, wait);
    }
    return NULL;
}

static char *find(const struct supervisor *supervisor)
{
    if (supervisor->hindrances.was_killed)
        return find_survivor(supervisor);
    if (supervisor->hindrances.is_looking_up)
        return str_format("the look-up of user %u has had no answer; see the servers that "
                          "/etc/nsswitch.conf leads to",
                          supervisor->user.uid);
    if (supervisor->hindrances.hook)
        return str_format("%s is still running", supervisor->hindrances.hook);
    return find_unstarted(supervisor);
}

void hindrance_expect(struct supervisor *supervisor)
{
    if (!supervisor->hindrances.was_killed)
        supervisor->hindrances.look_ms = clock_steady_ms() + LOOK_MS;
}

void hindrance_note_kill(struct supervisor *supervisor)
{
    if (!supervisor->hindrances.was_killed)
        supervisor->hindrances.look_ms =
            clock_steady_ms() + supervisor->plan.settings.unkillable_ms;
    supervisor->hindrances.was_killed = true;
}

void hindrance_look(struct supervisor *supervisor)
{
    struct hindrances *hindrances = &supervisor->hindrances;
    AUTO_FREE char *text = find(supervisor);

    hindrances->look_ms = text ? clock_steady_ms() + LOOK_MS : 0;
    hindrance_tell(supervisor, text);
    if (!text || !hindrances->was_killed || hindrances->has_given_notice ||
        step_is_hook(&supervisor->plan.launch.step.key))
        return;
    hindrances->has_given_notice = true;
    notice_give(supervisor, "The step cannot end: %s.", text);
}

void hindrance_tell(struct supervisor *supervisor, const char *text)
{
    struct hindrance hindrance = {supervisor->plan.launch.step.key, (char *)text};
    AUTO_FREE char *step = step_key_format(&hindrance.key);

    if (text && !str_equal(text, supervisor->hindrances.told))
        log_warning("step %s is held up: %s", step, text);
    if (text || supervisor->hindrances.told)
        link_send(&supervisor->agent, MSG_HINDRANCE, &hindrance);
    str_set(&supervisor->hindrances.told, text);
}
