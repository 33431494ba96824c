#include "model/pattern.h"

#include <inttypes.h>
#include <string.h>

#include "base/buf.h"
#include "base/str.h"

enum {
    WIDTH_MAX = 10
};

/* What Slurm puts for %a in a job that is not one task of an array. */
#define NO_ARRAY_TASK INT64_C(4294967294)

static void add_number(struct buf *path, int width, int64_t number)
{
    buf_printf(path, "%0*" PRId64, width, number);
}

/* Returns false if `letter` has no meaning. */
static bool add_value(struct buf *path, char letter, int width, const struct pattern_values *values)
{
    const struct job *job = values->job;
    bool batch = values->step_id == STEP_BATCH;
    int64_t array_task =
        job->array.id && !job->array.waiting.count ? job->array.task : NO_ARRAY_TASK;

    switch (letter) {
    case '%':
        buf_add_char(path, '%');
        return true;
    case 'A':
        add_number(path, width, job->array.id ?: job->id);
        return true;
    case 'j':
    case 'J':
        add_number(path, width, job->id);
        if (letter == 'J' && !batch)
            buf_printf(path, ".%" PRId64, values->step_id);
        return true;
    case 'a':
        add_number(path, width, array_task);
        return true;
    case 'b':
        add_number(path, width, array_task % 10);
        return true;
    case 'N':
        buf_add_str(path, values->node ?: "%N");
        return true;
    case 'n':
        add_number(path, width, values->node_index);
        return true;
    case 's':
        if (batch)
            buf_add_str(path, "batch");
        else
            add_number(path, width, values->step_id);
        return true;
    case 't':
        add_number(path, width, values->task);
        return true;
    case 'u':
        buf_add_str(path, values->user);
        return true;
    case 'x':
        buf_add_str(path, job->spec.name);
        return true;
    default:
        return false;
    }
}

char *pattern_expand(const char *pattern, const char *dir, const struct pattern_values *values)
{
    struct buf path = {0};
    /* A backslash anywhere turns replacement off, and is itself dropped. */
    bool literal = strchr(pattern, '\\');

    if (*pattern != '/')
        buf_printf(&path, "%s/", str_equal(dir, "/") ? "" : dir);
    for (const char *c = pattern; *c; c++) {
        if (*c == '%' && !literal) {
            const char *letter = c + 1 + strspn(c + 1, "0123456789");
            long width = letter > c + 1 ? strtol(c + 1, NULL, 10) : 0;

            if (add_value(&path, *letter, (int)MIN(width, WIDTH_MAX), values)) {
                c = letter;
                continue;
            }
        }
        if (*c != '\\')
            buf_add_char(&path, *c);
    }
    return buf_take(&path);
}

char *pattern_batch_path(const struct job *job, const char *user, int fd)
{
    const struct job_spec *spec = &job->spec;
    const char *output = spec->stdout_pattern ?: job->array.id ? "slurm-%A_%a.out" : "slurm-%j.out";
    const char *patterns[] = {spec->stdin_pattern ?: "none", output,
                              spec->stderr_pattern ?: output};

    if (strcasecmp(patterns[fd], "none") == 0)
        return str_copy("/dev/null");
    return pattern_expand(
        patterns[fd], spec->work_dir,
        &(struct pattern_values){job, user, STEP_BATCH, 0,
                                 job->grants.count ? job->grants.items[0].node : NULL});
}
