#include "controller/mail.h"

#include <inttypes.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "controller/gate.h"
#include "controller/letter.h"
#include "os/clock.h"
#include "os/spawn.h"

enum {
    WAITING_MAX = 10000,
    DEADLINE_MS = 60 * 1000,
};

struct mailer {
    struct controller *controller;
    VEC(struct mail_notice) waiting;
    uv_signal_t child_ended;
    uv_timer_t deadline;
    pid_t running; /* MailProg, or 0 */
    bool overflowing;
    bool shut;

    /* While `busy`, these belong to the thread that does the work. */
    bool busy;
    uv_work_t work;
    struct mail_notice current;
    struct settings settings;
    pid_t started;
    struct error error;
};

/* On a worker thread, since both NSS and the program's file system can block. */
static void start_program(uv_work_t *work)
{
    struct mailer *mailer = work->data;
    AUTO(letter) letter = {0};

    mailer->started = -1;
    if (letter_write(&letter, &mailer->current, &mailer->settings, &mailer->error) < 0)
        return;
    strv_addf(&letter.env, "SLURM_CONF=%s", mailer->controller->layout.conf);
    mailer->started = spawn(&(struct spawn){letter.argv.items, letter.env.items, STDERR_FILENO, -1},
                            &mailer->error);
}

static void reap(struct mailer *mailer)
{
    int status;

    if (!mailer->running || waitpid(mailer->running, &status, WNOHANG) != mailer->running)
        return;
    mailer->running = 0;
    uv_timer_stop(&mailer->deadline);
    if (status)
        log_warning("MailProg failed for job %" PRId64 ", with %s %d", mailer->current.job.id,
                    WIFEXITED(status) ? "status" : "signal",
                    WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
}

static void on_started(uv_work_t *work, int status);

/* Goes on to the next mail, if the last is out. */
static void proceed(struct mailer *mailer)
{
    reap(mailer);
    if (mailer->shut || mailer->busy || mailer->running || !mailer->waiting.count)
        return;
    job_done(&mailer->current.job);
    mailer->current = mailer->waiting.items[0];
    vec_remove(&mailer->waiting, 0);
    mailer->overflowing &= mailer->waiting.count > 0;
    settings_done(&mailer->settings);
    mailer->settings = settings_copy(&core_config(mailer->controller->core)->settings);
    mailer->busy = true;
    uv_queue_work(&mailer->controller->loop.uv, &mailer->work, start_program, on_started);
}

static void on_deadline(uv_timer_t *timer)
{
    const struct mailer *mailer = timer->data;

    log_warning("MailProg has not ended after %d s, and is killed", DEADLINE_MS / 1000);
    kill(-mailer->running, SIGKILL);
}

static void on_started(uv_work_t *work, int status)
{
    struct mailer *mailer = work->data;
    AUTO(error) err = TAKE(mailer->error);

    (void)status;
    mailer->busy = false;
    if (mailer->shut)
        return;
    if (mailer->started < 0) {
        log_warning("no mail is sent for job %" PRId64 ": %s", mailer->current.job.id, err.text);
    } else {
        mailer->running = mailer->started;
        uv_timer_start(&mailer->deadline, on_deadline, DEADLINE_MS, 0);
    }
    proceed(mailer);
}

static void on_child_ended(uv_signal_t *handle, int signal)
{
    (void)signal;
    proceed(handle->data);
}

static void on_past_gate(void *owner, int64_t event, struct message *message)
{
    struct mailer *mailer = owner;

    if (mailer->waiting.count == WAITING_MAX) {
        if (!mailer->overflowing)
            log_warning("%d mails wait for MailProg, so further ones are dropped", WAITING_MAX);
        mailer->overflowing = true;
        return;
    }
    *vec_push(&mailer->waiting) = (struct mail_notice){TAKE(*(struct job *)message->body),
                                                       (enum mail_event)event, clock_wall_ms()};
    proceed(mailer);
}

void mailer_send(struct mailer *mailer, struct job *job, enum mail_event event)
{
    gate_send(mailer->controller->gate,
              (struct outgoing){on_past_gate, mailer, event, message_take(MSG_JOB, job)});
}

struct mailer *mailer_new(struct controller *controller)
{
    struct mailer *mailer = mem_zeroed(sizeof *mailer);

    mailer->controller = controller;
    uv_timer_init(&controller->loop.uv, &mailer->deadline);
    uv_signal_init(&controller->loop.uv, &mailer->child_ended);
    mailer->work.data = mailer->deadline.data = mailer->child_ended.data = mailer;
    uv_signal_start(&mailer->child_ended, on_child_ended, SIGCHLD);
    return mailer;
}

void mailer_shut(struct mailer *mailer)
{
    if (mailer)
        mailer->shut = true;
}

void mailer_free(struct mailer *mailer)
{
    if (!mailer)
        return;
    vec_each (notice, &mailer->waiting)
        job_done(&notice->job);
    vec_free(&mailer->waiting);
    job_done(&mailer->current.job);
    settings_done(&mailer->settings);
    free(mailer);
}
