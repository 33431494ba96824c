/* /metrics. docs/monitoring.md lists them. */
#include "base/str.h"
#include "base/version.h"
#include "client/queue.h"
#include "web/documents.h"
#include "web/exposition.h"

#define MIB 1048576.0

/* A figure is an int64_t at an offset in its record, and is left out if it is negative. */
struct figure {
    const char *name;
    size_t offset;
    double scale;
    const char *help;
};

// clang-format off
#define OF(noun, member) offsetof(struct noun, member)
static const struct figure of_nodes[] = {
    {"node_cpus",                   OF(board_node, cpus),         1,   "CPUs that the node offers."},
    {"node_allocated_cpus",         OF(board_node, used_cpus),    1,   "CPUs that jobs have."},
    {"node_memory_bytes",           OF(board_node, mem_mib),      MIB, "Memory that the node offers."},
    {"node_allocated_memory_bytes", OF(board_node, used_mem_mib), MIB, "Memory that jobs have reserved."},
};

static const struct figure of_meters[] = {
    {"gpu_utilization_ratio",   OF(gpu_meters, util),       0.01,  "The part of the last second in which the GPU worked."},
    {"gpu_memory_used_bytes",   OF(gpu_meters, used_mib),   MIB,   "GPU memory that processes use."},
    {"gpu_temperature_celsius", OF(gpu_meters, celsius),    1,     "The GPU's temperature."},
    {"gpu_power_watts",         OF(gpu_meters, milliwatts), 0.001, "What the GPU draws."},
};

static const struct figure of_counts[] = {
    {"jobs_pending",          OF(job_counts, pending),    1, "Jobs and array tasks that wait."},
    {"jobs_running",          OF(job_counts, running),    1, "Jobs that hold resources."},
    {"jobs_submitted_total",  OF(job_counts, submitted),  1, "Jobs and array tasks that were submitted."},
    {"jobs_started_total",    OF(job_counts, started),    1, "Jobs that were started."},
    {"jobs_backfilled_total", OF(job_counts, backfilled), 1, "Jobs that were started while one ahead waited."},
    {"jobs_completed_total",  OF(job_counts, completed),  1, "Jobs that completed."},
    {"jobs_cancelled_total",  OF(job_counts, cancelled),  1, "Jobs that were cancelled."},
    {"jobs_failed_total",     OF(job_counts, failed),     1, "Jobs that ended in any other way."},
    {"scheduler_queue_length", OF(job_counts, queued),    1, "Jobs and arrays that wait only for resources and limits."},
};
// clang-format on

static void add_figure(struct family family, const struct figure *figure, const void *record,
                       const char *const *labels)
{
    int64_t value = *(const int64_t *)((const char *)record + figure->offset);

    if (value >= 0)
        family_add(family, (double)value * figure->scale, labels);
}

static void write_nodes(struct buf *out, const struct board *board)
{
    struct board_sums sums = board_sum(board);
    struct family family = family_open(out, "nodes", "Nodes in each state.");

    for (int service = 0; service < SERVICE_COUNT; service++)
        family_add(family, (double)sums.nodes[service],
                   LABELS("state", node_service_names[service]));
    family = family_open(out, "node_state", "1 for the state that the node is in.");
    vec_each (node, &board->nodes)
        family_add(family, 1,
                   LABELS("node", node->name, "state", node_service_names[node->service]));
    for (const struct figure *figure = of_nodes; figure < of_nodes + COUNT_OF(of_nodes); figure++) {
        family = family_open(out, figure->name, figure->help);
        vec_each (node, &board->nodes)
            add_figure(family, figure, node, LABELS("node", node->name));
    }
}

/* One GPU's turn in a family. */
struct turn {
    struct family family;
    struct site *site;
    const struct board *board;
    const struct figure *figure;
    const struct board_gpu *gpu;
    const char *node;
    const char *index;
};

#define GPU_LABELS(turn, ...) LABELS("node", (turn)->node, "gpu", (turn)->index, ##__VA_ARGS__)

static void add_info(const struct turn *turn)
{
    family_add(turn->family, 1, GPU_LABELS(turn, "type", turn->gpu->type, "uuid", turn->gpu->uuid));
}

static void add_state(const struct turn *turn)
{
    family_add(turn->family, 1, GPU_LABELS(turn, "state", gpu_status_names[turn->gpu->status]));
}

static void add_memory(const struct turn *turn)
{
    if (turn->gpu->mem_mib)
        family_add(turn->family, (double)turn->gpu->mem_mib * MIB, GPU_LABELS(turn));
}

static void add_idle(const struct turn *turn)
{
    if (turn->gpu->is_measured && !turn->board->hides_jobs)
        family_add(turn->family, board_gpu_is_idle(turn->board, turn->gpu), GPU_LABELS(turn));
}

static void add_jobs(const struct turn *turn)
{
    vec_each (holder, &turn->gpu->holders) {
        AUTO_FREE char *id = str_of_int(holder->job_id);

        if (holder->job_id)
            family_add(turn->family, holder->parts ? (double)holder->parts / GPU_PARTS : 1,
                       GPU_LABELS(turn, "job_id", id, "user", site_user(turn->site, holder->uid)));
    }
}

static void add_meter(const struct turn *turn)
{
    if (turn->gpu->is_measured)
        add_figure(turn->family, turn->figure, &turn->gpu->meters, GPU_LABELS(turn));
}

