#include "controller/letter.h"

#include <errno.h>
#include <inttypes.h>
#include <pwd.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/str.h"
#include "model/mail.h"
#include "model/pattern.h"
#include "os/spawn.h"

static const char *const happenings[] = {
    [MAIL_BEGIN] = "Began",
    [MAIL_END] = "Ended",
    [MAIL_FAIL] = "Failed",
    [MAIL_REQUEUE] = "Requeued",
    [MAIL_INVALID_DEPEND] = "Invalid dependency",
    [MAIL_TIME_LIMIT] = "Reached time limit",
    [MAIL_TIME_LIMIT_90] = "Reached 90% of time limit",
    [MAIL_TIME_LIMIT_80] = "Reached 80% of time limit",
    [MAIL_TIME_LIMIT_50] = "Reached 50% of time limit",
};

static bool tells_of_end(const struct mail_notice *notice)
{
    return notice->event == MAIL_END || notice->event == MAIL_FAIL;
}

static bool is_summary(const struct job *job)
{
    return job->array.id && !bitmap_has(&job->spec.mail.events, MAIL_ARRAY_TASKS);
}

static struct exit_status exit_of(const struct job *job)
{
    return is_summary(job) ? exit_status_higher(job->exit, job->array.worst_exit) : job->exit;
}

static bool is_mixed(const struct job *job)
{
    return is_summary(job) && job->array.failures && job->array.failures < job->array.count;
}

static int64_t least_code_of(const struct job *job)
{
    return is_mixed(job) ? 0 : job->array.failures ? job->array.least_code : job->exit.code;
}

static const char *state_of(const struct job *job)
{
    return state_names[job->state == STATE_COMPLETING ? job->outcome : job->state];
}

/* How long it has waited, or else run. */
static char *format_span(const struct mail_notice *notice)
{
    const struct job *job = &notice->job;
    int64_t s = (notice->event == MAIL_BEGIN ? job->start_ms - job->submit_ms
                                             : job_run_ms(job, notice->at_ms)) /
                1000;
    AUTO_FREE char *clock =
        str_format("%02" PRId64 ":%02" PRId64 ":%02" PRId64, s / 3600 % 24, s / 60 % 60, s % 60);

    return s >= 86400 ? str_format("%" PRId64 "-%s", s / 86400, clock) : TAKE(clock);
}

static void add_summary(struct buf *subject, const struct mail_notice *notice)
{
    const struct job *job = &notice->job;
    struct exit_status exit = exit_of(job);

    if (!tells_of_end(notice))
        return;
    buf_printf(subject, ", %s", is_mixed(job) ? "Mixed" : state_of(job));
    if (exit.signal)
        buf_printf(subject, ", MaxSignal [%" PRId64 "]", exit.signal);
    else
        buf_printf(subject, ", ExitCode [%" PRId64 "-%" PRId64 "]", least_code_of(job), exit.code);
}

static void add_details(struct buf *subject, const struct mail_notice *notice)
{
    const struct job *job = &notice->job;
    AUTO_FREE char *span = format_span(notice);

    if (notice->event != MAIL_INVALID_DEPEND)
        buf_printf(subject, ", %s time %s", notice->event == MAIL_BEGIN ? "Queued" : "Run", span);
    if (tells_of_end(notice))
        buf_printf(subject, ", %s", state_of(job));
    if (tells_of_end(notice) && !(job->state == STATE_FAILED && job->exit.signal))
        buf_printf(subject, ", ExitCode %" PRId64, job->exit.code);
}

static char *subject_of(const struct mail_notice *notice)
{
    const struct job *job = &notice->job;
    AUTO_FREE char *id = job_format_id(job);
    AUTO(buf) subject = {0};

    if (is_summary(job))
        buf_printf(&subject, "Slurm Array Summary Job_id=%" PRId64 "_* (%" PRId64 ")",
                   job->array.id, job->array.id);
    else if (job->array.id)
        buf_printf(&subject, "Slurm Array Task Job_id=%s (%" PRId64 ")", id, job->id);
    else
        buf_printf(&subject, "Slurm Job_id=%s", id);
    buf_printf(&subject, " Name=%s %s", job->spec.name, happenings[notice->event]);
    (is_summary(job) ? add_summary : add_details)(&subject, notice);
    return str_printable(buf_text(&subject));
}

static void set_text(struct strv *env, const char *name, const char *value)
{
    AUTO_FREE char *printable = value ? str_printable(value) : NULL;

    if (value)
        strv_addf(env, "SLURM_%s=%s", name, printable);
}

/* Takes ownership of `value`. */
static void set_taken(struct strv *env, const char *name, char *value)
{
    set_text(env, name, value);
    free(value);
}

static void set_number(struct strv *env, const char *name, int64_t value)
{
    strv_addf(env, "SLURM_%s=%" PRId64, name, value);
}

