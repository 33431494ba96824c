#include "store/payloads.h"

#include <errno.h>
#include <inttypes.h>

#include "base/str.h"
#include "store/rows.h"

struct live_row {
    int64_t job_id;
    int64_t script; /* ids in `content`, or 0 */
    int64_t env;
    struct strv args;
    int64_t umask;
    struct ints limits;
    char *propagate;
    char *login;
};
RECORD(live_row);

// clang-format off
SCHEMA(live_row,
    FIELD(live_row, job_id),
    FIELD(live_row, script),
    FIELD(live_row, env),
    FIELD(live_row, args),
    FIELD(live_row, umask),
    FIELD(live_row, limits),
    FIELD(live_row, propagate),
    FIELD(live_row, login));
// clang-format on

static int intern(struct store *store, const char *bytes, size_t length, int64_t *id,
                  struct error *err)
{
    if (!bytes)
        return 0;

    /* It only finds candidates, whose bytes are then compared, so a collision does no harm. */
    int64_t hash = (int64_t)mem_hash(bytes, length, MEM_HASH_SEED);
    AUTO(query) find = query_new(store, "SELECT id FROM content WHERE hash = ? AND bytes = ?");
    query_int(&find, hash);
    query_blob(&find, bytes, length);
    if (query_next(&find)) {
        *id = sqlite3_column_int64(find.statement, 0);
        return 0;
    }

    AUTO(query) add = query_new(store, "INSERT INTO content (hash, bytes) VALUES (?, ?)");
    query_int(&add, hash);
    query_blob(&add, bytes, length);
    if (query_check(&find, err) < 0 || query_run(&add, err) < 0)
        return -1;
    *id = sqlite3_last_insert_rowid(store->db);
    return 0;
}

int payloads_add(struct store *store, const struct new_job *job, struct error *err)
{
    const struct payload *payload = &job->payload;
    AUTO(buf) env = row_pack_strings(&payload->env);
    struct live_row row = {
        job->id,       0, 0, payload->args, payload->umask, payload->limits, payload->propagate,
        payload->login};

    if (intern(store, payload->script, strlen(payload->script ?: ""), &row.script, err) < 0 ||
        intern(store, env.data, env.length, &row.env, err) < 0)
        return -1;
    return row_put(store, "live_job", &live_row_schema, &row, err);
}

int payloads_remove(struct store *store, int64_t job_id, struct error *err)
{
    AUTO(query)
    unshared = query_new(
        store, "DELETE FROM content"
               " WHERE id IN (SELECT script FROM live_job WHERE job_id = ?1"
               "              UNION SELECT env FROM live_job WHERE job_id = ?1)"
               " AND NOT EXISTS (SELECT 1 FROM live_job WHERE script = content.id AND job_id != ?1)"
               " AND NOT EXISTS (SELECT 1 FROM live_job WHERE env = content.id AND job_id != ?1)");
    AUTO(query) row = query_new(store, "DELETE FROM live_job WHERE job_id = ?");

    query_int(&unshared, job_id);
    query_int(&row, job_id);
    return query_run(&unshared, err) < 0 ? -1 : query_run(&row, err);
}

static int load_content(struct store *store, int64_t id, struct buf *bytes, struct error *err)
{
    AUTO(query) query = query_new(store, "SELECT bytes FROM content WHERE id = ?");

    query_int(&query, id);
    if (query_next(&query)) {
        const void *data = sqlite3_column_blob(query.statement, 0);

        buf_add(bytes, data, (size_t)sqlite3_column_bytes(query.statement, 0));
    }
    return query_check(&query, err);
}

int store_load_payload(struct store *store, int64_t job_id, struct payload *payload,
                       struct error *err)
{
    AUTO(query) query = row_select(store, &live_row_schema, "live_job WHERE job_id = ?");
    AUTO(live_row) row = {0};
    AUTO(buf) script = {0}, env = {0};

    query_int(&query, job_id);
    if (query_next(&query))
        row_read(&query, &live_row_schema, &row);
    if (query_check(&query, err) < 0 || load_content(store, row.script, &script, err) < 0 ||
        load_content(store, row.env, &env, err) < 0)
        return -1;
    if (!row.job_id)
        return error_set(err, ENOENT, "%s lacks the script of job %" PRId64, store->path, job_id);

    *payload =
        (struct payload){TAKE(script).data,   TAKE(row.args), {0}, row.umask, TAKE(row.limits),
                         TAKE(row.propagate), TAKE(row.login)};
    row_unpack_strings(env.data, env.length, &payload->env);
    return 0;
}
