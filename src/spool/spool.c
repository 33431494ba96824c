#include "spool/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/str.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/host.h"
#include "proto/codec.h"

#define BLANK ".blank"

struct format {
    int64_t version;
    char *id;
};
RECORD(format);

// clang-format off
SCHEMA(format,
    FIELD(format, version),
    FIELD(format, id));

SCHEMA(planned_cpu,
    FIELD(planned_cpu, id),
    FIELD(planned_cpu, number),
    FIELD(planned_cpu, core),
    FIELD(planned_cpu, socket));

SCHEMA(planned_gpu,
    FIELD(planned_gpu, index),
    FIELD(planned_gpu, id),
    FIELD(planned_gpu, type),
    FIELD(planned_gpu, cpus),
    FIELD(planned_gpu, names),
    FIELD(planned_gpu, uuid),
    FIELD(planned_gpu, pci),
    FIELD(planned_gpu, is_nvidia),
    FIELD(planned_gpu, limits_memory));

SCHEMA(plan,
    RECORD_FIELD(plan, launch, launch),
    RECORD_FIELD(plan, settings, settings),
    FIELD(plan, boot_id),
    FIELD(plan, conf),
    RECORD_FIELD(plan, job_cgroup, cgroup),
    RECORD_FIELD(plan, fence, fence),
    RECORD_FIELD(plan, job_memory, memory_limit),
    RECORD_FIELD(plan, step_memory, memory_limit),
    FIELD(plan, job_cpus),
    FIELD(plan, step_cpus),
    FIELD(plan, job_gpus),
    LIST_FIELD(plan, cpus, planned_cpu),
    LIST_FIELD(plan, gpus, planned_gpu),
    FIELD(plan, gpu_variables));
// clang-format on

static int write_format(const char *spool, const struct format *format, struct error *err)
{
    AUTO_FREE char *path = str_format("%s/format.json", spool);
    AUTO_FREE char *text = codec_to_text(&format_schema, format);

    return file_replace(path, text, 0600, true, err);
}

/* O_TRUNC would make ext4 send the text to the disk at once. */
static int write_record(const char *dir, const char *name, const struct schema *schema,
                        const void *record, struct error *err)
{
    AUTO_FREE char *path = str_format("%s/%s", dir, name), *blank = str_format("%s" BLANK, path);
    AUTO_FREE char *text = codec_to_text(schema, record);
    AUTO_CLOSE int fd = open(blank, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

    if (fd < 0)
        return error_sys(err, "cannot create %s", path);
    if (file_write_all(fd, text, strlen(text)) < 0 || ftruncate(fd, (off_t)strlen(text)) < 0 ||
        rename(blank, path) < 0)
        return error_sys(err, "cannot write %s", path);
    return 0;
}

static int read_record(const char *dir, const char *name, const struct schema *schema, void *record,
                       struct error *err)
{
    AUTO_FREE char *path = str_format("%s/%s", dir, name);
    AUTO_FREE char *text = file_read(path, err);

    if (!text)
        return -1;
    return codec_from_text(schema, text, record, err) < 0 ? error_wrap(err, "%s", path) : 0;
}

static int create(const char *spool, struct format *format, struct error *err)
{
    (void)spool, (void)err;
    format->id = host_random_id();
    return 0;
}

/*
 * Entry N takes the spool from version N to N + 1. New fields in the records need none. Supervisors
 * of the version before may still be running, and will write their exit records in its way.
 */
static int (*const migrations[])(const char *spool, struct format *format, struct error *err) = {
    create,
};

int spool_open(const char *spool, char **id, struct error *err)
{
    AUTO(format) format = {0};
    AUTO(error) problem = {0};

    if (read_record(spool, "format.json", &format_schema, &format, &problem) < 0 &&
        problem.code != ENOENT)
        return error_set(err, problem.code,
                         "%s\nRemove that file; steps that have left no record then count as lost.",
                         problem.text);
    if (format.version < 0 || format.version > (int64_t)COUNT_OF(migrations))
        return error_set(err, ENOTSUP,
                         "%s has spool version %" PRId64 ", and this Berth knows only up to %zu\n"
                         "Run the newer Berth that wrote it. Nothing was changed.",
                         spool, format.version, COUNT_OF(migrations));
    while (format.version < (int64_t)COUNT_OF(migrations))
        if (migrations[format.version++](spool, &format, err) < 0 ||
            write_format(spool, &format, err) < 0)
            return -1;
    *id = TAKE(format.id) ?: host_random_id();
    return 0;
}

char *spool_step_dir(const char *spool, const struct step_key *key)
{
    AUTO_FREE char *id = step_id_format(key->id);

    return str_format("%s/%" PRId64 ".%" PRId64 ".%s", spool, key->job_id, key->attempt, id);
}

bool spool_parse_name(const char *name, struct step_key *key)
{
    AUTO(strv) parts = {0};

    strv_split(&parts, name, ".");
    return parts.count == 3 && str_to_int(parts.items[0], 1, INT64_MAX, &key->job_id) &&
           str_to_int(parts.items[1], 0, INT64_MAX, &key->attempt) &&
           step_id_parse(parts.items[2], &key->id);
}

char *spool_control_socket(const char *dir)
{
    return str_format("%s/control.sock", dir);
}

char *spool_script(const char *dir)
{
    return str_format("%s/slurm_script", dir);
}

char *spool_leases(const char *dir)
{
    return str_format("%s/../leases", dir);
}

static int blank_record(const char *path)
{
    AUTO_FREE char *blank = str_format("%s" BLANK, path);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);

    return fd < 0 ? -1 : rename(path, blank);
}

