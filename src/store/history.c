/* Every job there has been, a bounded page at a time. */
#include "store/rows.h"

enum {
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

static int read_steps(struct query *query, int64_t id, int64_t given, struct step_list *steps,
                      struct error *err)
{
    query_again(query, id);
    query_int(query, PAGE_STEPS_OF_A_JOB);
    query_int(query, given);
    return row_read_all(query, &step_schema, steps, err);
}

static int read_page(struct store *store, const struct job_query *wanted, struct job_page *page,
                     struct error *err)
{
    AUTO(query) jobs = row_select(store, &job_schema, "job WHERE id >= ? ORDER BY id LIMIT 1");
    AUTO(query)
    steps = row_select(store, &step_schema,
                       "step WHERE key_job_id = ? AND key_id >= -1" /* no Prolog or Epilog */
                       " AND start_ms > 0 ORDER BY key_attempt, key_id LIMIT ? OFFSET ?");
    int64_t id = wanted->from.after_id;
    int result = skip_old_jobs(store, &wanted->filter, &id, err);

    for (int examined = 0; !result && !page->has_more && job_filter_next_id(&wanted->filter, &id);
         examined++) {
        AUTO(job) job = {0};
        struct step_list its_steps = {0};

        query_again(&jobs, id);
        if (!query_next(&jobs))
            break;
        row_read(&jobs, &job_schema, &job);
        id = job.id;
        if (job_filter_matches(&wanted->filter, &job)) {
            int64_t given = page_steps_given(&wanted->from, id);

            result = wanted->with_steps ? read_steps(&steps, id, given, &its_steps, err) : 0;
            page_add(page, &job, &its_steps, given);
        } else if (examined >= PAGE_JOBS_EXAMINED) {
            page_end(page, id);
        }
    }
    return result ?: query_check(&jobs, err);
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