static void describe_job(struct strv *env, const struct job *job, const char *user)
{
    set_number(env, "JOBID", job->id);
    set_number(env, "JOB_ID", job->id);
    set_number(env, "JOB_UID", job->uid);
    set_number(env, "JOB_GID", job->gid);
    set_number(env, "JOB_NUM_NODES", (int64_t)job->grants.count);
    set_number(env, "JOB_RESTART_COUNT", job->attempt);
    set_text(env, "JOB_USER", user);
    set_text(env, "JOB_NAME", job->spec.name);
    set_text(env, "JOB_ACCOUNT", job->spec.account);
    set_text(env, "JOB_COMMENT", job->spec.comment);
    set_text(env, "JOB_CONSTRAINTS", job->spec.demand.constraint);
    set_text(env, "JOB_PARTITION", job_partition(job));
    set_text(env, "JOB_STATE", state_of(job));
    set_text(env, "JOB_WORK_DIR", job->spec.work_dir);
    set_text(env, "WCKEY", job->spec.wckey);
    set_taken(env, "JOB_NODELIST", grants_nodelist(&job->grants));
    if (job_is_batch(job)) {
        set_taken(env, "JOB_STDIN", pattern_batch_path(job, user, STDIN_FILENO));
        set_taken(env, "JOB_STDOUT", pattern_batch_path(job, user, STDOUT_FILENO));
        set_taken(env, "JOB_STDERR", pattern_batch_path(job, user, STDERR_FILENO));
    }
}

static void describe_array(struct strv *env, const struct array *array)
{
    set_number(env, "ARRAY_JOB_ID", array->id);
    set_number(env, "ARRAY_TASK_ID", array->task);
    set_number(env, "ARRAY_TASK_COUNT", array->count);
    set_number(env, "ARRAY_TASK_MIN", array->min);
    set_number(env, "ARRAY_TASK_MAX", array->max);
    set_number(env, "ARRAY_TASK_STEP", array->step);
}

static void describe_event(struct strv *env, const struct mail_notice *notice)
{
    struct exit_status exit = exit_of(&notice->job);

    set_text(env, "JOB_MAIL_TYPE", happenings[notice->event]);
    if (notice->event != MAIL_INVALID_DEPEND)
        set_taken(env, notice->event == MAIL_BEGIN ? "JOB_QUEUED_TIME" : "JOB_RUN_TIME",
                  format_span(notice));
    if (!tells_of_end(notice))
        return;
    set_number(env, "JOB_EXIT_CODE", exit.code << 8 | exit.signal); /* as wait() has it */
    set_taken(env, "JOB_EXIT_CODE2", str_format("%" PRId64 ":%" PRId64, exit.code, exit.signal));
    set_number(env, "JOB_EXIT_CODE_MAX", exit.code);
    if (is_summary(&notice->job))
        set_number(env, "JOB_EXIT_CODE_MIN", least_code_of(&notice->job));
    if (exit.signal)
        set_number(env, "JOB_TERM_SIGNAL_MAX", exit.signal);
}

static char *qualify(const char *list, const char *domain)
{
    AUTO(strv) recipients = {0};

    strv_split(&recipients, list, ",");
    vec_each (recipient, &recipients)
        if (domain && *domain && !strchr(*recipient, '@'))
            str_move(recipient, str_format("%s@%s", *recipient, domain));
    return strv_join(&recipients, ",");
}

/* Not getpwuid(): another thread may be reading the configuration. */
static char *name_of(uid_t uid)
{
    char room[1 << 14];
    struct passwd entry, *found = NULL;

    getpwuid_r(uid, &entry, room, sizeof room, &found);
    return found ? str_copy(found->pw_name) : str_format("%u", uid);
}

static const char *program_of(const struct settings *settings)
{
    return settings->mail_program ?: access("/bin/mail", F_OK) == 0 ? "/bin/mail" : "/usr/bin/mail";
}

int letter_write(struct letter *letter, const struct mail_notice *notice,
                 const struct settings *settings, struct error *err)
{
    const struct job *job = &notice->job;
    AUTO_FREE char *owner = name_of((uid_t)job->uid);
    const char *recipients = job->spec.mail.user ?: owner;

    if (!mail_recipients_are_plain(recipients))
        return error_set(err, EINVAL, "its --mail-user is not a user name or an address");
    strv_add(&letter->argv, program_of(settings));
    strv_add(&letter->argv, "-s");
    *vec_push(&letter->argv) = subject_of(notice);
    *vec_push(&letter->argv) = qualify(recipients, settings->mail_domain);

    *vec_push(&letter->env) = spawn_admin_path();
    set_text(&letter->env, "CLUSTER_NAME", settings->cluster);
    describe_job(&letter->env, job, owner);
    if (job->array.id)
        describe_array(&letter->env, &job->array);
    describe_event(&letter->env, notice);
    return 0;
}

void letter_done(struct letter *letter)
{
    strv_done(&letter->argv);
    strv_done(&letter->env);
}