int spool_blank_step(const char *dir, struct error *err)
{
    AUTO(strv) names = {0};

    if (file_list_dir(dir, &names, err) < 0)
        return -1;
    vec_each (name, &names) {
        AUTO_FREE char *path = str_format("%s/%s", dir, *name);
        bool is_record = str_equal(*name, "plan.json") || str_equal(*name, "end.json");

        if ((is_record ? blank_record(path) : unlink(path)) < 0)
            return error_sys(err, "cannot remove %s", path);
    }
    return 0;
}

int spool_write_plan(const char *dir, const struct plan *plan, struct error *err)
{
    return write_record(dir, "plan.json", &plan_schema, plan, err);
}

int spool_read_plan(const char *dir, struct plan *plan, struct error *err)
{
    return read_record(dir, "plan.json", &plan_schema, plan, err);
}

/* A link, since a new inode costs several times as much. */
int spool_mark_started(const char *dir, struct error *err)
{
    AUTO_FREE char *plan = str_format("%s/plan.json", dir), *path = str_format("%s/started", dir);

    if (link(plan, path) == 0)
        return 0;

    /* The plan may have gone, and not every file system has links. */
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return fd < 0 ? error_sys(err, "cannot create %s", path) : 0;
}

bool spool_has_started(const char *dir)
{
    AUTO_FREE char *path = str_format("%s/started", dir);

    return access(path, F_OK) == 0 || errno != ENOENT;
}

bool spool_is_full(int code)
{
    return code == ENOSPC || code == EDQUOT;
}

struct step_end spool_node_failure(struct error *err)
{
    /* A GPU that has gone is withdrawn by itself, and needs no drain. */
    return (struct step_end){
        STATE_NODE_FAIL, clock_wall_ms(), {.code = 1}, TAKE(err->text), err->code != ENODEV};
}

int spool_write_end(const char *dir, const struct step_end *end, struct error *err)
{
    return write_record(dir, "end.json", &step_end_schema, end, err);
}

int spool_read_end(const char *dir, struct step_end *end, struct error *err)
{
    return read_record(dir, "end.json", &step_end_schema, end, err);
}
