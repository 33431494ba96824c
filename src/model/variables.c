#include "model/variables.h"
#include "model/book.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/env.h"
#include "base/str.h"
#include "model/gres.h"
#include "model/pattern.h"

enum {
    SALLOC = AUDIENCE_SALLOC,
    SCRIPT = AUDIENCE_SCRIPT,
    TASK = AUDIENCE_TASK,
    EPILOG = AUDIENCE_EPILOG,
    HOOKS = AUDIENCE_PROLOG | EPILOG,
    STEPS = SCRIPT | TASK,
    USERS = SALLOC | STEPS,
    ON_NODE = STEPS | HOOKS,
    ALL = USERS | HOOKS,
};

struct variable {
    const char *name;
    unsigned audiences;
    char *value; /* owned; NULL if it is not set */
    const char *old_name;
};

#define PUT_ROWS(env, facts, rows) put_rows(env, (facts)->audience, rows, COUNT_OF(rows))

static void put_rows(struct strv *env, enum audience audience, const struct variable *rows,
                     size_t count)
{
    for (const struct variable *row = rows; row < rows + count; row++) {
        const char *value = row->audiences & audience ? row->value : NULL;

        env_set(env, row->name, value);
        if (row->old_name)
            env_set(env, row->old_name, value);
        free(row->value);
    }
}

static char *number_if(bool wanted, int64_t value)
{
    return wanted ? str_format("%" PRId64, value) : NULL;
}

static char *number(int64_t value)
{
    return number_if(true, value);
}

static char *positive(int64_t value)
{
    return number_if(value > 0, value);
}

static char *members(const struct bitmap *set)
{
    return bitmap_count(set) ? bitmap_list(set) : NULL;
}

char *variables_format_counts(const struct ints *counts)
{
    struct buf text = {0};

    for (size_t first = 0, next = 0; first < counts->count; first = next) {
        while (next < counts->count && counts->items[next] == counts->items[first])
            next++;
        buf_separate(&text, ",");
        buf_printf(&text, "%" PRId64, counts->items[first]);
        if (next - first > 1)
            buf_printf(&text, "(x%zu)", next - first);
    }
    return buf_take(&text);
}

static char *tasks_per_node(const struct grants *grants)
{
    AUTO(ints) counts = {0};

    vec_each (grant, grants)
        *vec_push(&counts) = grant->tasks;
    return variables_format_counts(&counts);
}

/* How many groups of so many CPUs each node has. */
static char *cpus_per_node(const struct grants *grants, int64_t group)
{
    AUTO(ints) counts = {0};

    vec_each (grant, grants)
        *vec_push(&counts) = MAX(bitmap_count(&grant->cpus) / group, 1);
    return variables_format_counts(&counts);
}

/* With no count of tasks it is how many would fit, which mpirun takes for its slots. */
static char *job_tasks_per_node(const struct job *job)
{
    const struct demand *demand = &job->spec.demand;

    return demand_counts_tasks(demand) ? tasks_per_node(&job->grants)
                                       : cpus_per_node(&job->grants, demand->cpus_per_task ?: 1);
}

/* "cpu=4,gres/gpu:a100=2" */
static char *tres_per_task(int64_t cpus, const char *gpus)
{
    AUTO(strv) items = {0};
    AUTO(gpu_asks) asks = {0};

    if (cpus)
        strv_addf(&items, "cpu=%" PRId64, cpus);
    gpu_asks_parse(&asks, gpus, NULL);
    vec_each (ask, &asks)
        strv_addf(&items, "gres/gpu%s%s=%" PRId64, ask->type ? ":" : "", ask->type ?: "",
                  ask->count);
    return items.count ? strv_join(&items, ",") : NULL;
}

/* A step that asks for memory in a job's shards has no number of them. */
static char *shards(const struct grant *grant)
{
    const struct share *share = grant_share(grant);

    return share && share->kind == SHARE_SHARD ? number(share->count) : NULL;
}

/* As wait() gives it. */
static char *wait_status(struct exit_status exit)
{
    return number(exit.code << 8 | exit.signal);
}

static char *batch_path(const struct variable_facts *facts, int fd)
{
    return job_is_batch(facts->job) ? pattern_batch_path(facts->job, facts->user, fd) : NULL;
}

