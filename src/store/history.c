/* Every job there has been, a bounded page at a time. */
#include "store/history.h"

#include "store/rows.h"

enum {
    PAGE_BLOCKS_EXAMINED = 256,
    USERS_LOOKED_UP = 16, /* with more, it is quicker to go through everybody's jobs */
};

/* A page's worth of the jobs that may match. */
struct candidates {
    struct ints ids;
    int64_t last_id; /* that was considered, or 0 if all were */
};

static void candidates_done(struct candidates *candidates)
{
    ints_done(&candidates->ids);
}

int history_next_block(struct store *store, int64_t after_id, int64_t *block, struct error *err)
{
    AUTO(query)
    query = query_new(store, "SELECT " JOB_BLOCK " FROM job WHERE id > ? ORDER BY id LIMIT 1");

    query_int(&query, after_id);
    if (!query_next(&query))
        return query_check(&query, err);
    *block = sqlite3_column_int64(query.statement, 0);
    return 1;
}

static int add_ids(struct query *query, struct ints *ids, struct error *err)
{
    while (query_next(query))
        *vec_push(ids) = sqlite3_column_int64(query->statement, 0);
    return query_check(query, err);
}

#define IN_BLOCK JOB_BLOCK " = ? AND " JOB_END " >= ? AND submit_ms <= ? AND +id > ?"

/* `uid` may be NULL. */
static int add_block(struct store *store, const struct job_query *wanted, int64_t block,
                     const int64_t *uid, struct ints *ids, struct error *err)
{
    AUTO(query)
    query = query_new(store, uid ? "SELECT id FROM job INDEXED BY job_by_user WHERE " IN_BLOCK
                                   " AND uid = ?"
                                 : "SELECT id FROM job INDEXED BY job_by_end WHERE " IN_BLOCK);

    query_int(&query, block);
    query_int(&query, wanted->filter.since_ms);
    query_int(&query, wanted->filter.until_ms ?: INT64_MAX);
    query_int(&query, wanted->from.after_id);
    if (uid)
        query_int(&query, *uid);
    return add_ids(&query, ids, err);
}

static int add_block_of_users(struct store *store, const struct job_query *wanted, int64_t block,
                              struct ints *ids, struct error *err)
{
    const struct ints *uids = &wanted->filter.uids;

    if (!uids->count || uids->count > USERS_LOOKED_UP)
        return add_block(store, wanted, block, NULL, ids, err);
    vec_each (uid, uids)
        if (add_block(store, wanted, block, uid, ids, err) < 0)
            return -1;
    return 0;
}

/* Goes on until it has found enough to fill a page, were they all to match. */
static int find_by_time(struct store *store, const struct job_query *wanted,
                        struct candidates *found, struct error *err)
{
    found->last_id = wanted->from.after_id;
    for (int examined = 0; examined < PAGE_BLOCKS_EXAMINED && found->ids.count < JOB_BLOCK_IDS / 4;
         examined++) {
        int64_t block = 0;
        int result = history_next_block(store, found->last_id, &block, err);

        if (result <= 0) {
            found->last_id = 0;
            return result;
        }
        if (add_block_of_users(store, wanted, block, &found->ids, err) < 0)
            return -1;
        found->last_id = history_last_of_block(block);
    }
    return 0;
}

/* Each id may be an array's. */
static int find_by_id(struct store *store, const struct job_query *wanted, struct candidates *found,
                      struct error *err)
{
    AUTO(query)
    tasks = query_new(store, "SELECT id FROM job WHERE array_id = ? AND array_id > 0"
                             " AND id > ? AND id <= ? ORDER BY id LIMIT ?");

    vec_each (id, &wanted->filter.ids) {
        size_t before = found->ids.count;

        query_again(&tasks, *id);
        query_int(&tasks, wanted->from.after_id);
        query_int(&tasks, found->last_id ?: INT64_MAX);
        query_int(&tasks, JOB_BLOCK_IDS);
        if (add_ids(&tasks, &found->ids, err) < 0)
            return -1;
        if (found->ids.count - before == JOB_BLOCK_IDS)
            found->last_id = found->ids.items[found->ids.count - 1];
        if (*id > wanted->from.after_id)
            *vec_push(&found->ids) = *id;
    }
    return 0;
}