static void each_gpu(struct turn turn, struct family family, void (*add)(const struct turn *))
{
    turn.family = family;
    vec_each (node, &turn.board->nodes) {
        vec_each (gpu, &node->gpus) {
            AUTO_FREE char *index = str_of_int(gpu - node->gpus.items);

            turn.gpu = gpu;
            turn.node = node->name;
            turn.index = index;
            add(&turn);
        }
    }
}

static void write_gpus(struct buf *out, struct site *site, const struct board *board)
{
    struct board_sums sums = board_sum(board);
    struct family family = family_open(out, "gpus", "GPUs in each state.");
    struct turn turn = {.site = site, .board = board};

    for (int status = 0; status < GPU_STATUS_COUNT; status++)
        family_add(family, (double)sums.gpus[status], LABELS("state", gpu_status_names[status]));
    each_gpu(turn, family_open(out, "gpu_info", "The GPU's type and UUID."), add_info);
    each_gpu(turn, family_open(out, "gpu_state", "1 for the state that the GPU is in."), add_state);
    each_gpu(turn, family_open(out, "gpu_memory_bytes", "The GPU's memory."), add_memory);
    each_gpu(turn, family_open(out, "gpu_idle", "1 if jobs have the GPU and leave it idle."),
             add_idle);
    each_gpu(turn, family_open(out, "gpu_allocation_ratio", "The part of the GPU that a job has."),
             add_jobs);
    for (turn.figure = of_meters; turn.figure < of_meters + COUNT_OF(of_meters); turn.figure++)
        each_gpu(turn, family_open(out, turn.figure->name, turn.figure->help), add_meter);
}

/* The jobs that have the same labels. */
struct group {
    char *partition;
    enum state state;
    char *reason; /* "" unless they wait */
    int64_t jobs;
};

struct groups {
    VEC_OF(struct group);
};

static void groups_done(struct groups *groups)
{
    vec_each (group, groups) {
        free(group->partition);
        free(group->reason);
    }
    vec_free(groups);
}

static int compare_groups(const void *left, const void *right)
{
    const struct group *a = left, *b = right;

    return strcmp(a->partition, b->partition) ?: COMPARE(a->state, b->state) ?: strcmp(a->reason, b->reason);
}

/* One that may start in several partitions counts in the first, so that users make no labels. */
static void count_job(void *context, struct job *job)
{
    struct groups *groups = context;
    const char *partitions = job_partition(job) ?: "";
    AUTO_FREE char *first = str_copy_n(partitions, strcspn(partitions, ","));
    struct group key = {first, job->state,
                        job->state == STATE_PENDING ? (char *)job_reason(job) : ""};
    struct group *group = vec_find(groups, &key, compare_groups);

    if (!group) {
        group = vec_insert(groups, vec_place(groups, &key, compare_groups));
        *group = (struct group){TAKE(first), key.state, str_copy(key.reason)};
    }
    group->jobs += MAX(spans_count(&job->array.waiting), 1);
}

static int write_jobs(struct buf *out, struct client *client, struct error *err)
{
    struct family family =
        family_open(out, "jobs", "Public jobs and array tasks that have not ended.");
    AUTO(groups) groups = {0};

    if (queue_read(client, "state reason limit_code partition spec.partition array.waiting",
                   (struct page_reader){count_job, .context = &groups}, err) < 0)
        return -1;
    vec_each (group, &groups)
        family_add(family, (double)group->jobs,
                   LABELS("partition", group->partition, "state", state_names[group->state],
                          "reason", group->reason));
    return 0;
}

static void write_statistics(struct buf *out, const struct statistics *statistics)
{
    for (const struct figure *figure = of_counts; figure < of_counts + COUNT_OF(of_counts);
         figure++)
        add_figure(family_open(out, figure->name, figure->help), figure, &statistics->jobs, NULL);
    family_of_timing(out, "scheduler_slice_seconds", "Each slice of the scheduler's work.",
                     &statistics->schedule);
    family_of_timing(out, "controller_turn_seconds", "Each turn of the controller's loop.",
                     &statistics->loop);
    family_of_timing(out, "controller_commit_seconds", "Each commit to the database.",
                     &statistics->commit);

    struct family family = family_open(out, "controller_requests_total", "Requests of each type.");
    vec_each (request, &statistics->by_type)
        family_add(family, (double)request->timing.count, LABELS("type", request->type));
    family = family_open(out, "controller_request_seconds_total", "The loop's time for them.");
    vec_each (request, &statistics->by_type)
        family_add(family, (double)request->timing.total_us / 1e6, LABELS("type", request->type));
}

static int write_cluster(struct buf *out, struct site *site, struct error *err)
{
    AUTO(client) client = site_client(site);
    AUTO(statistics) statistics = {0};
    AUTO(board) board = {0};

    if (site_look(site, &board, err) < 0 ||
        client_call(&client, MSG_GET_STATISTICS, NULL, MSG_STATISTICS, &statistics, err) < 0)
        return -1;
    family_add(family_open(out, "info", "The cluster's name, and this helper's version."), 1,
               LABELS("cluster", board.cluster, "version", BERTH_VERSION));
    write_nodes(out, &board);
    write_gpus(out, site, &board);
    write_statistics(out, &statistics);
    return write_jobs(out, &client, err);
}

/* A controller that is down is a figure like any other, so that an alert can tell it from us. */
int document_metrics(struct site *site, int64_t number, struct buf *out, struct error *err)
{
    bool is_up = write_cluster(out, site, err) == 0;

    (void)number;
    if (!is_up)
        buf_done(out);
    family_add(family_open(out, "up", "1 if the controller has answered."), is_up, NULL);
    return 0;
}
