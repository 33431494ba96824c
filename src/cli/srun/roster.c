#include "cli/srun/roster.h"

#include <inttypes.h>

#include "base/str.h"
#include "cli/say.h"

struct roster roster_new(const struct parts *parts)
{
    struct roster roster = {parts};

    for (int64_t rank = 0; rank < parts->items[0].ready.task_count; rank++)
        vec_push(&roster.tasks);
    for (size_t part = 0; part < parts->count; part++)
        vec_each (rank, &parts->items[part].ready.ranks)
            if (roster_find(&roster, *rank))
                roster.tasks.items[*rank].part = part;
    return roster;
}

void roster_done(struct roster *roster)
{
    vec_free(&roster->tasks);
    ints_done(&roster->untold);
}

struct roster_entry *roster_find(const struct roster *roster, int64_t rank)
{
    return rank >= 0 && (size_t)rank < roster->tasks.count ? &roster->tasks.items[rank] : NULL;
}

void roster_note_end(struct roster *roster, const struct task_report *report)
{
    struct roster_entry *task = roster_find(roster, report->task);

    if (!task)
        return;
    task->has_ended = true;
    task->exit = report->exit;
    roster->ended++;
    if (exit_status_for_shell(task->exit))
        *vec_push(&roster->untold) = report->task;
}

/* "task 3" or "tasks 0-2,5", from ranks in rising order. */
static char *name_tasks(const struct ints *ranks)
{
    AUTO(buf) list = {0};

    for (size_t first = 0, last; first < ranks->count; first = last + 1) {
        for (last = first; last + 1 < ranks->count; last++)
            if (ranks->items[last + 1] != ranks->items[last] + 1)
                break;
        buf_separate(&list, ",");
        buf_printf(&list, "%" PRId64, ranks->items[first]);
        if (last > first)
            buf_printf(&list, "-%" PRId64, ranks->items[last]);
    }
    return str_format("task%s %s", str_plural((int64_t)ranks->count), buf_text(&list));
}

static void tell_failure(const struct roster *roster, const struct ints *ranks)
{
    const struct roster_entry *task = &roster->tasks.items[ranks->items[0]];
    AUTO_FREE char *tasks = name_tasks(ranks);
    const char *node = roster->parts->items[task->part].ready.node;

    if (task->exit.signal)
        say_error("%s: %s: %s", node, tasks, strsignal((int)task->exit.signal));
    else
        say_error("%s: %s: Exited with exit code %" PRId64, node, tasks, task->exit.code);
}

static int64_t compare_failures(const struct roster *roster, int64_t rank, int64_t other_rank)
{
    const struct roster_entry *a = &roster->tasks.items[rank],
                              *b = &roster->tasks.items[other_rank];

    return (int64_t)a->part - (int64_t)b->part ?: a->exit.signal - b->exit.signal
                                                 ?: a->exit.code - b->exit.code;
}

static int by_failure_and_rank(const void *a, const void *b, void *roster)
{
    int64_t rank = *(const int64_t *)a, other_rank = *(const int64_t *)b;
    int64_t order = compare_failures(roster, rank, other_rank) ?: rank - other_rank;

    return (order > 0) - (order < 0);
}

void roster_tell_failures(struct roster *roster)
{
    AUTO(ints) ranks = TAKE(roster->untold);

    if (ranks.count)
        qsort_r(ranks.items, ranks.count, sizeof *ranks.items, by_failure_and_rank, roster);
    for (size_t first = 0, next = 1; next <= ranks.count; next++) {
        if (next < ranks.count && !compare_failures(roster, ranks.items[first], ranks.items[next]))
            continue;
        tell_failure(roster, &(struct ints){ranks.items + first, next - first});
        first = next;
    }
}

static const char *const statuses[] = {"running", "exited abnormally", "exited"};

static const char *status_of(const struct roster_entry *task)
{
    return statuses[!task->has_ended ? 0 : exit_status_for_shell(task->exit) ? 1 : 2];
}

void roster_tell_status(const struct roster *roster)
{
    AUTO_FREE char *step = step_key_format(&roster->parts->items[0].ready.key);

    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        AUTO(ints) ranks = {0};

        vec_each (task, &roster->tasks)
            if (status_of(task) == statuses[i])
                *vec_push(&ranks) = task - roster->tasks.items;

        AUTO_FREE char *tasks = name_tasks(&ranks);
        if (ranks.count)
            say("StepId=%s %s: %s", step, tasks, statuses[i]);
    }
}
