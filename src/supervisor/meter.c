#include "supervisor/meter.h"

#include <assert.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/str.h"
#include "os/clock.h"
#include "os/process.h"

enum {
    FIRST_PAUSE_MS = 250,
    LONGEST_PAUSE_MS = 30 * 1000,
    DEPTH_MAX = 64,
};

static bool is_memory(enum gauge gauge)
{
    return gauge == GAUGE_RSS_KIB || gauge == GAUGE_VM_KIB || gauge == GAUGE_GPU_MEM_KIB;
}

static void add_cost(int64_t values[GAUGE_COUNT], const struct process_cost *cost)
{
    values[GAUGE_CPU_MS] += cost->cpu_ms;
    values[GAUGE_PAGES] += cost->major_faults;
    values[GAUGE_READ_BYTES] += cost->read_bytes;
    values[GAUGE_WRITTEN_BYTES] += cost->written_bytes;
}

/* Each task leads a session. A daemon that has left both it and its parent counts for the first. */
static struct meter *meter_of(struct supervisor *supervisor, int64_t pid)
{
    assert(supervisor->tasks.items);
    for (int depth = 0; pid > 1 && pid != getpid() && depth < DEPTH_MAX; depth++) {
        pid_t session = getsid((pid_t)pid);

        vec_each (task, &supervisor->tasks)
            if (task->pid && (task->pid == pid || task->pid == session))
                return &task->meter;
        pid = process_parent(pid);
    }
    return &supervisor->tasks.items[0].meter;
}

pid_t meter_reap(struct supervisor *supervisor, int *status)
{
    siginfo_t ended = {0};

    if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT | __WALL) < 0)
        return -1;
    if (!ended.si_pid)
        return 0;

    struct meter *meter = meter_of(supervisor, ended.si_pid);
    struct process_cost cost = process_reap(ended.si_pid, status);
    add_cost(meter->reaped, &cost);
    meter->peak[GAUGE_RSS_KIB] = MAX(meter->peak[GAUGE_RSS_KIB], cost.rss_kib);
    return ended.si_pid;
}

static struct ints processes_of(const struct supervisor *supervisor)
{
    return cgroup_tracks(&supervisor->cgroup) ? cgroup_members(&supervisor->cgroup)
                                              : process_descendants();
}

static void count(struct supervisor *supervisor, const struct ints *pids)
{
    vec_each (task, &supervisor->tasks)
        memcpy(task->meter.now, task->meter.reaped,
               GAUGE_GPU_UTIL * sizeof(int64_t)); /* the host's */
    for (size_t i = 0; supervisor->tasks.count && i < pids->count; i++) {
        struct process_cost cost = process_cost(pids->items[i]);
        struct meter *meter = meter_of(supervisor, pids->items[i]);

        add_cost(meter->now, &cost);
        meter->now[GAUGE_RSS_KIB] += cost.rss_kib;
        meter->now[GAUGE_VM_KIB] += cost.vm_kib;
    }
    vec_each (task, &supervisor->tasks)
        for (enum gauge gauge = 0; gauge < GAUGE_COUNT; gauge++)
            task->meter.peak[gauge] = MAX(task->meter.peak[gauge], task->meter.now[gauge]);
}

/* Samples come often at first, so that short steps have figures too. */
void meter_start(struct supervisor *supervisor)
{
    supervisor->sample_pause_ms = FIRST_PAUSE_MS;
    supervisor->sample_ms = clock_steady_ms() + FIRST_PAUSE_MS;
}

void meter_sample(struct supervisor *supervisor)
{
    AUTO(ints) pids = processes_of(supervisor);

    count(supervisor, &pids);
    supervisor->sample_pause_ms = MIN(2 * supervisor->sample_pause_ms, LONGEST_PAUSE_MS);
    supervisor->sample_ms = clock_steady_ms() + supervisor->sample_pause_ms;
}

void meter_begin_gpus(struct supervisor *supervisor, int64_t span_ms)
{
    supervisor->tenancy.measured_ms += span_ms;
    vec_each (task, &supervisor->tasks)
        task->meter.now[GAUGE_GPU_MEM_KIB] = 0;
}

void meter_add_gpu(struct supervisor *supervisor, const struct gpu_process *process,
                   int64_t span_ms)
{
    if (!supervisor->tasks.count)
        return;

    struct meter *meter = meter_of(supervisor, process->pid);
    meter->gpu_percent_ms += process->util * span_ms;
    meter->now[GAUGE_GPU_MILLIJOULES] += process->milliwatts * span_ms / 1000;
    meter->now[GAUGE_GPU_MEM_KIB] += process->mem_mib * 1024;
    meter->peak[GAUGE_GPU_MEM_KIB] =
        MAX(meter->peak[GAUGE_GPU_MEM_KIB], meter->now[GAUGE_GPU_MEM_KIB]);
}

static int64_t figure_of(const struct supervisor *supervisor, const struct meter *meter,
                         enum gauge gauge)
{
    if (gauge == GAUGE_GPU_UTIL)
        return meter->gpu_percent_ms * 100 / MAX(supervisor->tenancy.measured_ms, 1);
    return meter->peak[gauge];
}

static struct usage sum_up(const struct supervisor *supervisor, bool is_live)
{
    const struct launch *launch = &supervisor->plan.launch;
    int64_t node = launch_step_grant(launch) - launch->step.grants.items;
    struct usage usage = {0};

    vec_each (task, &supervisor->tasks) {
        AUTO(usage) own = {.tasks = 1, .has_gpus = supervisor->tenancy.measured_ms > 0};

        for (enum gauge gauge = 0; gauge < GAUGE_COUNT; gauge++) {
            struct extreme peak = {figure_of(supervisor, &task->meter, gauge), node, task->rank};
            int64_t total = is_live && is_memory(gauge) ? task->meter.now[gauge] : peak.value;

            *vec_push(&own.measures) = (struct measure){total, peak, peak};
        }
        usage_add(&usage, &own);
    }
    return usage;
}

struct node_usage meter_report(struct supervisor *supervisor)
{
    const struct launch *launch = &supervisor->plan.launch;
    struct ints pids = processes_of(supervisor);

    count(supervisor, &pids);
    return (struct node_usage){launch->step.key, str_copy(launch->node), sum_up(supervisor, true),
                               pids};
}

static int64_t milliseconds(struct timeval time)
{
    return (int64_t)time.tv_sec * 1000 + time.tv_usec / 1000;
}

struct usage meter_finish(struct supervisor *supervisor)
{
    struct rusage all;
    int64_t most_kib = 0;

    getrusage(RUSAGE_CHILDREN, &all);
    count(supervisor, &(struct ints){0});
    vec_each (task, &supervisor->tasks)
        most_kib = MAX(most_kib, task->meter.peak[GAUGE_RSS_KIB]);
    /* The largest process may have been one of those that were left over, and killed. */
    if (supervisor->tasks.count && all.ru_maxrss > most_kib)
        supervisor->tasks.items[0].meter.peak[GAUGE_RSS_KIB] = all.ru_maxrss;

    struct usage usage = sum_up(supervisor, false);
    usage.user_cpu_ms = milliseconds(all.ru_utime);
    usage.system_cpu_ms = milliseconds(all.ru_stime);
    return usage;
}
