/* Deleting old history. A reader finds what is to go, so that the writer has only to delete it. */
#include "store/purge.h"

#include "store/history.h"

enum {
    SLICE_ROWS = 1000, /* of jobs and steps; one job's are never divided */
    SLICE_BLOCKS = 256,
};

/* The newest job stays, since the next id follows from it. */
#define OLD_JOBS                                                                  \
    "SELECT id, 1 + (SELECT count(*) FROM step WHERE key_job_id = id)"            \
    " FROM job INDEXED BY job_by_end WHERE " JOB_BLOCK " = ? AND " JOB_END " < ?" \
    " AND +id < (SELECT max(id) FROM job) AND +id NOT IN (SELECT job_id FROM live_job)"

static int find_in_block(struct store *store, int64_t block, struct purge_search *search,
                         struct error *err)
{
    AUTO(query) query = query_new(store, OLD_JOBS);

    query_int(&query, block);
    query_int(&query, search->before_ms);
    for (int64_t rows = 0; rows < SLICE_ROWS && query_next(&query);) {
        *vec_push(&search->found) = sqlite3_column_int64(query.statement, 0);
        rows += sqlite3_column_int64(query.statement, 1);
    }
    return query_check(&query, err);
}

int store_find_old(struct store *store, struct purge_search *search, struct error *err)
{
    for (int examined = 0; examined < SLICE_BLOCKS; examined++) {
        int64_t block = 0;
        int result = history_next_block(store, search->after_id, &block, err);

        if (result <= 0)
            return result;
        if (find_in_block(store, block, search, err) < 0)
            return -1;
        if (search->found.count)
            break;
        search->after_id = history_last_of_block(block);
    }
    return 1;
}

int purge_job(struct store *store, int64_t id, struct error *err)
{
    static const char *const deletions[] = {
        "DELETE FROM step WHERE key_job_id = ?",
        "DELETE FROM attempt WHERE id = ?",
        "DELETE FROM job WHERE id = ?",
    };

    for (size_t i = 0; i < COUNT_OF(deletions); i++) {
        AUTO(query) query = query_new(store, deletions[i]);

        query_int(&query, id);
        if (query_run(&query, err) < 0)
            return -1;
    }
    return 0;
}