// clang-format off
static void put_job(struct strv *env, const struct variable_facts *facts)
{
    const struct job *job = facts->job;
    const struct job_spec *spec = &job->spec;
    const struct array *array = &job->array;
    const struct variable rows[] = {
        {"SLURM_CLUSTER_NAME",      ALL,     str_copy(facts->cluster)},
        {"SLURM_JOB_ID",            ALL,     number(job->id), "SLURM_JOBID"},
        {"SLURM_JOB_NAME",          ALL,     str_copy(spec->name)},
        {"SLURM_JOB_PARTITION",     ALL,     str_copy(job_partition(job))},
        {"SLURM_JOB_ACCOUNT",       ALL,     str_copy(spec->account)},
        {"SLURM_JOB_QOS",           ALL,     str_copy(spec->qos ?: NORMAL_QOS)},
        {"SLURM_JOB_RESERVATION",   ALL,     str_copy(spec->reservation)},
        {"SLURM_JOB_CONSTRAINTS",   ON_NODE, str_copy(spec->demand.constraint)},
        {"SLURM_JOB_DEPENDENCY",    USERS,   str_copy(spec->dependency)},
        {"SLURM_JOB_USER",          ON_NODE, str_copy(facts->user)},
        {"SLURM_JOB_UID",           ON_NODE, number(job->uid)},
        {"SLURM_JOB_GID",           ON_NODE, number(job->gid)},
        {"SLURM_JOB_START_TIME",    ALL,     number(job->start_ms / 1000)},
        {"SLURM_JOB_END_TIME",      ALL,     positive(job_deadline_ms(job) / 1000)},
        {"SLURM_JOB_NODELIST",      ALL,     grants_nodelist(&job->grants), "SLURM_NODELIST"},
        {"SLURM_JOB_NUM_NODES",     ALL,     number((int64_t)job->grants.count)},
        {"SLURM_JOB_CPUS_PER_NODE", ALL,     cpus_per_node(&job->grants, 1)},
        {"SLURM_RESTART_COUNT",     ON_NODE, positive(job->attempt)},
        {"SLURM_SUBMIT_DIR",        USERS,   str_copy(spec->submit_dir)},
        {"SLURM_SUBMIT_HOST",       USERS,   str_copy(spec->submit_host)},
        {"SLURM_ARRAY_JOB_ID",      ALL,     number_if(array->id, array->id)},
        {"SLURM_ARRAY_TASK_ID",     ALL,     number_if(array->id, array->task)},
        {"SLURM_ARRAY_TASK_COUNT",  ALL,     number_if(array->id, array->count)},
        {"SLURM_ARRAY_TASK_MIN",    ALL,     number_if(array->id, array->min)},
        {"SLURM_ARRAY_TASK_MAX",    ALL,     number_if(array->id, array->max)},
        {"SLURM_ARRAY_TASK_STEP",   ALL,     number_if(array->id, array->step)},
    };

    PUT_ROWS(env, facts, rows);
}

