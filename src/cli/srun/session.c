#include "cli/srun/session.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/say.h"
#include "cli/srun/ending.h"
#include "cli/srun/exchange.h"
#include "cli/srun/launch.h"
#include "cli/srun/signals.h"
#include "os/clock.h"
#include "streams/terminal.h"

enum {
    GATHER_REPORTS_MS = 50 /* so that tasks which fail together share a line */
};

struct session {
    struct srun *srun;
    struct streams *streams;
    struct roster roster;
    struct ending ending;
    struct exchange exchange;
    int64_t report_ms; /* on the steady clock; 0 for never */
    bool is_raw;       /* srun's terminal is */
    struct termios cooked;
};

static void session_init(struct session *session, struct srun *srun)
{
    int own[3];

    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        own[fd] = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    *session = (struct session){
        srun,
        streams_new(&srun->run, own),
        roster_new(&srun->parts),
        {&srun->options, &srun->parts, &session->roster},
        {&srun->parts, &session->roster},
    };
}

static void session_done(struct session *session)
{
    streams_free(session->streams);
    roster_done(&session->roster);
    exchange_done(&session->exchange);
}

static void note_task_end(struct session *session, const struct task_report *report)
{
    roster_note_end(&session->roster, report);
    ending_note_task(&session->ending, report);
    if (session->roster.untold.count && !session->report_ms)
        session->report_ms = clock_steady_ms() + GATHER_REPORTS_MS;
}

static void act_on(struct session *session, const struct part *part, const struct message *message)
{
    if (message->type == MSG_TASK_ENDED)
        note_task_end(session, message->body);
    else if (message->type == MSG_NOTICE)
        fputs(((struct notice *)message->body)->text ?: "", stderr);
    else if (message->type == MSG_ABORT)
        ending_abort(&session->ending);
    else if (message->type == MSG_BARRIER)
        exchange_arrive(&session->exchange, (size_t)part->ready.node_index, message->body);
    else if (message->type == MSG_FETCH)
        exchange_ask(&session->exchange, message->body);
    else if (message->type == MSG_FETCHED)
        exchange_answer(&session->exchange, message->body);
}

static void hear_part(struct session *session, struct part *part)
{
    for (bool more = true; more;) {
        AUTO(message) message = {0};

        if ((more = part_receive(part, &message)))
            act_on(session, part, &message);
    }
    if (part_is_lost(part))
        ending_abort(&session->ending);
}

static void resize(struct session *session)
{
    struct terminal_size size = terminal_size_of(STDIN_FILENO);

    streams_resize(session->streams, &size);
    vec_each (part, &session->srun->parts)
        if (part->is_relayed)
            link_send(&part->link, MSG_RESIZE, &size);
}

static void follow_step(struct session *session, const struct poll_set *set,
                        const struct bitmap *signals)
{
    struct srun *srun = session->srun;

    if (session->is_raw && bitmap_has(signals, SIGCONT)) /* the shell has had it in between */
        terminal_make_raw(STDIN_FILENO, &(struct termios){0});
    if (session->is_raw && (bitmap_has(signals, SIGWINCH) || bitmap_has(signals, SIGCONT)))
        resize(session);
    if (session->is_raw)
        terminal_process_output(STDIN_FILENO, true); /* for srun's own messages */
    ending_note_signals(&session->ending, signals);
    vec_each (part, &srun->parts)
        if (poll_set_events(set, part->link.fd))
            hear_part(session, part);
    exchange_settle(&session->exchange);
    if (parts_are_connected(&srun->parts))
        ending_keep_deadlines(&session->ending);
    if (clock_until(session->report_ms) == 0) {
        roster_tell_failures(&session->roster);
        session->report_ms = 0;
    }
    if (session->is_raw)
        terminal_process_output(STDIN_FILENO, false);
}

static void take_turn(struct session *session)
{
    struct srun *srun = session->srun;
    bool is_running = parts_are_connected(&srun->parts);
    AUTO(poll_set) set = {0};

    if (is_running) {
        parts_watch(&srun->parts, &set);
        ending_watch(&session->ending, &set);
        poll_set_limit(&set, clock_until(session->report_ms));
    } else {
        streams_wind_up(session->streams);
    }
    poll_set_add(&set, (struct pollfd){srun->signal_fd, POLLIN});
    reservation_watch(&srun->reservation, &set);
    streams_watch(session->streams, &set);
    poll_set_wait(&set);

    AUTO(bitmap) signals = {0};
    if (poll_set_events(&set, srun->signal_fd))
        signals = signals_read(srun->signal_fd);
    streams_move(session->streams, &set);
    reservation_hear(&srun->reservation, &set);
    if (srun->reservation.has_ended)
        door_dismiss_hub(&srun->door);
    if (is_running)
        follow_step(session, &set, &signals);
    else /* the user will not wait for the rest of the output */
        session->ending.gives_up = signals_demand_end(&signals) || bitmap_has(&signals, SIGINT);
}

static bool has_run_a_task(const struct session *session, const struct part *part)
{
    vec_each (rank, &part->ready.ranks) {
        const struct roster_entry *task = roster_find(&session->roster, *rank);

        if (task && task->has_ended)
            return true;
    }
    return false;
}

/* Tells the user what no task has, and returns an exit status if it does. */
static int tell_of_part(const struct session *session, const struct part *part)
{
    const char *node = part->ready.node;

    if (part->link.fd >= 0)
        return say_error("%s: stopped waiting for its tasks, which are being killed", node);
    if (part_is_lost(part))
        return say_error("%s: lost the step's supervisor, so the step has failed\n%s", node,
                         session->srun->reservation.failure ?: "");
    if (part->end.state == STATE_OUT_OF_MEMORY)
        return say_error("%s: Out Of Memory", node);
    if (part->end.failure && !has_run_a_task(session, part))
        return say_error("Application launch failed: %s: %s", node, part->end.failure);
    return 0;
}

static int conclude(struct session *session)
{
    AUTO(error) err = {0};
    int of_nodes = 0, of_tasks = 0;

    vec_each (part, &session->srun->parts) {
        of_nodes |= tell_of_part(session, part);
        of_tasks = MAX(of_tasks, exit_status_for_shell(part->end.exit));
    }
    roster_tell_failures(&session->roster);
    if (of_nodes || of_tasks)
        return of_nodes ?: of_tasks;
    return streams_check(session->streams, &err) < 0 ? say_error("%s", err.text) : 0;
}

int session_run(struct srun *srun)
{
    AUTO(session) session;
    AUTO(error) err = {0};

    session_init(&session, srun);
    /* Opening a file can block, and there is nothing to pass a signal on to yet. */
    signals_let_end(true);
    int launched = launch_parts(&srun->parts, session.streams, &srun->run, &srun->programs, &err);
    signals_let_end(false);
    if (launched < 0)
        ending_abort(&session.ending);
    if ((session.is_raw = launched == 0 && srun->run.streams.pty)) {
        terminal_make_raw(STDIN_FILENO, &session.cooked);
        resize(&session);
    }
    while ((parts_are_connected(&srun->parts) || streams_are_busy(session.streams)) &&
           !session.ending.gives_up)
        take_turn(&session);
    if (session.is_raw)
        terminal_restore(STDIN_FILENO, &session.cooked);
    reservation_await_end(&srun->reservation);
    if (launched < 0)
        return say_error("Application launch failed: %s", err.text);
    return conclude(&session);
}
