/* Every job there has been, a bounded page at a time. */
#include "store/rows.h"

enum {
    PAGE_ROWS = 500,
    PAGE_JOBS_EXAMINED = 20000,
};

/* Skips the jobs that had all ended before the time that the query asks about. */
static int skip_old_jobs(struct store *store, const struct job_filter *filter, int64_t *after_id,
                         struct error *err)
{
    if (*after_id || !filter->since_ms || filter->ids.count)
        return 0;

    AUTO(query)
    query = query_new(store, "SELECT coalesce(min(id) - 1, (SELECT max(id) FROM job))"
                             " FROM job INDEXED BY job_by_end"
                             " WHERE end_ms = 0 OR end_ms >= ?");
    query_int(&query, filter->since_ms);
    if (query_next(&query))
        *after_id = sqlite3_column_int64(query.statement, 0);
    return query_check(&query, err);
}

static int read_page(struct store *store, const struct job_query *wanted, struct job_page *page,
                     struct error *err)
{
    AUTO(query) jobs = row_select(store, &job_schema, "job WHERE id >= ? ORDER BY id LIMIT 1");
    AUTO(query)
    steps = row_select(store, &step_schema,
                       "step WHERE key_job_id = ? AND key_id >= -1" /* no Prolog or Epilog */
                       " AND start_ms > 0 ORDER BY key_attempt, key_id");
    int64_t id = wanted->after_id;

    if (skip_old_jobs(store, &wanted->filter, &id, err) < 0)
        return -1;
    for (int examined = 0; job_filter_next_id(&wanted->filter, &id); examined++) {
        AUTO(job) job = {0};

        query_again(&jobs, id);
        if (!query_next(&jobs))
            break;
        row_read(&jobs, &job_schema, &job);
        id = job.id;
        if (job_filter_matches(&wanted->filter, &job)) {
            *vec_push(&page->jobs) = TAKE(job);
            query_again(&steps, id);
            if (wanted->with_steps && row_read_all(&steps, &step_schema, &page->steps, err) < 0)
                return -1;
        }
        if (page->jobs.count + page->steps.count >= PAGE_ROWS || examined >= PAGE_JOBS_EXAMINED) {
            page->next_after = id;
            break;
        }
    }
    return query_check(&jobs, err);
}

int store_history(struct store *store, const struct job_query *query, struct job_page *page,
                  struct error *err)
{
    AUTO(job_page) found = {0};

    /* One transaction, so that a job and its steps are of the same moment. */
    if (sql_run(store, "BEGIN", err) < 0 ||
        sql_end_transaction(store, read_page(store, query, &found, err), err) < 0)
        return -1;
    *page = TAKE(found);
    return 0;
}