/* An srun that makes its own job repeats only some of its options. */
static void put_requests(struct strv *env, const struct variable_facts *facts)
{
    const struct demand *job = &facts->job->spec.demand, *step = &facts->step->spec.demand;
    unsigned repeated = facts->job->spec.kind == JOB_SRUN ? 0 : USERS;
    unsigned memory = facts->counts_memory ? USERS : repeated;
    const struct variable rows[] = {
        {"SLURM_CPUS_PER_TASK",     USERS,    positive(step->cpus_per_task ?: job->cpus_per_task)},
        {"SLURM_TRES_PER_TASK",     USERS,    tres_per_task(step->cpus_per_task ?: job->cpus_per_task, step->gpus_per_task ?: job->gpus_per_task)},
        {"SLURM_NTASKS_PER_NODE",   USERS,    positive(step->ntasks_per_node ?: job->ntasks_per_node)},
        {"SLURM_NTASKS_PER_SOCKET", USERS,    positive(step->ntasks_per_socket ?: job->ntasks_per_socket)},
        {"SLURM_NTASKS_PER_CORE",   USERS,    positive(step->ntasks_per_core ?: job->ntasks_per_core)},
        {"SLURM_NTASKS_PER_GPU",    USERS,    positive(step->ntasks_per_gpu ?: job->ntasks_per_gpu)},
        {"SLURM_OVERCOMMIT",        USERS,    positive(step->overcommit || job->overcommit)},
        {"SLURM_THREADS_PER_CORE",  repeated, positive(job->threads_per_core)},
        {"SLURM_CPUS_PER_GPU",      repeated, positive(job->cpus_per_gpu)},
        {"SLURM_GPUS",              repeated, str_copy(job->gpus)},
        {"SLURM_GPUS_PER_NODE",     repeated, str_copy(job->gpus_per_node)},
        {"SLURM_GPUS_PER_SOCKET",   repeated, str_copy(job->gpus_per_socket)},
        {"SLURM_GPUS_PER_TASK",     repeated, str_copy(job->gpus_per_task)},
        {"SLURM_MEM_PER_GPU",       repeated, positive(job->mem_per_gpu_mib)},
        {"SLURM_MEM_PER_CPU",       memory,   positive(job->mem_per_cpu_mib)},
        {"SLURM_MEM_PER_NODE",      memory,   positive(job->mem_mib)},
    };

    PUT_ROWS(env, facts, rows);
}

/* These are the job's, until a step has its own. */
static void put_size(struct strv *env, const struct variable_facts *facts)
{
    const struct job *job = facts->job;
    bool of_step = facts->audience == AUDIENCE_TASK;
    const struct grants *grants = of_step ? &facts->step->grants : &job->grants;
    const struct variable rows[] = {
        {"SLURM_NNODES",         ALL,   number((int64_t)grants->count)},
        {"SLURM_NTASKS",         USERS, number_if(of_step || demand_counts_tasks(&job->spec.demand), grants_tasks(grants)), "SLURM_NPROCS"},
        {"SLURM_TASKS_PER_NODE", USERS, of_step ? tasks_per_node(grants) : job_tasks_per_node(job)},
    };

    PUT_ROWS(env, facts, rows);
}

static void put_step(struct strv *env, const struct variable_facts *facts, const struct grant *here)
{
    const struct step *step = facts->step;
    const struct variable rows[] = {
        {"SLURMD_NODENAME",             ON_NODE, str_copy(facts->node)},
        {"SLURM_TOPOLOGY_ADDR",         STEPS,   str_copy(facts->node)},
        {"SLURM_TOPOLOGY_ADDR_PATTERN", STEPS,   str_copy("node")},
        {"SLURM_CPUS_ON_NODE",          STEPS,   number(bitmap_count(&here->cpus))},
        {"SLURM_GPUS_ON_NODE",          STEPS,   positive((int64_t)here->gpus.count)},
        {"SLURM_SHARDS_ON_NODE",        STEPS,   shards(here)},
        {"SLURM_JOB_GPUS",              job_is_batch(facts->job) ? ON_NODE : HOOKS, members(&facts->job_gpus)},
        {"SLURM_STEP_GPUS",             TASK,    members(&facts->task_gpus)},
        {"SLURM_STEP_ID",               TASK,    number(step->key.id), "SLURM_STEPID"},
        {"SLURM_STEP_NODELIST",         TASK,    grants_nodelist(&step->grants)},
        {"SLURM_STEP_NUM_NODES",        TASK,    number((int64_t)step->grants.count)},
        {"SLURM_STEP_NUM_TASKS",        TASK,    number(grants_tasks(&step->grants))},
        {"SLURM_STEP_TASKS_PER_NODE",   TASK,    tasks_per_node(&step->grants)},
    };

    PUT_ROWS(env, facts, rows);
}

static void put_task(struct strv *env, const struct variable_facts *facts, int64_t node)
{
    AUTO(ints) nodes = grants_rank_nodes(&facts->step->grants, &facts->step->spec.demand);
    AUTO(buf) ranks = {0};
    int64_t earlier = 0;

    for (int64_t rank = 0; rank < (int64_t)nodes.count; rank++) {
        if (nodes.items[rank] == node) {
            buf_printf(&ranks, "%s%" PRId64, ranks.length ? "," : "", rank);
            earlier += rank < facts->rank;
        }
    }

    const struct variable rows[] = {
        {"SLURM_NODEID",   STEPS, number(node)},
        {"SLURM_GTIDS",    STEPS, buf_take(&ranks)},
        {"SLURM_PROCID",   STEPS, number(facts->rank)},
        {"SLURM_LOCALID",  STEPS, number(earlier)},
        {"SLURM_TASK_PID", STEPS, number(facts->pid)},
    };
    PUT_ROWS(env, facts, rows);
}

