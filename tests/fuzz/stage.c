#include "stage.h"

#include <assert.h>
#include <errno.h>

#include "base/str.h"
#include "conf/conf.h"
#include "controller/agents.h"
#include "controller/clients.h"
#include "controller/gate.h"
#include "controller/history.h"
#include "controller/meter.h"
#include "controller/outage.h"
#include "controller/requests.h"
#include "core/members.h"
#include "folder.h"
#include "gpu/merge.h"
#include "os/clock.h"
#include "wrap.h"

#define START_MS INT64_C(1700000000000)

enum {
    LIVE_NODES = 3,
    GPUS = 4,
    SLICES_MAX = 3, /* of scheduling after one event, or a large array would take all the time */
};

static const char usual_conf[] =
    "ClusterName=stage\n"
    "GresTypes=gpu,shard,mps,nic\n"
    "SelectTypeParameters=CR_Core_Memory\n"
    "DefMemPerCPU=100\n"
    "PriorityType=priority/multifactor\n"
    "PriorityWeightAge=10 PriorityWeightFairshare=100 PriorityWeightJobSize=10 "
    "PriorityWeightQOS=1000\n"
    "PreemptType=preempt/partition_prio\n"
    "PreemptMode=REQUEUE\n"
    "NodeName=n[1-2] Gres=gpu:a100:4,shard:8,nic:2 Features=ib,big\n"
    "NodeName=n3 Gres=gpu:a100:4,mps:400\n"
    "PartitionName=main Nodes=ALL Default=YES TRESBillingWeights=CPU=1,Mem=0.25G,GRES/gpu=8\n"
    "PartitionName=high Nodes=n[1-2] PriorityTier=2 MaxTime=60 MaxMemPerCPU=1000 "
    "OverSubscribe=YES\n";

/* Those whose handlers need nothing but the core. */
static const bool is_served[MSG_COUNT] = {
    [MSG_SUBMIT] = true,        [MSG_ADD_STEP] = true,         [MSG_SIGNAL] = true,
    [MSG_ORDER_JOB] = true,     [MSG_UPDATE_JOB] = true,       [MSG_FINISH_JOB] = true,
    [MSG_TEST_SUBMIT] = true,   [MSG_EXPLAIN_JOB] = true,      [MSG_GET_STANDINGS] = true,
    [MSG_GET_BOOK] = true,      [MSG_PUT_BOOK] = true,         [MSG_RESET_USAGE] = true,
    [MSG_RESERVE] = true,       [MSG_GET_RESERVATIONS] = true, [MSG_LIST_JOBS] = true,
    [MSG_LIST_HISTORY] = true,  [MSG_LIST_NODES] = true,       [MSG_UPDATE_NODES] = true,
    [MSG_LIST_REGISTRY] = true, [MSG_SHOW_CONFIG] = true,      [MSG_PAGE_NODES] = true,
};

struct launched {
    char *node;
    struct step_key key;
};

static struct {
    struct controller controller;
    int64_t now_ms;
    VEC(struct launched) steps;
    struct message answer;
} stage;

WRAP(int64_t, clock_wall_ms)(void)
{
    return stage.now_ms ?: START_MS;
}

WRAP(int64_t, controller_now_ms)(struct controller *controller)
{
    return stage.now_ms;
}

WRAP(int, outage_check)
(const struct controller *controller, enum message_type type, struct error *err)
{
    return 0;
}

WRAP(void, clients_answer)(struct clients *clients, int64_t id, struct message message)
{
    message_done(&stage.answer);
    stage.answer = message;
}

WRAP(void, clients_claim)(struct clients *clients, int64_t id, struct claimed what)
{
}

WRAP(bool, gate_has_saved_jobs)(const struct gate *gate, const struct ints *ids)
{
    return false;
}

WRAP(bool, gate_has_saved_nodes)(const struct gate *gate)
{
    return false;
}

WRAP(void, clients_refuse)(struct clients *clients, int64_t id, const struct error *err)
{
    assert(err->text && *err->text);
    clients_answer(clients, id, message_copy(MSG_ERROR, &(struct refusal){err->code, err->text}));
}

WRAP(void, history_ask)(struct history *history, int64_t client_id, struct job_query *query)
{
    struct packed_page page = core_list_jobs(stage.controller.core, query);

    clients_answer(NULL, client_id, message_take(MSG_JOB_PAGE, &page));
}

WRAP(const char *, agents_node_of)(const struct agents *agents, const char *host)
{
    return "n1";
}

WRAP(void, meter_add_request)
(struct meter *meter, enum message_type type, struct caller caller, int64_t took_us)
{
}

WRAP(bool, controller_schedule)(struct controller *controller, int64_t now_ms)
{
    return core_schedule(controller->core, now_ms);
}

