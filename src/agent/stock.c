#include "agent/stock.h"

#include <inttypes.h>
#include <sys/statvfs.h>

#include "agent/confinement.h"
#include "agent/login_fence.h"
#include "agent/planning.h"
#include "agent/simulated.h"
#include "agent/survey.h"
#include "agent/tenants.h"
#include "base/log.h"
#include "base/str.h"
#include "gpu/merge.h"
#include "proto/codec.h"

enum {
    FILES_CHECK_MS = 500
};

struct stock {
    struct agent *agent;
    void (*changed)(struct agent *agent);
    struct survey *survey;
    struct gpu_survey simulated;
    uv_timer_t files_check;
    uv_signal_t hangup;
    uint64_t files_hash; /* of those that were last merged */
    char *node_told;     /* as text, to tell when it changes */
    int64_t tmp_mib;
    struct login_fence login_fence;
};

/* A GPU that only a file speaks of has failed when that file goes. */
static void mark_lost_files(const struct gpu_list *before, const struct device_files *files,
                            struct gpu_list *gpus)
{
    vec_each (gpu, gpus) {
        if (!gpu->unverified || !gpu->problem || !gpu->file || device_files_find(files, gpu->file))
            continue;
        vec_each (old, before)
            gpu->failed |= str_equal(old->file, gpu->file) && (old->failed || !old->problem);
    }
}

static void log_gpus(const struct gpu_list *before, const struct gpu_list *gpus, const char *label)
{
    for (size_t i = 0; i < gpus->count; i++) {
        const struct gpu *gpu = &gpus->items[i],
                         *old = i < before->count ? &before->items[i] : NULL;

        if (!old || !str_equal(old->problem, gpu->problem) || !str_equal(old->uuid, gpu->uuid) ||
            !str_equal(old->type, gpu->type))
            log_info("%s %zu (%s, %s, %s): %s", label, i, gpu->type ?: "no type", gpu->pci ?: "no bus address",
                     gpu->uuid ?: gpu->file ?: "not found", gpu->problem ?: "ready");
    }
}

static void log_news(const struct inventory *before, const struct inventory *now)
{
    log_gpus(&before->gpus, &now->gpus, "GPU");
    log_gpus(&before->left_out, &now->left_out, "left-out GPU");
    vec_each (note, &now->notes)
        if (!strv_contains(&before->notes, *note))
            log_warning("%s", *note);
}

/* With AutoDetect=off the probe may still be running, only to have the device files made. */
static struct gpu_survey detected(const struct stock *stock)
{
    bool off = node_setup_detection(&stock->agent->setup) == AUTODETECT_OFF;
    struct gpu_survey found =
        off ? (struct gpu_survey){0} : gpu_survey_copy(survey_gpus(stock->survey));

    vec_each (gpu, &stock->simulated.gpus)
        *vec_push(&found.gpus) = gpu_copy(gpu);
    return found;
}

static void settle_tmp_disk(const struct stock *stock, struct node *node)
{
    const struct node_setup *setup = &stock->agent->setup;

    node->tmp_mib = setup->node.tmp_mib ?: stock->tmp_mib;
    if (node->tmp_mib <= stock->tmp_mib || setup->settings.config_overrides)
        return;
    strv_addf(&node->inventory.notes,
              "%s: TmpDisk=%" PRId64 " is more than the %" PRId64
              " MiB of %s, which the node runs with instead",
              setup->node.where, node->tmp_mib, stock->tmp_mib, setup->settings.tmp_fs);
    node->tmp_mib = stock->tmp_mib;
}

static void fence_logins(struct stock *stock, struct inventory *inventory)
{
    const char *wanted = stock->agent->setup.settings.cgroup.fenced_logins;
    bool has_gpus = inventory->gpus.count || inventory->left_out.count;
    AUTO(fence) gpus = wanted ? planning_fence_gpus(stock->agent) : (struct fence){0};
    AUTO(error) err = {0};

    if (login_fence_follow(&stock->login_fence, has_gpus ? wanted : NULL, &gpus, &err) < 0)
        strv_addf(&inventory->notes, "FenceLogins is not in force: %s", err.text);
}

static uint64_t hash_of(const struct device_files *files)
{
    uint64_t hash = MEM_HASH_SEED;

    vec_each (file, files)
        hash = record_hash(&device_file_schema, file, hash);
    return hash;
}

static void take_stock(struct stock *stock)
{
    struct agent *agent = stock->agent;
    struct node *node = &agent->node;
    AUTO(gpu_survey) found = detected(stock);
    AUTO(device_files) files = merge_examine_files(&agent->setup);
    AUTO(inventory) before = TAKE(node->inventory);
    AUTO(strv) decisions = {0};

    node->inventory = merge_inventory(&agent->setup, stock_machine(stock), &found, &files,
                                      agent->setup.settings.debug_gres ? &decisions : NULL);
    stock->files_hash = hash_of(&files);
    mark_lost_files(&before.gpus, &files, &node->inventory.gpus);
    settle_tmp_disk(stock, node);
    fence_logins(stock, &node->inventory);
    node->generation = agent->setup.generation;
    /* Once the library has answered, the GPUs listed, if only from the bus, are all there are. */
    node->surveying = !survey_is_complete(stock->survey) && (!found.library || !found.gpus.count);
    str_set(&node->no_gpus, found.problem);

    AUTO_FREE char *told = codec_to_text(&node_schema, node);
    if (str_equal(told, stock->node_told))
        return;
    str_move(&stock->node_told, TAKE(told));
    vec_each (decision, &decisions)
        log_info("gres: %s", *decision);
    log_news(&before, &node->inventory);
    stock->changed(agent);
}

