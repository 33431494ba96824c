#include "web/series.h"

enum {
    FIRST_STEP_MS = 1000
};

struct holding {
    const struct holder *holder;
    int64_t mem_mib;
};

struct holdings {
    VEC_OF(struct holding);
};

void series_done(struct series *series)
{
    vec_free(&series->points);
}

static float mix(float a, int32_t of_a, float b, int32_t of_b)
{
    if (a < 0 || b < 0)
        return MAX(a, b);
    return (a * (float)of_a + b * (float)of_b) / (float)(of_a + of_b);
}

static struct point merge(struct point a, struct point b)
{
    return (struct point){a.at_ms, a.samples + b.samples, mix(a.util, a.samples, b.util, b.samples),
                          mix(a.used_mib, a.samples, b.used_mib, b.samples)};
}

/* Points are merged by time and not in pairs, so that a gap in what was seen stays a gap. */
static void widen(struct series *series)
{
    struct point *points = series->points.items;
    size_t last = 0;

    series->step_ms *= 2;
    for (size_t i = 1; i < series->points.count; i++) {
        if (points[i].at_ms - points[last].at_ms < series->step_ms)
            points[last] = merge(points[last], points[i]);
        else
            points[++last] = points[i];
    }
    series->points.count = last + 1;
}

void series_shrink(struct series *series, size_t points)
{
    while (series->points.count > points)
        widen(series);
}

static void add_point(struct series *series, struct point point)
{
    struct point *last =
        series->points.count ? &series->points.items[series->points.count - 1] : NULL;

    if (last && point.at_ms - last->at_ms < series->step_ms)
        *last = merge(*last, point);
    else
        *vec_push(&series->points) = point;
    series_shrink(series, SERIES_POINTS_MAX);
}

/* Of one job's GPUs. */
static void add_sample(struct series *series, const struct holding *holdings, size_t count,
                       int64_t now_ms)
{
    int64_t util = 0, utils = 0, used_mib = METER_UNKNOWN;

    series->mem_mib = 0;
    for (size_t i = 0; i < count; i++) {
        const struct holder *holder = holdings[i].holder;

        series->mem_mib += MIN(holdings[i].mem_mib, INT32_MAX);
        util += MAX(holder->util, 0);
        utils += holder->util >= 0;
        if (holder->used_mib >= 0)
            used_mib = MAX(used_mib, 0) + holder->used_mib;
    }
    add_point(series, (struct point){now_ms, 1, utils ? (float)util / (float)utils : METER_UNKNOWN,
                                     (float)used_mib});
    series->seen_ms = now_ms;
}

static int compare_id(const void *job_id, const void *series)
{
    return COMPARE(*(const int64_t *)job_id, ((const struct series *)series)->job_id);
}

static int compare_holdings(const void *a, const void *b)
{
    return COMPARE(((const struct holding *)a)->holder->job_id,
                   ((const struct holding *)b)->holder->job_id);
}

/* In order of job. */
static struct holdings holdings_of(const struct board *board)
{
    struct holdings holdings = {0};

    vec_each (node, &board->nodes)
        vec_each (gpu, &node->gpus)
            vec_each (holder, &gpu->holders)
                if (holder->is_measured)
                    *vec_push(&holdings) =
                        (struct holding){holder, holder->share_mib ?: gpu->mem_mib};
    vec_sort(&holdings, compare_holdings);
    return holdings;
}

/* Drops the series of the job that has been gone for longest. False if none has gone. */
static bool make_room(struct series_set *set, int64_t now_ms)
{
    struct series *oldest = set->items;

    vec_each (series, set)
        if (series->seen_ms < oldest->seen_ms)
            oldest = series;
    if (oldest->seen_ms == now_ms)
        return false;
    series_done(oldest);
    vec_remove(set, (size_t)(oldest - set->items));
    return true;
}

static size_t count_of_job(const struct holdings *holdings, size_t first)
{
    size_t end = first + 1;

    while (end < holdings->count &&
           !compare_holdings(&holdings->items[first], &holdings->items[end]))
        end++;
    return end - first;
}

void series_set_add(struct series_set *set, const struct board *board, int64_t now_ms)
{
    struct holdings holdings = holdings_of(board);
    AUTO(ints) newcomers = {0}; /* they come second, when it is known who has gone */

    for (size_t i = 0; i < holdings.count; i += count_of_job(&holdings, i)) {
        struct series *series = vec_find(set, &holdings.items[i].holder->job_id, compare_id);

        if (series)
            add_sample(series, &holdings.items[i], count_of_job(&holdings, i), now_ms);
        else
            *vec_push(&newcomers) = (int64_t)i;
    }
    vec_each (first, &newcomers) {
        int64_t id = holdings.items[*first].holder->job_id;

        if (set->count == SERIES_JOBS_MAX && !make_room(set, now_ms))
            break;

        struct series *series = vec_insert(set, vec_place(set, &id, compare_id));
        *series = (struct series){id, .step_ms = FIRST_STEP_MS};
        add_sample(series, &holdings.items[*first], count_of_job(&holdings, (size_t)*first),
                   now_ms);
    }
    vec_free(&holdings);
}

struct series series_set_copy(const struct series_set *set, int64_t job_id)
{
    const struct series *series = vec_find(set, &job_id, compare_id);

    if (!series)
        return (struct series){0};

    struct series copy = {job_id, series->mem_mib, series->step_ms, series->seen_ms};
    vec_each (point, &series->points)
        *vec_push(&copy.points) = *point;
    return copy;
}

void series_set_done(struct series_set *set)
{
    vec_each (series, set)
        series_done(series);
    vec_free(set);
}
