#include "cli/output/selection.h"

#include <errno.h>
#include <string.h>

#include "base/buf.h"
#include "base/str.h"
#include "client/names.h"
#include "model/book.h"

enum {
    STEP_ABSENT = INT32_MIN /* the id of no step */
};

/* Slurm's states, in its order. Tools ask for those too that no job has here. */
static const struct {
    const char *name;
    const char *code;
} slurm_states[] = {
    {"PENDING", "PD"},    {"RUNNING", "R"},       {"SUSPENDED", "S"},     {"COMPLETED", "CD"},
    {"CANCELLED", "CA"},  {"FAILED", "F"},        {"TIMEOUT", "TO"},      {"NODE_FAIL", "NF"},
    {"PREEMPTED", "PR"},  {"BOOT_FAIL", "BF"},    {"DEADLINE", "DL"},     {"OUT_OF_MEMORY", "OOM"},
    {"COMPLETING", "CG"}, {"CONFIGURING", "CF"},  {"RESIZING", "RS"},     {"RESV_DEL_HOLD", "RD"},
    {"REQUEUED", "RQ"},   {"REQUEUE_FED", "RF"},  {"REQUEUE_HOLD", "RH"}, {"REVOKED", "RV"},
    {"SIGNALING", "SI"},  {"SPECIAL_EXIT", "SE"}, {"STAGE_OUT", "SO"},    {"STOPPED", "ST"},
};

static bool parse_step_id(const char *text, int64_t *id)
{
    *id = STEP_ABSENT;
    return str_equal(text, "extern") || str_equal(text, "interactive") || step_id_parse(text, id);
}

bool job_pick_parse(struct job_pick *ref, const char *text)
{
    AUTO_FREE char *copy = str_copy(text);
    char *step = copy;
    const char *job = strsep(&step, ".");
    struct job_pick parsed = {.one_step = step};

    if ((step && !parse_step_id(step, &parsed.step_id)) || !job_ref_parse(&parsed.job, job))
        return false;
    *ref = parsed;
    return true;
}

void job_pick_done(struct job_pick *ref)
{
    job_ref_done(&ref->job);
}

static int compare_refs(const void *first, const void *second)
{
    const struct job_pick *a = first, *b = second;

    return (a->job.id > b->job.id) - (a->job.id < b->job.id);
}

/* A comma between brackets does not end it. */
static size_t item_length(const char *list)
{
    size_t length = strcspn(list, ",[");

    if (list[length] == '[')
        length += strcspn(list + length, "]");
    return length + strcspn(list + length, ",");
}

int selection_add_jobs(struct selection *selection, const char *list, struct error *err)
{
    while (*(list += strspn(list, ","))) {
        AUTO_FREE char *item = str_copy_n(list, item_length(list));
        struct job_pick ref;

        if (!job_pick_parse(&ref, item))
            return error_set(err, ERANGE, "%s", item);
        *vec_push(&selection->refs) = ref;
        *vec_push(&selection->filter.ids) = ref.job.id;
        list += strlen(item);
    }
    vec_sort(&selection->refs, compare_refs);
    job_filter_prepare(&selection->filter);
    return 0;
}

static const char *slurm_state_name(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(slurm_states); i++)
        if (!strcasecmp(word, slurm_states[i].name) || !strcasecmp(word, slurm_states[i].code))
            return slurm_states[i].name;
    return NULL;
}

int selection_add_states(struct selection *selection, const char *list, struct error *err)
{
    AUTO(strv) words = {0};

    strv_split(&words, list, ",");
    vec_each (word, &words) {
        const char *name = slurm_state_name(*word);
        bool all = strcasecmp(*word, "all") == 0;

        if (!name && !all)
            return error_set(err, ERANGE, "%s", *word);
        for (int state = 0; state < STATE_COUNT; state++)
            if (all || str_equal(name, state_names[state]))
                bitmap_set(&selection->filter.states, state);
    }
    selection->by_state = true;
    return 0;
}

int selection_add_groups(struct selection *selection, const char *list, struct error *err)
{
    AUTO(strv) groups = {0};

    strv_split(&groups, list, ",");
    vec_each (group, &groups)
        if ((*vec_push(&selection->gids) = names_find_gid(*group)) < 0)
            return error_set(err, ERANGE, "%s", *group);
    return 0;
}

int selection_add_users(struct selection *selection, const char *list, struct error *err)
{
    AUTO(strv) users = {0};
    int result = 0;

    strv_split(&users, list, ",");
    vec_each (user, &users)
        if ((*vec_push(&selection->filter.uids) = names_find_uid(*user)) < 0)
            result = error_set(err, ERANGE, "%s", *user);
    return result;
}

void selection_done(struct selection *selection)
{
    job_filter_done(&selection->filter);
    vec_each (ref, &selection->refs)
        job_pick_done(ref);
    vec_free(&selection->refs);
    strv_done(&selection->accounts);
    strv_done(&selection->qos);
    strv_done(&selection->wckeys);
    strv_done(&selection->reservations);
    strv_done(&selection->nodes);
    ints_done(&selection->gids);
    strv_done(&selection->hidden);
}

