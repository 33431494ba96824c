#include "agent/tenants.h"

#include <inttypes.h>

#include "agent/steps.h"
#include "base/log.h"
#include "base/str.h"
#include "os/clock.h"
#include "proto/codec.h"

enum {
    TICK_MS = 1000,
    STALE_MS = 10 * 1000, /* a GPU with no sample for so long is not being watched */
    NEWS_MAX_MS = 60 * 1000,
    NEWS_PER_TIMEOUT = 10,
};

struct tenant {
    struct gpu_tenant report;
    int64_t round; /* of the samples that it was last sent */
    bool has_answered;
};

/* Its times are on the steady clock, as are the next's. */
struct watched_gpu {
    char *uuid;
    bool tells_memory;
    struct gpu_meters meters;
    int64_t busy_ms;
    int64_t sampled_ms;
};

struct watched_share {
    struct share_news news; /* `means` are its supervisors' */
    char *uuid;
    int64_t busy_ms;
};

struct tenants {
    struct agent *agent;
    VEC(struct tenant) all;
    VEC(struct watched_gpu) gpus;
    VEC(struct watched_share) shares;
    int64_t round;
    uv_timer_t tick;
    char *told; /* the last news, but for its times */
    int64_t told_ms;
};

static struct watched_gpu *find_gpu(const struct tenants *tenants, const char *uuid)
{
    vec_each (gpu, &tenants->gpus)
        if (str_equal(gpu->uuid, uuid))
            return gpu;
    return NULL;
}

static struct tenant *find_tenant(const struct tenants *tenants, const struct step_key *key)
{
    vec_each (tenant, &tenants->all)
        if (step_key_equal(&tenant->report.key, key))
            return tenant;
    return NULL;
}

static bool is_of(const struct step_key *key, const struct watched_share *share)
{
    return key->job_id == share->news.job_id && key->attempt == share->news.attempt;
}

static void describe_share(const struct tenants *tenants, const struct watched_share *share,
                           struct gpu_news *news)
{
    const struct watched_gpu *gpu = find_gpu(tenants, share->uuid);
    struct share_news *told = vec_push(&news->shares);

    *told = share_news_copy(&share->news);
    if (gpu && gpu->tells_memory)
        bitmap_set(&told->means, MEANS_MEASURED);
}

static void tell_news(struct tenants *tenants)
{
    int64_t now_ms = clock_steady_ms(), timeout_ms = tenants->agent->setup.settings.gpu_idle_ms;
    bool is_due = timeout_ms && tenants->gpus.count &&
                  now_ms - tenants->told_ms >= MIN(timeout_ms / NEWS_PER_TIMEOUT, NEWS_MAX_MS);
    AUTO(gpu_news) news = {0};

    vec_each (share, &tenants->shares)
        describe_share(tenants, share, &news);

    AUTO_FREE char *text = news.shares.count ? codec_to_text(&gpu_news_schema, &news) : NULL;
    if (!is_due && (!text || str_equal(text, tenants->told)))
        return;
    for (size_t i = 0; i < news.shares.count; i++)
        news.shares.items[i].idle_ms = now_ms - tenants->shares.items[i].busy_ms;
    vec_each (gpu, &tenants->gpus)
        *vec_push(&news.gpus) = (struct gpu_idleness){str_copy(gpu->uuid), now_ms - gpu->busy_ms};
    str_move(&tenants->told, TAKE(text));
    tenants->told_ms = now_ms;
    agent_send(tenants->agent, MSG_GPU_NEWS, &news);
}

void tenants_retell(struct tenants *tenants)
{
    str_set(&tenants->told, NULL);
}

static struct share_reading read_share(const struct tenants *tenants,
                                       const struct watched_share *share, int64_t now_ms)
{
    struct share_reading reading = {share->news.job_id, .idle_ms = now_ms - share->busy_ms};

    vec_each (tenant, &tenants->all) {
        if (is_of(&tenant->report.key, share)) {
            reading.util += tenant->report.util;
            reading.used_mib += tenant->report.mem_mib;
        }
    }
    return reading;
}

void tenants_tell_readings(const struct tenants *tenants)
{
    int64_t now_ms = clock_steady_ms();
    AUTO(gpu_readings) readings = {0};

    vec_each (gpu, &tenants->gpus)
        *vec_push(&readings.gpus) =
            (struct gpu_reading){str_copy(gpu->uuid), gpu->meters, now_ms - gpu->busy_ms};
    vec_each (share, &tenants->shares)
        *vec_push(&readings.shares) = read_share(tenants, share, now_ms);
    agent_send(tenants->agent, MSG_GPU_READINGS, &readings);
}

static void watch_gpu(struct tenants *tenants, const struct gpu_sample *sample, int64_t now_ms)
{
    struct watched_gpu *gpu = find_gpu(tenants, sample->uuid);

    if (!gpu)
        *(gpu = vec_push(&tenants->gpus)) =
            (struct watched_gpu){str_copy(sample->uuid), .busy_ms = now_ms};
    gpu->tells_memory = sample->tells_memory;
    gpu->meters = sample->meters;
    gpu->busy_ms = sample->busy ? now_ms : gpu->busy_ms;
    gpu->sampled_ms = now_ms;
}

/* What a GPU draws with no process on it goes to the oldest step that has it whole. */
static void show_samples(struct tenants *tenants, struct tenant *tenant,
                         const struct gpu_samples *samples, struct strv *paid_for)
{
    struct gpu_samples own = {tenant->report.key};

    vec_each (sample, &samples->gpus) {
        if (!strv_contains(&tenant->report.uuids, sample->uuid))
            continue;
        *vec_push(&own.gpus) = *sample;
        if (tenant->report.is_shared || strv_contains(paid_for, sample->uuid))
            own.gpus.items[own.gpus.count - 1].spare_milliwatts = 0;
        else
            strv_add(paid_for, sample->uuid);
    }
    if (own.gpus.count && TAKE(tenant->has_answered)) {
        tenant->round = tenants->round;
        steps_pass_on(tenants->agent->steps, &(struct message){MSG_GPU_SAMPLES, &own});
    }
    vec_free(&own.gpus);
}

