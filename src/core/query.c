/* Answers about the state, a bounded page at a time. */
#include "base/str.h"
#include "core/state.h"

const struct config *core_config(const struct core *core)
{
    return &core->config;
}

int64_t core_generation(const struct core *core)
{
    return core->generation;
}

bool core_nodes_are_current(const struct core *core)
{
    vec_each (node, &core->nodes)
        if ((*node)->connected && (*node)->node.generation != core->generation)
            return false;
    return true;
}

const struct job *core_job(const struct core *core, int64_t id, struct error *err)
{
    struct live_job *job = core_find_job(core, id, err);

    if (job)
        queue_show(core, job);
    return job ? &job->job : NULL;
}

const struct job *core_own_job(const struct core *core, struct caller caller, int64_t id,
                               struct error *err)
{
    const struct live_job *job = core_find_own_job(core, caller, id, err);

    return job ? &job->job : NULL;
}

bool core_job_is_over(const struct core *core, int64_t id)
{
    const struct live_job *job = core_find_job(core, id, NULL);

    if (job && job->array && job->array->leader == job)
        return array_is_over(job->array);
    return !job || state_is_final(job->job.state);
}

const struct step *core_step(const struct core *core, int64_t job_id, int64_t step_id)
{
    const struct live_job *job = core_find_job(core, job_id, NULL);

    return job ? step_find(job, step_id) : NULL;
}

static bool add_to_page(struct page_writer *page, const struct live_job *live,
                        const struct job_query *query)
{
    struct step_list steps = {0}; /* borrowed */
    int64_t given = page_steps_given(&query->from, live->job.id), to_skip = given;

    vec_each (step, &live->steps)
        if (query->with_steps && step->start_ms && !step_is_hook(&step->key) && to_skip-- <= 0 &&
            steps.count < PAGE_STEPS_OF_A_JOB)
            *vec_push(&steps) = *step;

    bool has_room = page_add(page, &live->job, &steps, given);
    vec_free(&steps);
    return has_room;
}

static struct job_filter with_array_tasks(const struct core *core, const struct job_filter *filter)
{
    struct job_filter wider = job_filter_copy(filter);

    vec_each (id, &filter->ids) {
        const struct slot *slot = roster_find(core, *id);
        const struct live_job *job = slot ? slot->awake : NULL;

        if (job && job->array && job->array->leader == job)
            for (; job; job = TAILQ_NEXT(job, array_link))
                *vec_push(&wider.ids) = job->job.id;
    }
    job_filter_prepare(&wider);
    return wider;
}

struct packed_page core_list_jobs(const struct core *core, const struct job_query *query)
{
    AUTO(job_filter) filter = with_array_tasks(core, &query->filter);
    AUTO(page_writer) page = page_writer_open(&query->members, query->with_steps);
    int64_t id = query->from.after_id;
    size_t place = 0;
    struct live_job job; /* borrowed */

    for (int examined = 0; job_filter_next_id(&filter, &id); examined++) {
        if (!examined || filter.ids.count)
            place = roster_place(core, id);

        const struct slot *slot = roster_next(core, &place);
        if (!slot)
            break;
        if (roster_peek(slot, &job) != &job)
            job = *slot->awake;
        queue_show_copy(core, slot, &job);
        id = slot->id;
        if (job_filter_matches(&query->filter, &job.job) && !add_to_page(&page, &job, query))
            break;
        if (examined >= PAGE_JOBS_EXAMINED) {
            page_end(&page, id);
            break;
        }
    }
    return page_take(&page);
}
