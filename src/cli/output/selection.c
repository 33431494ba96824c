#include "cli/output/selection.h"

#include <errno.h>
#include <string.h>

#include "base/buf.h"
#include "base/str.h"
#include "cli/output/names.h"

enum {
    STEP_ABSENT = -2 /* the id of no step */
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
    if (str_equal(text, "batch"))
        *id = STEP_BATCH;
    else if (str_equal(text, "extern") || str_equal(text, "interactive"))
        *id = STEP_ABSENT;
    else
        return str_to_int(text, 0, INT64_MAX, id);
    return true;
}

bool job_ref_parse(struct job_ref *ref, const char *text)
{
    AUTO_FREE char *copy = str_copy(text);
    char *step = copy;
    char *task = strsep(&step, ".");
    const char *job = strsep(&task, "_");
    struct job_ref parsed = {.one_task = task, .one_step = step};
    int64_t task_id;

    if (!str_to_int(job, 1, INT64_MAX, &parsed.job_id) ||
        (task && !str_to_int(task, 0, INT64_MAX, &task_id)) ||
        (step && !parse_step_id(step, &parsed.step_id)))
        return false;
    *ref = parsed;
    return true;
}

int selection_add_jobs(struct selection *selection, const char *list, struct error *err)
{
    AUTO(strv) items = {0};

    strv_split(&items, list, ",");
    vec_each (item, &items) {
        struct job_ref ref;

        if (!job_ref_parse(&ref, *item))
            return error_set(err, ERANGE, "%s", *item);
        *vec_push(&selection->refs) = ref;
        *vec_push(&selection->filter.ids) = ref.job_id;
    }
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
    vec_free(&selection->refs);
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

bool selection_has_job(const struct selection *selection, int64_t job_id)
{
    vec_each (ref, &selection->refs)
        if (ref->job_id == job_id && !ref->one_task)
            return true;
    return !selection->refs.count;
}

bool selection_has_whole_job(const struct selection *selection, int64_t job_id)
{
    vec_each (ref, &selection->refs)
        if (ref->job_id == job_id && !ref->one_task && !ref->one_step)
            return true;
    return !selection->refs.count;
}

bool selection_has_step(const struct selection *selection, const struct step_key *key)
{
    vec_each (ref, &selection->refs)
        if (ref->job_id == key->job_id && !ref->one_task &&
            (!ref->one_step || ref->step_id == key->id))
            return true;
    return !selection->refs.count;
}
