#include "client/use.h"

#include "base/str.h"

struct summing {
    struct uses *uses;
    struct period period;
};

static int compare_uses(const void *left, const void *right)
{
    const struct use *a = left, *b = right;

    return COMPARE(a->uid, b->uid) ?: strcmp(a->account, b->account);
}

static struct use *use_of(struct uses *uses, const struct job *job)
{
    struct use key = {job->uid, job->spec.account ?: ROOT_ACCOUNT};
    struct use *use = vec_find(uses, &key, compare_uses);

    if (!use) {
        use = vec_insert(uses, vec_place(uses, &key, compare_uses));
        *use = (struct use){key.uid, str_copy(key.account)};
    }
    return use;
}

/* Only the sum of a job's suspensions is kept, so they count as spread over its whole run. */
static int64_t held_ms(const struct job *job, struct period period)
{
    int64_t end_ms = job->end_ms ?: period.end_ms;
    int64_t within_ms = MIN(end_ms, period.end_ms) - MAX(job->start_ms, period.start_ms);

    if (!job->start_ms || within_ms <= 0)
        return 0;
    return (int64_t)((double)within_ms * (double)MAX(job_run_ms(job, end_ms), 0) /
                     (double)(end_ms - job->start_ms));
}

static void add_job(void *context, struct job *job)
{
    const struct summing *summing = context;
    int64_t ms = held_ms(job, summing->period);

    if (!ms)
        return;

    AUTO(tallies) held = tallies_of_grants(&job->grants);
    tallies_add(&held, "billing", job->billing);
    vec_each (tally, &held)
        tallies_add(&use_of(summing->uses, job)->unit_ms, tally->name,
                    (int64_t)MIN((double)tally->count * (double)ms, 9e18));
}

int uses_load(struct uses *uses, struct client *client, struct period period, struct error *err)
{
    AUTO(job_query) query = {.with_attempts = true, .is_for_usage = true};
    struct summing summing = {uses, period};

    query.filter.since_ms = period.start_ms;
    query.filter.until_ms = period.end_ms;
    strv_split(&query.members,
               "uid spec.account state start_ms end_ms suspend_ms paused_ms grants billing", " ");
    return client_read(client, MSG_LIST_HISTORY, &query,
                       (struct page_reader){add_job, .context = &summing}, err);
}

void uses_done(struct uses *uses)
{
    vec_each (use, uses) {
        free(use->account);
        tallies_done(&use->unit_ms);
    }
    vec_free(uses);
}
