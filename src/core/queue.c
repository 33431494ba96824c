/*
 * The jobs that wait for nothing but resources and limits, in the order in which they are served.
 *
 * That order is never written out. The jobs lie in strands, within which it cannot change, and
 * whoever goes along the queue merges those. So adding a job, ageing them all and passing over a
 * class that has been refused cost as much as there are strands, however many jobs are in them.
 */
#include "base/heap.h"
#include "base/str.h"
#include "core/scheduler.h"

enum {
    STRANDS_TRIED = 16 /* for a new job, before it starts one of its own */
};

int queue_compare(struct queue_place a, struct queue_place b)
{
    return COMPARE(b.rank, a.rank) ?: COMPARE(b.priority, a.priority) ?: COMPARE(a.family_id, b.family_id) ?: COMPARE(a.task, b.task);
}

struct queue_place queue_place_of(const struct core *core, const struct slot *slot)
{
    const struct job *job = slot->awake ? &slot->awake->job : NULL; /* no array sleeps */
    int64_t family_id = job ? job_family_id(job) : slot->id;

    return (struct queue_place){
        slot->strand->rank, priority_of(core, &slot->strand->rating, family_id, slot->eligible_ms),
        family_id, job ? job_first_task(job) : 0};
}

struct queue_place queue_place_of_job(const struct core *core, const struct live_job *job)
{
    if (job->class)
        return queue_place_of(core, job->slot);
    return (struct queue_place){preempt_rank(core, job), job->job.priority,
                                job_family_id(&job->job), job_first_task(&job->job)};
}

bool queue_may_use(const struct live_job *job, const struct live_partition *partition)
{
    return !admit_obstacle(partition->config, &job->job.spec, &job->shape);
}

enum reason queue_obstacle(const struct core *core, const struct live_job *job, int64_t now_ms)
{
    const struct job_spec *spec = &job->job.spec;
    const struct node_reservation *own = reservation_find(core, spec->reservation);
    enum reason obstacle = REASON_PARTITION_GONE;

    vec_each (partition, &job->partitions)
        if (obstacle)
            obstacle = admit_labels(&core->book, (*partition)->config, spec, NULL) < 0
                           ? REASON_INVALID_ACCOUNT
                           : admit_obstacle((*partition)->config, spec, &job->shape);
    if (obstacle || book_check_job(core, job->job.uid, spec, &obstacle, NULL) < 0)
        return obstacle;
    if (reservations_admit(core, job->job.uid, spec, NULL) < 0)
        return REASON_RESERVATION_GONE;
    if (own && reservation_next_ms(own, now_ms) > now_ms)
        return REASON_RESERVATION;
    return job->array && array_is_at_limit(job->array) ? REASON_ARRAY_LIMIT : REASON_NONE;
}

static uint64_t hash_of(const struct job *job)
{
    const struct job_spec *spec = &job->spec;
    struct job_spec telling = {
        .partition = spec->partition,
        .account = spec->account,
        .qos = spec->qos,
        .reservation = spec->reservation,
        .demand = spec->demand,
        .time_limit_min = spec->time_limit_min,
        .time_min = spec->time_min,
    };

    return record_hash(&job_spec_schema, &telling, MEM_HASH_SEED ^ (uint64_t)job->array.id);
}

static struct job_class *class_for(struct queue *queue, const struct job *job)
{
    struct map_key key = {job->uid, hash_of(job)};
    struct job_class *class = map_get(&queue->classes, key);

    if (!class) {
        class = mem_zeroed(sizeof *class);
        class->key = key;
        map_add(&queue->classes, key, class);
    }
    return class;
}

static int compare_cursors(const void *a, const void *b)
{
    return queue_compare((*(struct strand *const *)a)->place, (*(struct strand *const *)b)->place);
}

static void note_index(void *item, size_t index)
{
    (*(struct strand **)item)->heap_index = index;
}

static const struct heap_rules by_cursor = {sizeof(struct strand *), compare_cursors, note_index};

static void set_cursor(struct core *core, struct strand *strand, struct slot *cursor)
{
    bool had_one = strand->cursor;

    strand->cursor = cursor;
    if (cursor)
        strand->place = queue_place_of(core, cursor);
    if (cursor && had_one)
        heap_fix(&core->queue.ahead, &by_cursor, strand->heap_index);
    else if (cursor)
        heap_add(&core->queue.ahead, &by_cursor, &strand);
    else if (had_one)
        heap_remove(&core->queue.ahead, &by_cursor, strand->heap_index);
}

/* A record that stands for several tasks moves back as they start, so none can be put behind it. */
static bool can_follow(const struct core *core, const struct job *job, const struct slot *last)
{
    struct queue_place before = queue_place_of(core, last);

    if (job->array.waiting.count || (last->awake && last->awake->job.array.waiting.count))
        return false;
    return last->eligible_ms <= job->eligible_ms &&
           (job->array.id ? before.task < job->array.task : before.family_id < job->id);
}

