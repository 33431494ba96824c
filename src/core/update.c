/* `scontrol update job`. */
#include <errno.h>
#include <inttypes.h>

#include "base/str.h"
#include "core/accounts.h"
#include "model/pattern.h"

#define DENIED "Access/permission denied\n"

enum {
    ANY_TIME = 1,   /* otherwise only until it starts */
    READMITTED = 2, /* the job is checked against its partitions again */
};

// clang-format off
static const struct rule {
    const char *member; /* or, if it ends in a dot, all of that record's */
    unsigned flags;
} rules[] = {
    {"name",           ANY_TIME},
    {"comment",        ANY_TIME},
    {"wckey",          ANY_TIME},
    {"mail.",          ANY_TIME},
    {"no_requeue",     ANY_TIME},
    {"requeue",        ANY_TIME},
    {"array_limit",    ANY_TIME},
    {"nice",           ANY_TIME},
    {"priority",       ANY_TIME},
    {"time_limit_min", ANY_TIME | READMITTED},
    {"partition",      READMITTED},
    {"demand.",        READMITTED},
    {"account",        READMITTED},
    {"qos",            READMITTED},
    {"reservation",    READMITTED},
    {"time_min",       READMITTED},
    {"begin_ms"}, {"deadline_ms"}, {"dependency"},
    {"work_dir"}, {"stdin_pattern"}, {"stdout_pattern"}, {"stderr_pattern"},
};
// clang-format on

static const struct rule *rule_for(const char *member)
{
    for (const struct rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        const char *rest = str_after(member, rule->member);

        if (rest && (!*rest || rest[-1] == '.'))
            return rule;
    }
    return NULL;
}

/* Gives the flags of the rules that applied. */
static int apply(struct job_spec *spec, const struct job *job, const struct job_update *update,
                 struct error *err)
{
    unsigned flags = 0;

    vec_each (member, &update->members) {
        const struct rule *rule = rule_for(*member);

        if (!rule || !record_copy_member(&job_spec_schema, spec, &update->spec, *member))
            return error_set(err, EINVAL, "a job's %s cannot be changed", *member);
        if (job->state != STATE_PENDING && !(rule->flags & ANY_TIME))
            return error_set(err, EALREADY, "Job is no longer pending execution");
        flags |= rule->flags;
    }
    if (update->adds_time) {
        spec->time_limit_min = job->spec.time_limit_min + (int32_t)update->spec.time_limit_min;
        if (!job->spec.time_limit_min || spec->time_limit_min < 1)
            return error_set(err, EINVAL,
                             "Requested time limit is invalid (missing or exceeds some limit)\n"
                             "the job has no limit, or less than that");
    }
    spec->time_limit_min = spec->time_limit_min == TIME_LIMIT_NONE ? 0 : spec->time_limit_min;
    return (int)flags;
}

/* A limit is whole minutes, so the job may have up to one more. */
static int end_at(struct job_spec *spec, const struct job *job, int64_t end_ms, int64_t now_ms,
                  struct error *err)
{
    if (job->state != STATE_RUNNING)
        return error_set(err, EINVAL, "Job is not running\nchange its TimeLimit instead");
    if (end_ms <= now_ms)
        return error_set(err, EINVAL, "Invalid time specified\nthat end has passed");
    spec->time_limit_min = (end_ms - now_ms - 1 + job_run_ms(job, now_ms)) / (60 * 1000) + 1;
    return 0;
}

static int share_out_cpus(struct demand *demand, int64_t cpus, struct error *err)
{
    demand->min_cpus = 0;

    struct totals needed = shape_totals(demand);
    if (cpus < needed.cpus)
        return error_set(err, EINVAL,
                         "CPU count specification invalid\n"
                         "its tasks need %" PRId64 "; lower NumTasks or CPUsPerTask too",
                         needed.cpus);
    demand->min_cpus = (cpus - 1) / MAX(needed.nodes, 1) + 1;
    return 0;
}