static int read_steps(struct query *query, int64_t id, int64_t given, struct step_list *steps,
                      struct error *err)
{
    query_again(query, id);
    query_int(query, PAGE_STEPS_OF_A_JOB);
    query_int(query, given);
    return row_read_all(query, &step_schema, steps, err);
}

static int add_attempts(struct store *store, const struct job_filter *filter, int64_t id,
                        struct page_writer *page, struct error *err)
{
    AUTO(query) query = row_select(store, &job_schema, "attempt WHERE id = ? ORDER BY attempt");

    query_int(&query, id);
    while (query_next(&query)) {
        AUTO(job) attempt = {0};

        row_read(&query, &job_schema, &attempt);
        if (job_filter_matches(filter, &attempt))
            page_add(page, &attempt, &(struct step_list){0}, 0);
    }
    return query_check(&query, err);
}

/* What one page is read with. */
struct reading {
    struct store *store;
    const struct job_query *wanted;
    struct query jobs;
    struct query steps;
};

static void reading_done(struct reading *reading)
{
    query_done(&reading->jobs);
    query_done(&reading->steps);
}

static int add_job(struct reading *reading, int64_t id, struct page_writer *page, struct error *err)
{
    const struct job_query *wanted = reading->wanted;
    int64_t given = page_steps_given(&wanted->from, id);
    AUTO(job) job = {0};
    AUTO(step_list) steps = {0};

    query_again(&reading->jobs, id);
    if (query_next(&reading->jobs))
        row_read(&reading->jobs, &job_schema, &job);
    if (query_check(&reading->jobs, err) < 0 ||
        (wanted->with_attempts && job.attempt && !given &&
         add_attempts(reading->store, &wanted->filter, id, page, err) < 0))
        return -1;
    if (!job.id || !job_filter_matches(&wanted->filter, &job))
        return 0;
    if (wanted->with_steps && read_steps(&reading->steps, id, given, &steps, err) < 0)
        return -1;
    page_add(page, &job, &steps, given);
    return 0;
}

static int read_page(struct store *store, const struct job_query *wanted, struct page_writer *page,
                     struct error *err)
{
    AUTO(candidates) found = {0};
    AUTO(reading)
    reading = {store, wanted, row_select(store, &job_schema, "job WHERE id = ?"),
               row_select(store, &step_schema,
                          "step WHERE key_job_id = ? AND key_id >= -1" /* no Prolog or Epilog */
                          " AND start_ms > 0 ORDER BY key_attempt, key_id LIMIT ? OFFSET ?")};

    if ((wanted->filter.ids.count ? find_by_id : find_by_time)(store, wanted, &found, err) < 0)
        return -1;
    ints_sort_unique(&found.ids);
    if (found.ids.count > PAGE_JOBS_EXAMINED)
        found.last_id = MIN(found.last_id ?: INT64_MAX, found.ids.items[PAGE_JOBS_EXAMINED - 1]);
    vec_each (id, &found.ids) {
        if (page->page.has_more || (found.last_id && *id > found.last_id))
            break;
        if (add_job(&reading, *id, page, err) < 0)
            return -1;
    }
    if (found.last_id && !page->page.has_more)
        page_end(page, found.last_id);
    return 0;
}

int store_history(struct store *store, const struct job_query *query, struct packed_page *page,
                  struct error *err)
{
    AUTO(page_writer) found = page_writer_open(&query->members, query->with_steps);

    /* One transaction, so that a job and its steps are of the same moment. */
    if (sql_run(store, "BEGIN", err) < 0 ||
        sql_end_transaction(store, read_page(store, query, &found, err), err) < 0)
        return -1;
    *page = page_take(&found);
    return 0;
}
