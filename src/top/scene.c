#include "top/scene.h"

#include <string.h>

#include "base/str.h"
#include "os/clock.h"

struct gathering {
    struct scene *scene;
    struct queue queue;
    int64_t running_jobs;
    int64_t waiting_jobs;
};

static void gathering_done(struct gathering *gathering)
{
    queue_done(&gathering->queue);
}

static bool matches(const struct scene *scene, const char *text)
{
    return !scene->filter || (text && strcasestr(text, scene->filter));
}

static bool shows_job(struct scene *scene, const struct job *job)
{
    if (!scene->filter)
        return true;

    AUTO_FREE char *label = job_format_id(job);
    vec_each (grant, &job->grants)
        if (matches(scene, grant->node))
            return true;
    return matches(scene, label) || matches(scene, job->spec.name) ||
           matches(scene, job_partition(job)) ||
           matches(scene, names_user(&scene->names, job->uid));
}

static void gather(void *context, struct job *job)
{
    struct gathering *gathering = context;

    if (!shows_job(gathering->scene, job))
        return;
    if (job->state == STATE_PENDING)
        gathering->waiting_jobs += MAX(spans_count(&job->array.waiting), 1);
    else
        gathering->running_jobs++;
    queue_offer(&gathering->queue, job);
}

void scene_refresh(struct scene *scene)
{
    AUTO(gathering) gathering = {scene};
    AUTO(board) board = {0};
    AUTO(error) err = {0};

    if (board_fetch(&scene->client, &board, &err) < 0 ||
        queue_read(&scene->client, QUEUE_MEMBERS,
                   (struct page_reader){gather, .context = &gathering}, &err) < 0) {
        str_set(&scene->trouble, err.text);
        return;
    }
    free(TAKE(scene->trouble));
    board_done(&scene->board);
    queue_done(&scene->queue);
    scene->board = TAKE(board);
    scene->queue = TAKE(gathering.queue);
    scene->running_jobs = gathering.running_jobs;
    scene->waiting_jobs = gathering.waiting_jobs;
    scene->heard_ms = clock_wall_ms();
}

void scene_done(struct scene *scene)
{
    client_done(&scene->client);
    names_done(&scene->names);
    board_done(&scene->board);
    queue_done(&scene->queue);
    free(scene->filter);
    free(scene->trouble);
}

bool scene_shows_gpu(struct scene *scene, const struct board_node *node,
                     const struct board_gpu *gpu)
{
    if (matches(scene, node->name) || matches(scene, gpu->type) ||
        matches(scene, gpu_status_names[gpu->status]) ||
        (board_gpu_is_idle(&scene->board, gpu) && matches(scene, "idle")))
        return true;
    vec_each (holder, &gpu->holders)
        if (holder->job_id && (matches(scene, holder->label) || matches(scene, holder->name) ||
                               matches(scene, names_user(&scene->names, holder->uid))))
            return true;
    return false;
}

bool scene_shows_node(struct scene *scene, const struct board_node *node)
{
    vec_each (gpu, &node->gpus)
        if (scene_shows_gpu(scene, node, gpu))
            return true;
    return matches(scene, node->name);
}