static int check_rights(const struct job_spec *old, const struct job_spec *spec, struct error *err)
{
    if (old->time_limit_min &&
        (!spec->time_limit_min || spec->time_limit_min > old->time_limit_min))
        return error_set(err, EPERM, DENIED "only an admin can raise a time limit");
    if (spec->nice < old->nice || spec->priority != old->priority)
        return error_set(err, EPERM, DENIED "only an admin can set a priority, or lower nice");
    return 0;
}

static bool moves_files(const struct job *job, const struct job_spec *spec)
{
    struct job changed = *job;
    bool moves = !str_equal(spec->work_dir, job->spec.work_dir);

    changed.spec = *spec;
    for (int fd = 0; fd < 3 && job_is_batch(job); fd++) {
        AUTO_FREE char *before = pattern_batch_path(job, "", fd);
        AUTO_FREE char *after = pattern_batch_path(&changed, "", fd);

        moves |= !str_equal(before, after);
    }
    return moves;
}

/* A job's files are opened with its owner's rights, which may be root's. */
static int check_files(const struct core *core, struct caller caller, const struct job *job,
                       const struct job_spec *spec, struct error *err)
{
    if (caller.uid == job->uid || core_check_admin(core, caller, NULL) == 0 ||
        !moves_files(job, spec))
        return 0;
    return error_set(
        err, EPERM, DENIED "an operator cannot change the directory or the files of another's job");
}

static void take_on(struct core *core, struct live_job *live, struct job_spec *spec, int64_t now_ms)
{
    struct job *job = &live->job;
    bool has_new_limit = spec->time_limit_min != job->spec.time_limit_min;

    queue_remove(core, live);
    job_spec_done(&job->spec);
    job->spec = TAKE(*spec);
    live_job_work_out(core, live);
    namesakes_update(core, live);
    ledger_count_submitted(core, live);
    priority_set(core, live);
    if (has_new_limit)
        step_send_terms(core, live, NULL, now_ms);
    core->walk_is_stale = true;
    review_job(core, live, now_ms);
    core_save_job(core, live);
}

static int update_one(struct core *core, struct caller caller, struct live_job *live,
                      const void *request, int64_t now_ms, struct error *err)
{
    const struct job_update *update = request;
    struct job *job = &live->job;
    bool admin = core_check_operator(core, caller, NULL) == 0;
    bool has_new_dependency = strv_contains(&update->members, "dependency");
    AUTO(job_spec) spec = job_spec_copy(&job->spec);

    if (state_is_final(job->state))
        return error_set(err, EALREADY, "Job has already finished");

    int flags = apply(&spec, job, update, err);
    if (flags < 0 || (update->end_ms && end_at(&spec, job, update->end_ms, now_ms, err) < 0) ||
        admit_check_spec(&spec, err) < 0 || check_files(core, caller, job, &spec, err) < 0 ||
        (!admin && check_rights(&job->spec, &spec, err) < 0))
        return -1;
    if (update->cpus && strv_contains(&update->members, "demand.min_cpus") &&
        share_out_cpus(&spec.demand, update->cpus, err) < 0)
        return -1;
    if (job->state == STATE_PENDING && flags & READMITTED &&
        admit_again(core, admin ? NULL : &caller, live, &spec, err) < 0)
        return -1;
    if (has_new_dependency) {
        if (dependencies_admit(core, job, spec.dependency, &job->dependencies, err) < 0)
            return -1;
        dependencies_watch(core, live);
    }
    if (live->array && strv_contains(&update->members, "array_limit")) {
        live->array->leader->job.spec.array_limit = spec.array_limit;
        core_save_job(core, live->array->leader);
    }
    if (admin && job_is_held(job) && strv_contains(&update->members, "priority"))
        job->reason = REASON_NONE;
    take_on(core, live, &spec, now_ms);
    return 0;
}

int core_update_job(struct core *core, struct caller caller, const struct job_update *update,
                    int64_t now_ms, struct error *err)
{
    if (targets_check_owner(core, caller, &update->job, err) < 0)
        return -1;
    return targets_each(core, caller, &update->job, update_one, update, now_ms, err);
}