static struct strand *find_strand(const struct core *core, const struct job *job,
                                  const struct strand *like)
{
    const struct rating *wanted = &like->rating;
    struct strand *strand = LIST_FIRST(&like->class->strands);

    for (int tried = 0; strand && tried < STRANDS_TRIED;
         tried++, strand = LIST_NEXT(strand, class_link))
        if (strand->rank == like->rank && strand->rating.ledger == wanted->ledger &&
            strand->rating.given == wanted->given && strand->rating.nice == wanted->nice &&
            strand->rating.fixed == wanted->fixed &&
            can_follow(core, job, TAILQ_LAST(&strand->slots, slot_chain)))
            return strand;
    return NULL;
}

static void enter(struct core *core, struct live_job *job, struct rating rating, int64_t rank)
{
    struct strand like = {class_for(&core->queue, &job->job), rating, rank};
    struct strand *strand = find_strand(core, &job->job, &like);
    struct slot *slot = job->slot;

    if (strand) {
        LIST_REMOVE(strand, class_link);
    } else {
        strand = memcpy(mem_zeroed(sizeof like), &like, sizeof like);
        TAILQ_INIT(&strand->slots);
        LIST_INSERT_HEAD(&core->queue.strands, strand, link);
        core->queue.strand_count++;
    }
    LIST_INSERT_HEAD(&like.class->strands, strand, class_link);
    TAILQ_INSERT_TAIL(&strand->slots, slot, link);
    job->class = like.class;
    slot->strand = strand;
    slot->eligible_ms = job->job.eligible_ms;
    slot->reason = job->job.reason;
    slot->seen_in = 0;
    core->queued++;
    if (!strand->cursor)
        set_cursor(core, strand, slot);
}

/* Whether the walk should have come to this place already. */
static bool is_behind_walk(const struct core *core, struct queue_place place)
{
    size_t count = core->queue.passed.count;

    return count &&
           queue_compare(place, queue_place_of(core, core->queue.passed.items[count - 1])) < 0;
}

void queue_add(struct core *core, struct live_job *job, int64_t now_ms)
{
    priority_refresh(core, now_ms);
    job->job.reason = REASON_PRIORITY;
    enter(core, job, priority_rate(core, job), preempt_rank(core, job));

    struct queue_place place = queue_place_of(core, job->slot);
    job->job.priority = place.priority;
    core->walk_is_stale = core->walk_is_stale || is_behind_walk(core, place);
}

void queue_restore(struct core *core, struct live_job *job)
{
    enter(core, job, (struct rating){job->ledger, job->job.spec.priority, job->job.spec.nice}, 0);
}

static void drop_strand(struct core *core, struct strand *strand)
{
    struct job_class *class = strand->class;

    LIST_REMOVE(strand, link);
    LIST_REMOVE(strand, class_link);
    if (strand->is_entered)
        LIST_REMOVE(strand, entered_link);
    core->queue.strand_count--;
    free(strand);
    if (!LIST_EMPTY(&class->strands))
        return;
    core->walk.refused_classes -= class->refused_in == core->walk.number && !class->preempts;
    map_remove(&core->queue.classes, class->key);
    free(class);
}

void queue_remove(struct core *core, struct live_job *job)
{
    if (!TAKE(job->class))
        return;

    struct slot *slot = job->slot;
    struct strand *strand = slot->strand;
    job->job.priority = queue_place_of(core, slot).priority;
    if (strand->cursor == slot)
        set_cursor(core, strand, TAILQ_NEXT(slot, link));
    if (slot->seen_in == core->walk.number)
        core->walk_is_stale = true; /* others may have waited behind it */
    TAILQ_REMOVE(&strand->slots, slot, link);
    if (TAILQ_EMPTY(&strand->slots))
        drop_strand(core, strand);
    slot->strand = NULL;
    core->queued--;
    forecast_done(&job->job.forecast);
    free(TAKE(job->job.limit_code));
}

void queue_note_split(struct core *core, const struct live_job *job)
{
    if (job->class)
        set_cursor(core, job->slot->strand, job->slot->strand->cursor);
}

struct slot *queue_cursor(const struct core *core)
{
    return core->queue.ahead.count ? core->queue.ahead.items[0]->cursor : NULL;
}

void queue_pass(struct core *core, enum reason reason, bool and_its_like)
{
    struct slot *slot = queue_cursor(core);
    struct strand *strand = slot->strand;

    slot->reason = reason;
    slot->seen_in = core->walk.number;
    *vec_push(&core->queue.passed) = slot;
    if (!strand->is_entered)
        LIST_INSERT_HEAD(&core->queue.entered, strand, entered_link);
    strand->is_entered = true;
    set_cursor(core, strand, and_its_like ? NULL : TAILQ_NEXT(slot, link));
}

