/*
 * Each user's jobs that have not ended, by name, for --dependency=singleton. They are sorted so
 * only once a job has asked for that.
 */
#include "base/heap.h"
#include "core/state.h"

struct namesake {
    int64_t family_id;
    struct slot *slot;
};

struct namesake_heap {
    VEC_OF(struct namesake); /* the oldest first */
};

struct namesakes {
    struct map_key key;
    struct namesake_heap pending;
    struct namesake_heap started;
};

static int compare_ages(const void *a, const void *b)
{
    return COMPARE(((const struct namesake *)a)->family_id,
                   ((const struct namesake *)b)->family_id);
}

static void note_index(void *item, size_t index)
{
    ((struct namesake *)item)->slot->namesake_index = (uint32_t)index;
}

static const struct heap_rules by_age = {sizeof(struct namesake), compare_ages, note_index};

static struct map_key key_of(const struct job *job)
{
    const char *name = job->spec.name ?: "";

    return (struct map_key){job->uid, mem_hash(name, strlen(name), MEM_HASH_SEED)};
}

static void join(struct core *core, struct slot *slot, const struct job *job)
{
    if (state_is_final(job->state))
        return;

    struct map_key key = key_of(job);
    struct namesakes *group = map_get(&core->namesakes, key);
    if (!group) {
        group = mem_zeroed(sizeof *group);
        group->key = key;
        map_add(&core->namesakes, key, group);
    }
    slot->namesakes = group;
    heap_add(job->state == STATE_PENDING ? &group->pending : &group->started, &by_age,
             &(struct namesake){job_family_id(job), slot});
}

static void leave(struct namesakes *group, const struct slot *slot)
{
    size_t index = slot->namesake_index;
    bool was_pending = index < group->pending.count && group->pending.items[index].slot == slot;

    heap_remove(was_pending ? &group->pending : &group->started, &by_age, index);
}

static void drop_if_empty(struct core *core, struct namesakes *group)
{
    if (group->pending.count || group->started.count)
        return;
    map_remove(&core->namesakes, group->key);
    vec_free(&group->pending);
    vec_free(&group->started);
    free(group);
}

/* Only the oldest job, or the records of the oldest array, can have come to be first. */
static void review_oldest(struct core *core, const struct namesake_heap *pending, size_t index)
{
    if (index >= pending->count || pending->items[index].family_id != pending->items->family_id)
        return;
    if (dependencies_may_hold(pending->items[index].slot))
        review_soon_id(core, pending->items[index].slot->id);
    review_oldest(core, pending, heap_child(index));
    review_oldest(core, pending, heap_child(index) + 1);
}

void namesakes_update(struct core *core, const struct live_job *job)
{
    struct namesakes *former = TAKE(job->slot->namesakes);

    if (former)
        leave(former, job->slot);
    if (core->keeps_namesakes)
        join(core, job->slot, &job->job);
    if (former && (former != job->slot->namesakes || job->job.state == STATE_PENDING)) {
        review_oldest(core, &former->pending, 0); /* one that is requeued may have let it by */
        drop_if_empty(core, former);
    }
}

static void start_keeping(struct core *core)
{
    struct live_job view;

    core->keeps_namesakes = true;
    roster_each (slot, core)
        join(core, slot, &roster_peek(slot, &view)->job);
}

static bool has_another(const struct namesake_heap *heap, int64_t family_id)
{
    vec_each (other, heap)
        if (other->family_id != family_id)
            return true;
    return false;
}

bool namesakes_are_ahead(struct core *core, const struct live_job *job)
{
    if (!core->keeps_namesakes)
        start_keeping(core);

    const struct namesakes *group = job->slot->namesakes;
    int64_t own = job_family_id(&job->job);
    return group->pending.items->family_id < own || has_another(&group->started, own);
}

void namesakes_free(struct core *core)
{
    roster_each (slot, core) {
        struct namesakes *group = TAKE(slot->namesakes);

        if (group) {
            leave(group, slot);
            drop_if_empty(core, group);
        }
    }
    map_done(&core->namesakes);
}