static void on_files_check(uv_timer_t *timer)
{
    struct stock *stock = timer->data;
    const struct node_setup *setup = &stock->agent->setup;
    AUTO(device_files) files = merge_examine_files(setup);

    if (survey_is_presentable(stock->survey) &&
        (hash_of(&files) != stock->files_hash || setup->settings.cgroup.fenced_logins))
        take_stock(stock);
}

static void on_survey_changed(void *owner)
{
    struct stock *stock = owner;
    const char *failure = survey_failure(stock->survey);

    if (failure)
        agent_fail(stock->agent, failure);
    else if (survey_is_presentable(stock->survey))
        take_stock(stock);
}

static void on_sampled(void *owner, const struct gpu_samples *samples)
{
    tenants_take_samples(((struct stock *)owner)->agent->tenants, samples);
}

static void follow_cgroup_settings(struct agent *agent)
{
    AUTO(confinement) before = TAKE(agent->node.confinement);
    struct confinement *now = &agent->node.confinement;

    *now = confinement_in_force(&agent->able, &agent->setup.settings.cgroup);
    if (now->no_fence && !before.no_fence)
        log_warning("there is no fence, so only the environment hides GPUs: %s", now->no_fence);
    if (now->no_cpus && !before.no_cpus)
        log_warning("jobs can use CPUs that they were not given: %s", now->no_cpus);
    if (now->no_memory && !before.no_memory)
        log_warning("memory limits are not enforced: %s", now->no_memory);
}

static bool names_files(const struct node_setup *setup, const char *prefix)
{
    vec_each (line, &setup->gres_lines)
        vec_each (file, &line->files)
            if (str_after(*file, prefix))
                return true;
    return false;
}

static enum autodetect probe_mode(const struct node_setup *setup)
{
    if (node_setup_detection(setup) != AUTODETECT_OFF)
        return node_setup_detection(setup);
    /* NVIDIA's device files exist only once something has asked the driver for them. */
    return names_files(setup, "/dev/nvidia") ? AUTODETECT_NVML : AUTODETECT_OFF;
}

int stock_follow_setup(struct stock *stock, struct error *err)
{
    const struct node_setup *setup = &stock->agent->setup;
    struct statvfs tmp;

    stock->tmp_mib = statvfs(setup->settings.tmp_fs ?: "/tmp", &tmp) < 0
                         ? 0
                         : (int64_t)(tmp.f_blocks * tmp.f_frsize >> 20);
    follow_cgroup_settings(stock->agent);
    uv_timer_stop(&stock->files_check);
    if (names_files(setup, "") || setup->settings.cgroup.fenced_logins)
        uv_timer_start(&stock->files_check, on_files_check, FILES_CHECK_MS, FILES_CHECK_MS);
    if (survey_watch(stock->survey, probe_mode(setup), err) < 0)
        return -1;
    free(TAKE(stock->node_told)); /* every setup is answered */
    on_survey_changed(stock);
    return 0;
}

const struct machine *stock_machine(const struct stock *stock)
{
    return survey_machine(stock->survey);
}

void stock_resume_gpu(struct stock *stock, const char *uuid)
{
    if (uuid)
        survey_resume_gpu(stock->survey, uuid);
}

static void on_hangup(uv_signal_t *handle, int signal)
{
    struct stock *stock = handle->data;
    AUTO(error) err = {0};

    (void)signal;
    if (survey_renew(stock->survey, &err) < 0)
        log_error("%s", err.text);
}

void stock_start(struct agent *agent, void (*changed)(struct agent *agent))
{
    static const struct survey_handlers handlers = {on_survey_changed, on_sampled};
    struct stock *stock = agent->stock = mem_zeroed(sizeof *stock);

    *stock = (struct stock){agent, changed};
    stock->survey = survey_new(&agent->loop.uv, agent->layout.spool_dir, &handlers, stock);
    simulated_add(&stock->simulated.gpus, agent->options.simulated_gpus, agent->layout.device_dir);
    uv_timer_init(&agent->loop.uv, &stock->files_check);
    uv_signal_init(&agent->loop.uv, &stock->hangup);
    uv_signal_start(&stock->hangup, on_hangup, SIGHUP);
    stock->files_check.data = stock->hangup.data = stock;
}

void stock_free(struct stock *stock)
{
    if (!stock)
        return;
    survey_free(stock->survey);
    login_fence_done(&stock->login_fence);
    gpu_survey_done(&stock->simulated);
    free(stock->node_told);
    free(stock);
}
