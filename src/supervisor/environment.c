#include "supervisor/environment.h"

#include <inttypes.h>

#include "base/env.h"
#include "base/str.h"
#include "model/variables.h"
#include "os/spawn.h"
#include "supervisor/mps.h"

static struct variable_facts facts_of(const struct supervisor *supervisor, enum audience audience)
{
    const struct plan *plan = &supervisor->plan;

    return (struct variable_facts){
        .audience = audience,
        .job = &plan->launch.job,
        .cluster = plan->settings.cluster,
        .step = &plan->launch.step,
        .node = plan->launch.node,
        .user = supervisor->user.name,
        .counts_memory = plan->settings.memory_policy != MEMORY_UNCOUNTED,
        .job_gpus = plan->job_gpus,
    };
}

static void put_node(struct strv *env, const struct plan *plan)
{
    env_set(env, "SLURM_CONF", plan->conf);
    vec_each (change, &plan->gpu_variables)
        env_apply(env, *change);
}

/* In a cluster with no TCP port, srun is on this host and has no port either. */
static void put_srun(struct strv *env, const char *srun)
{
    AUTO(contact) contact = {0};
    bool has_srun = srun && contact_parse(&contact, srun, NULL) == 0;
    const char *host = has_srun ? contact.host ?: "127.0.0.1" : NULL;
    AUTO_FREE char *port = contact.port ? str_format("%" PRId64, contact.port) : NULL;

    env_set(env, "SLURM_LAUNCH_NODE_IPADDR", host);
    env_set(env, "SLURM_SRUN_COMM_HOST", host);
    env_set(env, "SLURM_SRUN_COMM_PORT", port);
    env_set(env, "SLURM_STEP_LAUNCHER_PORT", port);
}

void environment_add_task(struct strv *env, const struct supervisor *supervisor,
                          const struct task *task, pid_t pid)
{
    const struct plan *plan = &supervisor->plan;
    size_t index = (size_t)(task - supervisor->tasks.items);
    bool is_batch = plan->launch.step.key.id == STEP_BATCH;
    struct variable_facts facts = facts_of(supervisor, is_batch ? AUDIENCE_SCRIPT : AUDIENCE_TASK);
    AUTO(bitmap) gpus = ties_gpu_indexes(&supervisor->ties, plan, index);

    facts.task_gpus = gpus;
    facts.rank = task->rank;
    facts.pid = pid;
    facts.preserve = supervisor->run.payload.rules.preserve_env;
    env_offer(env, "TMPDIR=/tmp");
    variables_put(env, &facts);
    put_node(env, plan);
    put_srun(env, plan->launch.step.spec.srun);
    if (is_batch) {
        env_set(env, "ENVIRONMENT", "BATCH");
        env_set(env, "HOSTNAME", plan->launch.node);
    } else {
        ties_put_variables(env, &supervisor->ties, plan, index);
    }
    mps_drop_inherited(env);
    vec_each (change, &supervisor->tenancy.variables)
        env_apply(env, *change);
}

struct strv environment_of_hook(const struct supervisor *supervisor)
{
    bool is_prolog = supervisor->plan.launch.step.key.id == STEP_PROLOG;
    struct variable_facts facts =
        facts_of(supervisor, is_prolog ? AUDIENCE_PROLOG : AUDIENCE_EPILOG);
    struct strv env = {0};

    variables_put(&env, &facts);
    /* Users wrote some of them, and what the program prints goes to the agent's log. */
    vec_each (variable, &env)
        str_make_printable(*variable, strlen(*variable));
    *vec_push(&env) = spawn_admin_path();
    put_node(&env, &supervisor->plan);
    return env;
}
