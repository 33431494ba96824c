/* History over many blocks of ids, against a look at every job. */
#include "unit.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/str.h"
#include "store/store.h"

enum {
    SPARSE_JOBS = 600,
    SPARSE_STEP = 5003, /* so that they lie in more blocks than one page looks at */
    ARRAY_ID = SPARSE_JOBS * SPARSE_STEP + 1,
    ARRAY_TASKS = 8300, /* more than one page looks at */
};

struct archive {
    char dir[32];
    struct store *store;
    struct job_list jobs;
};

static void commit(struct archive *archive, struct changes changes)
{
    assert_int_equal(store_commit(archive->store, &changes, NULL), 0);
}

static int open_archive(void **state)
{
    struct archive *archive = *state = mem_zeroed(sizeof *archive);

    *archive = (struct archive){"/tmp/berth-test-XXXXXX"};
    assert_non_null(mkdtemp(archive->dir));
    archive->store = store_open(archive->dir, NULL);
    assert_non_null(archive->store);
    for (int64_t i = 1; i <= SPARSE_JOBS; i++)
        *vec_push(&archive->jobs) = (struct job){i * SPARSE_STEP, i % 20, .submit_ms = i,
                                                 .end_ms = i % 7 ? i + i * 37 % 200 : 0};
    for (int64_t i = 0; i < ARRAY_TASKS; i++)
        *vec_push(&archive->jobs) =
            (struct job){ARRAY_ID + i, 99, .array.id = ARRAY_ID, .submit_ms = 1, .end_ms = 2};
    commit(archive, (struct changes){.jobs = archive->jobs});
    return 0;
}

static int close_archive(void **state)
{
    static const char *const files[] = {"berth.db", "berth.db-wal", "berth.db-shm"};
    AUTO_FREE struct archive *archive = *state;

    store_close(archive->store);
    vec_free(&archive->jobs);
    each_row (file, files) {
        AUTO_FREE char *path = str_format("%s/%s", archive->dir, *file);

        unlink(path);
    }
    return rmdir(archive->dir);
}

static void add_id(void *ids, struct job *job)
{
    *vec_push((struct ints *)ids) = job->id;
}

static struct ints list_ids(struct archive *archive, struct job_filter filter)
{
    struct job_query query = {filter, .members = {(char *[]){"id"}, 1}};
    struct ints ids = {0};

    for (bool has_more = true; has_more;) {
        AUTO(packed_page) page = {0};

        assert_int_equal(store_history(archive->store, &query, &page, NULL), 0);
        assert_int_equal(page_read(&page, (struct page_reader){add_id, .context = &ids}, NULL), 0);
        has_more = page.has_more;
        query.from = page.next;
    }
    return ids;
}

/* Takes `ids`. */
static void assert_ids(struct ints ids, const struct ints *expected)
{
    AUTO(ints) found = ids;

    assert_int_not_equal(expected->count, 0);
    assert_int_equal(found.count, expected->count);
    assert_memory_equal(found.items, expected->items, found.count * sizeof *found.items);
}

#define INTS(...)                                                                    \
    {                                                                                \
        (int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t) \
    }

static void the_indexes_find_just_what_a_filter_matches(void **state)
{
    const struct job_filter filters[] = {
        {.since_ms = 500},
        {.since_ms = 1000},
        {.since_ms = 200, .until_ms = 300},
        {.uids = INTS(3)},
        {.uids = INTS(7, 3, 7), .since_ms = 400, .until_ms = 550},
        {.uids = INTS(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17), .since_ms = 3},
        {.ids = INTS(1, SPARSE_STEP, ARRAY_ID, ARRAY_ID + 5, ARRAY_ID + ARRAY_TASKS - 1)},
        {.ids = INTS(ARRAY_ID + 5)},
    };
    struct archive *archive = *state;

    each_row (filter, filters) {
        AUTO(ints) expected = {0};

        vec_each (job, &archive->jobs)
            if (job_filter_matches(filter, job))
                *vec_push(&expected) = job->id;
        assert_ids(list_ids(archive, *filter), &expected);
    }
}

static void purging_takes_what_is_old_in_slices_but_never_the_newest_id(void **state)
{
    struct archive *archive = *state;
    struct purge_search search = {300};
    AUTO(snapshot) snapshot = {0};
    AUTO(ints) expected = {0};
    int result;

    while ((result = store_find_old(archive->store, &search, NULL)) > 0) {
        assert_in_range(search.found.count, 0, 1000);
        commit(archive, (struct changes){.purged_jobs = search.found});
        ints_done(&search.found);
    }
    assert_int_equal(result, 0);
    vec_each (job, &archive->jobs)
        if (!job->end_ms || job->end_ms >= 300 || job->id == ARRAY_ID + ARRAY_TASKS - 1)
            *vec_push(&expected) = job->id;
    assert_ids(list_ids(archive, (struct job_filter){0}), &expected);
    assert_int_equal(store_load(archive->store, &snapshot, NULL), 0);
    assert_int_equal(snapshot.last_job_id, ARRAY_ID + ARRAY_TASKS - 1);
}

static void small_commits_keep_the_log_short(void **state)
{
    struct archive *archive = *state;
    AUTO_FREE char *path = str_format("%s/berth.db-wal", archive->dir);
    struct stat log;

    store_close(archive->store); /* which removes the log */
    archive->store = store_open(archive->dir, NULL);
    for (size_t i = 0; i < SPARSE_JOBS; i++)
        commit(archive, (struct changes){.jobs = {&archive->jobs.items[i], 1}});
    assert_int_equal(stat(path, &log), 0);
    assert_in_range(log.st_size, 1, 3 << 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_indexes_find_just_what_a_filter_matches, open_archive,
                                        close_archive),
        cmocka_unit_test_setup_teardown(purging_takes_what_is_old_in_slices_but_never_the_newest_id,
                                        open_archive, close_archive),
        cmocka_unit_test_setup_teardown(small_commits_keep_the_log_short, open_archive,
                                        close_archive),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