char *selection_state_names(void)
{
    struct buf names = {0};

    for (size_t i = 0; i < COUNT_OF(slurm_states); i++) {
        buf_separate(&names, ",");
        buf_add_str(&names, slurm_states[i].name);
    }
    return buf_take(&names);
}

bool selection_has_state(const struct selection *selection, enum state state)
{
    return !selection->by_state || bitmap_has(&selection->filter.states, state);
}

void selection_add_members(const struct selection *selection, struct strv *members)
{
    const struct {
        size_t given;
        const char *members;
    } needs[] = {
        {selection->refs.count, "id array.id array.task array.waiting"},
        {selection->accounts.count, "spec.account"},
        {selection->qos.count, "spec.qos"},
        {selection->wckeys.count, "spec.wckey"},
        {selection->reservations.count, "spec.reservation"},
        {selection->nodes.count, "grants.node"},
        {selection->gids.count, "gid"},
        {selection->hidden.count, "partition spec.partition"},
    };

    for (size_t i = 0; i < COUNT_OF(needs); i++)
        if (needs[i].given)
            strv_split(members, needs[i].members, " ");
}

static bool admits(const struct strv *names, const char *name)
{
    return !names->count || strv_contains_any_case(names, name);
}

static bool is_on_nodes(const struct selection *selection, const struct grants *grants)
{
    vec_each (node, &selection->nodes)
        if (grants_find(grants, *node))
            return true;
    return !selection->nodes.count;
}

static bool is_hidden(const struct selection *selection, const struct job *job)
{
    AUTO(strv) partitions = {0};

    if (!selection->hidden.count)
        return false;
    strv_split(&partitions, job_partition(job) ?: "", ",");
    vec_each (partition, &partitions)
        if (!strv_contains(&selection->hidden, *partition))
            return false;
    return true;
}

/* Borrowed from a selection. */
struct refs {
    VEC_OF(struct job_pick);
};

static void refs_done(struct refs *refs)
{
    vec_free(refs);
}

static void add_refs(struct refs *found, const struct selection *selection, const struct job *job,
                     int64_t id)
{
    const struct array *array = &job->array;

    for (size_t i = vec_search(ref, &selection->refs, ref->job.id >= id);
         i < selection->refs.count && selection->refs.items[i].job.id == id; i++) {
        const struct spans *tasks = &selection->refs.items[i].job.tasks;

        if (!tasks->count ||
            (id == array->id && (array->waiting.count || spans_have(tasks, array->task))))
            *vec_push(found) = selection->refs.items[i];
    }
}

/* Those that name the job or its array, and if it is one task, do not leave that out. */
static struct refs refs_to(const struct selection *selection, const struct job *job)
{
    struct refs found = {0};

    add_refs(&found, selection, job, job->id);
    if (job->array.id != job->id)
        add_refs(&found, selection, job, job->array.id);
    return found;
}

static bool narrow_tasks(struct array *array, const struct refs *refs)
{
    AUTO(spans) named = {0};

    vec_each (ref, refs) {
        if (!ref->job.tasks.count)
            return true;
        spans_add_all(&named, &ref->job.tasks);
    }

    AUTO(spans) others = TAKE(array->waiting);
    array->waiting = spans_take(&others, &named);
    if (spans_count(&array->waiting) != 1)
        return array->waiting.count;
    array->task = spans_next(&array->waiting, 0);
    spans_done(&array->waiting);
    return true;
}

static bool narrow_by_id(const struct selection *selection, struct job *job)
{
    AUTO(refs) refs = refs_to(selection, job);

    return job->array.waiting.count ? narrow_tasks(&job->array, &refs) : refs.count > 0;
}

bool selection_narrow(const struct selection *selection, struct job *job)
{
    const struct job_spec *spec = &job->spec;

    return admits(&selection->accounts, spec->account) &&
           admits(&selection->qos, spec->qos ?: NORMAL_QOS) &&
           admits(&selection->wckeys, spec->wckey) &&
           admits(&selection->reservations, spec->reservation) &&
           (!selection->gids.count || ints_contain(&selection->gids, job->gid)) &&
           is_on_nodes(selection, &job->grants) && !is_hidden(selection, job) &&
           (!selection->refs.count || narrow_by_id(selection, job));
}

/* With no step, whether the job itself is named. */
static bool is_named(const struct selection *selection, const struct job *job,
                     const struct step *step)
{
    AUTO(refs) refs = refs_to(selection, job);

    vec_each (ref, &refs)
        if (!ref->one_step || (step && ref->step_id == step->key.id))
            return true;
    return !selection->refs.count;
}

bool selection_has_whole_job(const struct selection *selection, const struct job *job)
{
    return is_named(selection, job, NULL);
}

bool selection_has_step(const struct selection *selection, const struct job *job,
                        const struct step *step)
{
    return is_named(selection, job, step) && is_on_nodes(selection, &step->grants);
}
