/*
 * Each job's use of its GPUs over time. A series spans all that was seen of the job in a bounded
 * number of points: when it is full, neighbours are merged, and new points become as wide.
 */
#pragma once

#include "model/board.h"

enum {
    SERIES_POINTS_MAX = 240,
    SERIES_JOBS_MAX = 4096, /* then a new job takes the place of the one longest gone, if any is */
};

/* The means of so many samples. */
struct point {
    int64_t at_ms; /* of the first */
    int32_t samples;
    float util;     /* the mean over the job's GPUs; negative if they do not tell it */
    float used_mib; /* their sum; likewise */
};

struct series {
    int64_t job_id;
    int64_t mem_mib; /* that its GPUs or shares have */
    int64_t step_ms; /* the least width of a point */
    int64_t seen_ms;
    VEC(struct point) points;
};

void series_done(struct series *series);
/* Merges neighbours until there are no more than so many. */
void series_shrink(struct series *series, size_t points);

/* In order of id. */
struct series_set {
    VEC_OF(struct series);
};

void series_set_add(struct series_set *set, const struct board *board, int64_t now_ms);
struct series series_set_copy(const struct series_set *set, int64_t job_id);
void series_set_done(struct series_set *set);
