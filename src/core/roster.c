/*
 * Every job that has not been forgotten, by id.
 *
 * Nothing is happening to most of them. Those are put to sleep, in a parcel that is a fifth of the
 * size, and woken by whoever looks one up.
 */
#include "base/str.h"
#include "core/state.h"

enum {
    AWAKE_ONE_IN =
        128, /* so many may stay awake, since the scheduler comes back to the same ones */
    SLEEPS_PER_TICK = 5000,
};

struct entry {
    int64_t id;
    struct slot *slot; /* NULL once it is forgotten */
};

struct roster {
    VEC(struct entry) entries;     /* in order of id */
    size_t count;                  /* of those that have a slot */
    TAILQ_HEAD(, live_job) drowsy; /* those that may be ready to sleep; the longest awake first */
    size_t drowsy_count;
};

struct roster *roster_new(void)
{
    struct roster *roster = mem_zeroed(sizeof *roster);

    TAILQ_INIT(&roster->drowsy);
    return roster;
}

void roster_touch(const struct core *core, struct live_job *job)
{
    if (job->is_drowsy || job->array)
        return;
    job->is_drowsy = true;
    TAILQ_INSERT_TAIL(&core->roster->drowsy, job, drowsy_link);
    core->roster->drowsy_count++;
}

static void untouch(struct roster *roster, struct live_job *job)
{
    if (!TAKE(job->is_drowsy))
        return;
    TAILQ_REMOVE(&roster->drowsy, job, drowsy_link);
    memset(&job->drowsy_link, 0, sizeof job->drowsy_link);
    roster->drowsy_count--;
}

uint32_t roster_hash_token(const char *token)
{
    return (uint32_t)mem_hash(token, strlen(token ?: ""), MEM_HASH_SEED);
}

void roster_add(struct core *core, struct live_job *job)
{
    job->slot = mem_zeroed(sizeof *job->slot);
    *job->slot =
        (struct slot){job->job.id, job, .token_hash = roster_hash_token(job->job.spec.token)};
    *vec_push(&core->roster->entries) = (struct entry){job->job.id, job->slot};
    core->roster->count++;
}

size_t roster_count(const struct core *core)
{
    return core->roster->count;
}

size_t roster_place(const struct core *core, int64_t id)
{
    return vec_search(entry, &core->roster->entries, entry->id >= id);
}

struct slot *roster_next(const struct core *core, size_t *place)
{
    while (*place < core->roster->entries.count) {
        struct slot *slot = core->roster->entries.items[(*place)++].slot;

        if (slot)
            return slot;
    }
    return NULL;
}

struct slot *roster_find(const struct core *core, int64_t id)
{
    size_t place = roster_place(core, id);
    const struct entry *entries = core->roster->entries.items;

    return place < core->roster->entries.count && entries[place].id == id ? entries[place].slot
                                                                          : NULL;
}

const struct live_job *roster_peek(const struct slot *slot, struct live_job *view)
{
    if (slot->awake)
        return slot->awake;
    parcel_peek(slot->asleep, view);
    return view;
}

static struct live_job *unpack(struct slot *slot)
{
    if (!slot->awake) {
        slot->awake = mem_resize(NULL, 1, sizeof *slot->awake);
        parcel_unpack(TAKE(slot->asleep), slot->awake);
        slot->awake->slot = slot;
    }
    return slot->awake;
}

struct live_job *roster_wake(const struct core *core, struct slot *slot)
{
    if (slot->awake)
        return slot->awake;

    struct live_job *job = unpack(slot);
    live_job_work_out(core, job);
    roster_touch(core, job);
    return job;
}

void roster_rest(struct core *core, struct live_job *job)
{
    const struct schema schema = {sizeof *job, job_schema.fields}; /* the job comes first */

    untouch(core->roster, job);
    if (job->array || job->nodes.count)
        return; /* others point to it */

    struct slot *slot = TAKE(job->slot);
    vec_free(&job->partitions);
    shape_done(&job->shape);
    job->shape = (struct shape){0};
    slot->asleep = parcel_pack(&schema, job);
    free(TAKE(slot->awake));
}

bool roster_tick(struct core *core)
{
    struct roster *roster = core->roster;

    for (int done = 0; roster->drowsy_count > roster->count / AWAKE_ONE_IN; done++) {
        if (done == SLEEPS_PER_TICK)
            return true;
        roster_rest(core, TAILQ_FIRST(&roster->drowsy));
    }
    return false;
}

static void close_gaps(struct roster *roster)
{
    size_t kept = 0;

    vec_each (entry, &roster->entries)
        if (entry->slot)
            roster->entries.items[kept++] = *entry;
    roster->entries.count = kept;
}

static void slot_free(struct roster *roster, struct slot *slot)
{
    untouch(roster, unpack(slot));
    live_job_free(slot->awake);
    free(slot);
}

void roster_remove(struct core *core, struct slot *slot)
{
    struct roster *roster = core->roster;

    slot_free(roster, TAKE(roster->entries.items[roster_place(core, slot->id)].slot));
    if (--roster->count < roster->entries.count / 2)
        close_gaps(roster);
}

void roster_free(struct roster *roster)
{
    vec_each (entry, &roster->entries)
        if (entry->slot)
            slot_free(roster, entry->slot);
    vec_free(&roster->entries);
    free(roster);
}