static void put_hook(struct strv *env, const struct variable_facts *facts)
{
    const struct job *job = facts->job;
    const struct variable rows[] = {
        {"SLURM_SCRIPT_CONTEXT",    HOOKS,  str_copy(facts->audience == AUDIENCE_PROLOG ? "prolog_slurmd" : "epilog_slurmd")},
        {"SLURM_UID",               HOOKS,  number(job->uid)},
        {"SLURM_JOB_COMMENT",       HOOKS,  str_copy(job->spec.comment)},
        {"SLURM_JOB_NTASKS",        HOOKS,  number_if(demand_counts_tasks(&job->spec.demand), grants_tasks(&job->grants))},
        {"SLURM_JOB_RESTART_COUNT", HOOKS,  number(job->attempt)},
        {"SLURM_JOB_WORK_DIR",      HOOKS,  str_copy(job->spec.work_dir)},
        {"SLURM_JOB_STDIN",         HOOKS,  batch_path(facts, STDIN_FILENO)},
        {"SLURM_JOB_STDOUT",        HOOKS,  batch_path(facts, STDOUT_FILENO)},
        {"SLURM_JOB_STDERR",        HOOKS,  batch_path(facts, STDERR_FILENO)},
        {"SLURM_WCKEY",             HOOKS,  str_copy(job->spec.wckey)},
        {"SLURM_JOB_DERIVED_EC",    EPILOG, wait_status(job->worst_step_exit)},
        {"SLURM_JOB_EXIT_CODE",     EPILOG, wait_status(job->exit)},
        {"SLURM_JOB_EXIT_CODE2",    EPILOG, str_format("%" PRId64 ":%" PRId64, job->exit.code, job->exit.signal)},
    };

    PUT_ROWS(env, facts, rows);
}
// clang-format on

/*
 * A script can change it for its steps, as Lightning's users do to turn its detection off. An srun
 * from outside the job gives its own.
 */
static char *name_for_tasks(const struct strv *env, const struct variable_facts *facts)
{
    AUTO_FREE char *id = number(facts->job->id);
    bool is_inside = str_equal(env_get(env, "SLURM_JOB_ID"), id);

    return str_copy(is_inside ? env_get(env, "SLURM_JOB_NAME") : facts->step->spec.name);
}

/* Slurm names its default too, unless the step's srun made the job. */
static void offer_distribution(struct strv *env, const struct variable_facts *facts)
{
    const struct grants *grants = &facts->step->grants;

    if (facts->job->spec.kind != JOB_SRUN || facts->step->key.id > 0)
        env_offer(env, grants_tasks(grants) > (int64_t)grants->count ? "SLURM_DISTRIBUTION=block"
                                                                     : "SLURM_DISTRIBUTION=cyclic");
}

void variables_put(struct strv *env, const struct variable_facts *given)
{
    static const struct step no_step;
    static const struct grant no_grant;
    struct variable_facts facts = *given;
    AUTO_FREE char *name = given->audience == AUDIENCE_TASK ? name_for_tasks(env, given) : NULL;

    facts.step = facts.step ?: &no_step;

    const struct grant *here = grants_find(&facts.step->grants, facts.node);
    put_job(env, &facts);
    put_requests(env, &facts);
    if (!facts.preserve || !env_get(env, "SLURM_NNODES"))
        put_size(env, &facts);
    put_step(env, &facts, here ?: &no_grant);
    put_task(env, &facts, here ? here - facts.step->grants.items : 0);
    if (facts.audience & HOOKS)
        put_hook(env, &facts);
    if (facts.audience == AUDIENCE_TASK)
        offer_distribution(env, &facts);
    if (name)
        env_set(env, "SLURM_JOB_NAME", name);
}