WRAP(void, controller_settle)(struct controller *controller)
{
    core_tick(controller->core, stage.now_ms);
    for (int slice = 0; slice < SLICES_MAX; slice++)
        if (!core_schedule(controller->core, stage.now_ms))
            break;

    struct changes changes = core_take_changes(controller->core);
    AUTO(effects) effects = core_take_effects(controller->core);
    changes_done(&changes);
    vec_each (effect, &effects)
        if (effect->kind == EFFECT_LAUNCH)
            *vec_push(&stage.steps) = (struct launched){TAKE(effect->node), effect->step.key};
}

static struct gpu_survey find_gpus(const char *node)
{
    struct gpu_survey found = {0};

    for (int i = 0; i < GPUS; i++)
        *vec_push(&found.gpus) = (struct gpu){
            str_format("GPU-%s-%d", node, i),
            str_copy("A100"),
            str_copy("a100"),
            .file = str_format("/dev/nvidia%d", i),
            .major = NVIDIA_MAJOR,
            .minor = i,
            .mem_mib = 40 << 10,
        };
    return found;
}

static void say_hello(const char *name)
{
    struct core *core = stage.controller.core;
    AUTO(node_setup) setup = core_node_setup(core, name);
    AUTO(gpu_survey) found = find_gpus(name);
    AUTO(machine) machine = {16, 2, 8, 64 << 10};

    for (int cpu = 0; cpu < machine.cpus; cpu++)
        *vec_push(&machine.os_cpus) = cpu;

    AUTO(node)
    node = {str_copy(name), .spool_id = str_copy(name), .boot_id = str_copy("boot"),
            .generation = setup.generation,
            .inventory =
                merge_inventory(&setup, &machine, &found, &(struct device_files){0}, NULL)};
    core_node_hello(core, &node, &(struct step_reports){0}, stage.now_ms, NULL);
}

static struct config usual_config(void)
{
    static struct config config;

    if (!config.path) {
        folder_write("slurm.conf", usual_conf);
        assert(conf_load(folder_conf_path(), &config, NULL) == 0);
        /* As with no files: whatever limits are set hold, and a user needs no account. */
        bitmap_set(&config.settings.policy.enforce, ENFORCE_AS_DEFINED);
    }
    return config_copy(&config);
}

void stage_open(struct config *config)
{
    struct config taken = config ? TAKE(*config) : usual_config();
    AUTO(strv) names = {0};

    for (size_t i = 0; i < MIN(taken.nodes.count, LIVE_NODES); i++)
        strv_add(&names, taken.nodes.items[i].name);
    stage.now_ms = START_MS;
    stage.controller.core = core_new(&taken, 0, &(struct snapshot){0}, stage.now_ms);
    vec_each (name, &names)
        say_hello(*name);
    controller_settle(&stage.controller);
}

void stage_pass_time(int64_t seconds)
{
    stage.now_ms += seconds * 1000;
    controller_settle(&stage.controller);
}

void stage_close(void)
{
    struct core *core = stage.controller.core;

    stage_pass_time(600);
    vec_each (step, &stage.steps)
        core_step_ended(core, step->node,
                        &(struct step_report){step->key, {STATE_COMPLETED, stage.now_ms}},
                        stage.now_ms);
    stage_try(ROOT, MSG_GET_STANDINGS, &(struct standings_query){true});
    stage_pass_time(600);
    core_free(TAKE(stage.controller.core));
    vec_each (step, &stage.steps)
        free(step->node);
    vec_free(&stage.steps);
}

static void hear_node(struct message *news)
{
    struct core *core = stage.controller.core;
    struct hello *hello = news->body;

    if (news->type == MSG_HELLO) {
        str_set(&hello->node.name, "n1");
        if (core_check_description(core, &hello->node, NULL) == 0)
            core_node_hello(core, &hello->node, &hello->steps, stage.now_ms, NULL);
    } else if (news->type == MSG_STEP_ENDED) {
        core_step_ended(core, "n1", news->body, stage.now_ms);
    } else if (news->type == MSG_GPU_NEWS) {
        core_gpu_news(core, "n1", news->body, stage.now_ms);
    }
    controller_settle(&stage.controller);
}

struct message stage_ask(struct caller caller, struct message *request)
{
    stage.answer = message_copy(MSG_ERROR, &(struct refusal){ENOSYS, "the stage has no answer"});
    if (is_served[request->type])
        requests_handle(&stage.controller, 1, caller, request);
    else
        hear_node(request);
    return TAKE(stage.answer);
}

bool stage_try(struct caller caller, enum message_type type, const void *body)
{
    AUTO(message) request = message_copy(type, body);
    AUTO(message) answer = stage_ask(caller, &request);

    return answer.type != MSG_ERROR;
}

void stage_demand(const struct demand *demand)
{
    struct submission job = {{.name = "job", .work_dir = "/", .demand = *demand}, {"#!/bin/sh\n"}};

    if (!stage_try(ALICE, MSG_SUBMIT, &job))
        return;
    stage_try(ALICE, MSG_ADD_STEP, &(struct step_request){1, {"step", *demand, .srun = "srun"}});
    stage_try(ALICE, MSG_EXPLAIN_JOB, &(struct job_ref){1});
}
