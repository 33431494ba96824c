#include "base/str.h"
#include "model/units.h"
#include "top/panes.h"

enum column {
    COLUMN_JOB,
    COLUMN_USER,
    COLUMN_NAME,
    COLUMN_STATE,
    COLUMN_GPUS,
    COLUMN_TIME,
    COLUMN_WHERE,
    COLUMN_COUNT,
};

static const struct {
    const char *title;
    int width_max; /* at 80 columns */
    bool to_right;
} columns[COLUMN_COUNT] = {
    {"JOB", 14, true},
    {"USER", 9},
    {"NAME", 14},
    {"ST", 2},
    {"GPUS", 12, true},
    {"TIME", 11, true},
    {"NODES OR REASON", 80},
};

struct row {
    enum tone tone;
    char *cells[COLUMN_COUNT];
};

struct rows {
    VEC_OF(struct row);
};

static void rows_done(struct rows *rows)
{
    vec_each (row, rows)
        for (enum column column = 0; column < COLUMN_COUNT; column++)
            free(row->cells[column]);
    vec_free(rows);
}

/* Its time is how long it has run, or waited. */
static struct row row_of(struct scene *scene, const struct job *job)
{
    bool waits = job->state == STATE_PENDING;
    int64_t ms = waits ? scene->heard_ms - job->submit_ms : job_run_ms(job, scene->heard_ms);

    return (struct row){
        waits ? TONE_FAINT : TONE_PLAIN,
        {job_format_id(job), str_copy(names_user(&scene->names, job->uid)),
         str_copy(job->spec.name), str_copy(state_code(job->state)), queue_gpus_of(job),
         units_format_clock(MAX(ms, 0) / 1000),
         waits ? str_format("(%s)", job_reason(job)) : grants_nodelist(&job->grants)}};
}

static struct rows rows_of(struct scene *scene)
{
    struct rows rows = {0};
    struct row *heading = vec_push(&rows);

    for (enum column column = 0; column < COLUMN_COUNT; column++)
        heading->cells[column] = str_copy(columns[column].title);
    vec_each (job, &scene->queue.running)
        *vec_push(&rows) = row_of(scene, job);
    vec_each (job, &scene->queue.waiting)
        *vec_push(&rows) = row_of(scene, job);
    return rows;
}

struct lines pane_jobs(struct scene *scene, int width)
{
    AUTO(rows) rows = rows_of(scene);
    struct lines lines = {0};

    for (size_t i = 0; i < rows.count; i++)
        vec_push(&lines);
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        int widest = 0;

        vec_each (row, &rows)
            widest = MAX(widest, line_measure(row->cells[column]));
        widest = MIN(widest, columns[column].width_max * MAX(width, 80) / 80);
        vec_each (row, &rows)
            line_add_cell(&lines.items[row - rows.items], row->tone,
                          columns[column].to_right ? -widest : widest, "%s",
                          row->cells[column] ?: "");
    }
    return lines;
}
