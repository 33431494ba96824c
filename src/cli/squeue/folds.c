#include "cli/squeue/folds.h"

#include "base/str.h"

static struct job *fold_for(const struct job_list *folds, const struct job *task)
{
    size_t index = vec_search(fold, folds, fold->id >= task->array.id);
    struct job *fold = index < folds->count ? &folds->items[index] : NULL;

    if (!fold || fold->id != task->array.id || fold->state != task->state ||
        fold->reason != task->reason || !str_equal(job_partition(fold), job_partition(task)))
        return NULL;
    return fold;
}

bool folds_take(struct job_list *folds, struct job *job)
{
    if (!job->array.id || job->state != STATE_PENDING)
        return false;

    struct job *fold = fold_for(folds, job);
    if (fold) {
        AUTO(spans) tasks = job_array_tasks(job);

        spans_add_all(&fold->array.waiting, &tasks);
        return true;
    }
    if (job->id != job->array.id || !job->array.waiting.count)
        return false;
    *vec_push(folds) = TAKE(*job);
    return true;
}

void folds_free(struct job_list *folds)
{
    vec_each (fold, folds)
        job_done(fold);
    vec_free(folds);
}