void tenants_take_samples(struct tenants *tenants, const struct gpu_samples *samples)
{
    AUTO(strv) paid_for = {0};

    tenants->round++;
    vec_each (sample, &samples->gpus)
        watch_gpu(tenants, sample, clock_steady_ms());
    vec_each (tenant, &tenants->all)
        show_samples(tenants, tenant, samples, &paid_for);
}

/* A means is in force if it has been for every step. */
static struct watched_share *watch_share(struct tenants *tenants, const struct gpu_tenant *report)
{
    vec_each (share, &tenants->shares) {
        if (!is_of(&report->key, share))
            continue;
        bitmap_each (means, &share->news.means)
            if (!bitmap_has(&report->means, means))
                bitmap_clear(&share->news.means, means);
        return share;
    }

    struct watched_share *share = vec_push(&tenants->shares);
    *share = (struct watched_share){{report->key.job_id, report->key.attempt},
                                    str_copy(report->uuids.count ? report->uuids.items[0] : NULL),
                                    clock_steady_ms()};
    bitmap_add_all(&share->news.means, &report->means);
    return share;
}

/* Only answers to the same samples are added up, so memory that changes hands counts once. */
static int64_t used_mib(const struct tenants *tenants, const struct watched_share *share,
                        int64_t round)
{
    int64_t sum = 0;

    vec_each (tenant, &tenants->all)
        if (is_of(&tenant->report.key, share) && tenant->has_answered && tenant->round == round)
            sum += tenant->report.mem_mib;
    return sum;
}

/* The steps are ended from here, since the controller may be away. */
static void evict(struct tenants *tenants, struct watched_share *share, int64_t mib)
{
    if (!share->news.excess_mib)
        log_info("job %" PRId64 " is over its share of %s, with %" PRId64 " MiB",
                 share->news.job_id, share->uuid, mib);
    share->news.excess_mib = mib;
    vec_each (tenant, &tenants->all)
        if (is_of(&tenant->report.key, share))
            steps_pass_on(
                tenants->agent->steps,
                &(struct message){MSG_GPU_EXCESS, &(struct gpu_excess){tenant->report.key, mib}});
    tell_news(tenants);
}

void tenants_hear(struct tenants *tenants, struct gpu_tenant *report)
{
    struct tenant *tenant = find_tenant(tenants, &report->key) ?: vec_push(&tenants->all);

    gpu_tenant_done(&tenant->report);
    tenant->report = TAKE(*report);
    tenant->has_answered = true;
    if (!tenant->report.is_shared)
        return;

    struct watched_share *share = watch_share(tenants, &tenant->report);
    int64_t mib = used_mib(tenants, share, tenant->round);
    if (tenant->report.busy)
        share->busy_ms = clock_steady_ms();
    if (tenant->report.job_limit_mib && mib > tenant->report.job_limit_mib)
        evict(tenants, share, mib);
}

void tenants_forget(struct tenants *tenants, const struct step_key *key)
{
    struct tenant *tenant = find_tenant(tenants, key);

    if (tenant) {
        if (tenant->report.is_shared)
            tell_news(tenants); /* while a short job is still there to take it */
        gpu_tenant_done(&tenant->report);
        vec_remove(&tenants->all, (size_t)(tenant - tenants->all.items));
    }
}

static void drop_gpu(struct tenants *tenants, size_t index)
{
    free(tenants->gpus.items[index].uuid);
    vec_remove(&tenants->gpus, index);
}

static void drop_share(struct tenants *tenants, size_t index)
{
    share_news_done(&tenants->shares.items[index].news);
    free(tenants->shares.items[index].uuid);
    vec_remove(&tenants->shares, index);
}

static bool has_step(const struct tenants *tenants, const struct watched_share *share)
{
    vec_each (tenant, &tenants->all)
        if (is_of(&tenant->report.key, share))
            return true;
    return false;
}

static void on_tick(uv_timer_t *timer)
{
    struct tenants *tenants = timer->data;
    int64_t now_ms = clock_steady_ms();

    for (size_t i = tenants->gpus.count; i-- > 0;)
        if (now_ms - tenants->gpus.items[i].sampled_ms > STALE_MS)
            drop_gpu(tenants, i);
    for (size_t i = tenants->shares.count; i-- > 0;)
        if (!has_step(tenants, &tenants->shares.items[i]))
            drop_share(tenants, i);
    tell_news(tenants);
}

void tenants_start(struct agent *agent)
{
    struct tenants *tenants = agent->tenants = mem_zeroed(sizeof *tenants);

    tenants->agent = agent;
    uv_timer_init(&agent->loop.uv, &tenants->tick);
    tenants->tick.data = tenants;
    uv_timer_start(&tenants->tick, on_tick, TICK_MS, TICK_MS);
}

void tenants_free(struct tenants *tenants)
{
    if (!tenants)
        return;
    vec_each (tenant, &tenants->all)
        gpu_tenant_done(&tenant->report);
    while (tenants->gpus.count)
        drop_gpu(tenants, 0);
    while (tenants->shares.count)
        drop_share(tenants, 0);
    vec_free(&tenants->all);
    vec_free(&tenants->gpus);
    vec_free(&tenants->shares);
    free(tenants->told);
    free(tenants);
}
