#include "base/version.h"
#include "web/documents.h"
#include "web/json.h"

static json_t *of_holder(struct site *site, const struct board *board, const struct holder *holder)
{
    json_t *json = json_pack("{sf}", "part", holder->parts ? (double)holder->parts / GPU_PARTS : 1);

    if (holder->job_id)
        json_object_update_new(json, json_pack("{sI so so so sI}", "id", holder->job_id, "label",
                                               codec_plain_text(holder->label), "name",
                                               codec_plain_text(holder->name), "user",
                                               codec_plain_text(site_user(site, holder->uid)),
                                               "shareMib", holder->share_mib));
    if (holder->is_measured)
        json_object_update_new(json, json_pack("{so so sI}", "util", json_figure(holder->util),
                                               "usedMib", json_figure(holder->used_mib), "idleMs",
                                               board_is_idle(board, holder) ? holder->idle_ms : 0));
    return json;
}

static json_t *of_gpu(struct site *site, const struct board *board, const struct board_gpu *gpu)
{
    const struct gpu_meters *meters = &gpu->meters;
    json_t *holders = json_array();
    json_t *json =
        json_pack("{so sI ss so}", "type", codec_plain_text(gpu->type), "memMib", gpu->mem_mib,
                  "status", gpu_status_names[gpu->status], "jobs", holders);

    vec_each (holder, &gpu->holders)
        json_array_append_new(holders, of_holder(site, board, holder));
    if (gpu->problem)
        json_object_set_new(json, "problem", codec_plain_text(gpu->problem));
    if (board_gpu_is_idle(board, gpu))
        json_object_set_new(json, "idle", json_true());
    if (gpu->is_measured)
        json_object_update_new(json, json_pack("{so so so so}", "util", json_figure(meters->util),
                                               "usedMib", json_figure(meters->used_mib), "celsius",
                                               json_figure(meters->celsius), "milliwatts",
                                               json_figure(meters->milliwatts)));
    return json;
}

static json_t *of_node(struct site *site, const struct board *board, const struct board_node *node)
{
    json_t *gpus = json_array();

    vec_each (gpu, &node->gpus)
        json_array_append_new(gpus, of_gpu(site, board, gpu));
    return json_pack("{so ss so sI sI sI sI so}", "name", codec_plain_text(node->name), "service",
                     node_service_names[node->service], "reason", codec_plain_text(node->reason),
                     "cpus", node->cpus, "usedCpus", node->used_cpus, "memMib", node->mem_mib,
                     "usedMemMib", node->used_mem_mib, "gpus", gpus);
}

static json_t *of_sums(const struct board *board)
{
    struct board_sums sums = board_sum(board);
    json_t *json =
        json_pack("{sI sI so so}", "gpus", sums.all_gpus, "idle", sums.idle_gpus, "util",
                  json_figure(sums.mean_util), "milliwatts", json_figure(sums.milliwatts));

    for (int status = 0; status < GPU_STATUS_COUNT; status++)
        json_object_set_new(json, gpu_status_names[status], json_integer(sums.gpus[status]));
    return json;
}

/* A node at a time: the tree of a large cluster would take many times the memory of its text. */
int document_board(struct site *site, int64_t number, struct buf *out, struct error *err)
{
    AUTO(board) board = {0};

    (void)number;
    if (site_look(site, &board, err) < 0)
        return -1;
    json_write_open(out,
                    json_pack("{so ss sb sI so}", "cluster", codec_plain_text(board.cluster),
                              "version", BERTH_VERSION, "hidesJobs", board.hides_jobs,
                              "idleAfterMs", board_idle_after_ms(&board), "sums", of_sums(&board)),
                    "nodes");
    buf_add_char(out, '[');
    vec_each (node, &board.nodes) {
        buf_add_str(out, node == board.nodes.items ? "" : ",");
        json_write(out, of_node(site, &board, node));
    }
    buf_add_str(out, "]}");
    return 0;
}