void queue_rewind(struct core *core)
{
    struct strand *strand;

    LIST_FOREACH (strand, &core->queue.entered, entered_link) {
        strand->is_entered = false;
        set_cursor(core, strand, TAILQ_FIRST(&strand->slots));
    }
    LIST_INIT(&core->queue.entered);
    vec_free(&core->queue.passed);
}

/* Whether a new walk would come to the same jobs in the same order, as far as this one has got. */
static bool walk_holds(const struct core *core)
{
    const struct queue *queue = &core->queue;

    for (size_t i = 1; i < queue->passed.count; i++)
        if (queue_compare(queue_place_of(core, queue->passed.items[i - 1]),
                          queue_place_of(core, queue->passed.items[i])) > 0)
            return false;
    return !queue->ahead.count || !is_behind_walk(core, queue->ahead.items[0]->place);
}

void queue_sort(struct core *core)
{
    vec_each (strand, &core->queue.ahead)
        (*strand)->place = queue_place_of(core, (*strand)->cursor);
    heap_fix_all(&core->queue.ahead, &by_cursor);
    core->walk_is_stale = core->walk_is_stale || !walk_holds(core);
}

/* Its jobs are alike in all that this goes by, so the first stands for them. */
static void rate_again(struct core *core, struct strand *strand)
{
    struct slot *slot = TAILQ_FIRST(&strand->slots);
    bool was_asleep = slot->asleep;
    struct live_job *first = roster_wake(core, slot);

    ledger_count_submitted(core, first);
    if (first->ledger != strand->rating.ledger)
        TAILQ_FOREACH (slot, &strand->slots, link)
            ledger_recount(core, slot);
    strand->rating = priority_rate(core, first);
    strand->rank = preempt_rank(core, first);
    if (was_asleep)
        roster_rest(core, first);
}

void queue_rebuild(struct core *core, int64_t now_ms)
{
    struct strand *strand;

    core->walk_is_stale = true;
    core->limits_due_ms = 0;
    ledgers_link(core);
    roster_each (slot, core)
        if (!slot->strand && !slot->retired_ms)
            ledger_recount(core, slot);
    LIST_FOREACH (strand, &core->queue.strands, link)
        rate_again(core, strand);
    priority_refresh(core, now_ms);
    queue_sort(core);
}

static bool has_forecast(const struct core *core, const struct live_job *job)
{
    return job->planned_in == core->plan.number && !core->walk_is_stale;
}

/* Returns the code of the limit that it waits for, or NULL. */
static const char *describe(const struct core *core, const struct slot *slot, struct job *job)
{
    const struct job_class *class = slot->strand->class;

    job->priority = queue_place_of(core, slot).priority;
    job->reason =
        slot->seen_in != core->walk.number && class->refused_in ? class->reason : slot->reason;
    return job->reason == REASON_LIMIT ? class->limit : NULL;
}

void queue_show(const struct core *core, struct live_job *job)
{
    if (!job->class)
        return;
    str_set(&job->job.limit_code, describe(core, job->slot, &job->job));
    if (!has_forecast(core, job))
        forecast_done(&job->job.forecast);
}

void queue_show_copy(const struct core *core, const struct slot *slot, struct live_job *copy)
{
    if (!slot->strand)
        return;
    copy->job.limit_code = (char *)describe(core, slot, &copy->job);
    if (!has_forecast(core, copy))
        copy->job.forecast = (struct forecast){0};
}

struct queue_mark {
    struct queue_place place;
    struct slot *slot;
};

static int compare_marks(const void *a, const void *b)
{
    return queue_compare(((const struct queue_mark *)a)->place,
                         ((const struct queue_mark *)b)->place);
}

static const struct heap_rules by_mark = {sizeof(struct queue_mark), compare_marks};

static void add_mark(struct queue_reader *reader, struct slot *slot)
{
    if (slot)
        heap_add(&reader->marks, &by_mark,
                 &(struct queue_mark){queue_place_of(reader->core, slot), slot});
}

void queue_reader_add(struct queue_reader *reader, const struct strand *strand)
{
    add_mark(reader, TAILQ_FIRST(&strand->slots));
}

struct slot *queue_reader_next(struct queue_reader *reader)
{
    if (!reader->marks.count)
        return NULL;

    struct slot *slot = reader->marks.items->slot;
    heap_remove(&reader->marks, &by_mark, 0);
    add_mark(reader, TAILQ_NEXT(slot, link));
    return slot;
}

void queue_reader_done(struct queue_reader *reader)
{
    vec_free(&reader->marks);
}

void queue_free(struct core *core)
{
    for (struct strand *strand = LIST_FIRST(&core->queue.strands), *next; strand; strand = next) {
        next = LIST_NEXT(strand, link);
        drop_strand(core, strand);
    }
    map_done(&core->queue.classes);
    vec_free(&core->queue.ahead);
    vec_free(&core->queue.passed);
}
