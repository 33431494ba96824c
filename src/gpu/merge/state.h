/*
 * A merge in progress, for its own files. The steps are declared in the order in which they run.
 *
 * What must stay true: whether a GPU is well plays no part in choosing it, so that one that fails
 * or recovers moves no other.
 */
#pragma once

#include "gpu/merge.h"

enum {
    MERGE_GPUS_MAX = 1024 /* of one line, or one item of Gres= */
};

/* A GPU that was detected, or that a line of gres.conf gives, or both. */
struct candidate {
    struct gpu gpu;               /* its `type` is the detected one */
    const struct gpu *detected;   /* or NULL */
    const struct gres_line *line; /* or NULL */
    size_t named_as;              /* 1 for the first GPU that gres.conf names; 0 if it does not */
    bool offered;
    const struct gres_spec *spec; /* the item of Gres= that it counts towards, or NULL */
};

struct merge {
    const struct node_setup *setup;
    const struct machine *machine;
    const struct gpu_survey *found;
    const struct device_files *existing;
    struct strv *decisions;
    VEC(struct candidate) candidates; /* in the inventory's order */
    struct inventory inventory;
};

/* The steps. */
void shape_settle(struct merge *merge);
void candidates_gather(struct merge *merge);
void choice_make(struct merge *merge);
void offer_gpus(struct merge *merge);
/* Those that `flags` name, or if that is NULL the vendor's. */
struct bitmap offer_variables(enum gpu_vendor vendor, const struct strv *flags);
/* With AutoDetect off, for what was detected all the same: before the offer, and after it. */
void cross_check_candidates(struct merge *merge, const struct gpu_list *found);
void cross_check_leave_out(struct merge *merge, const struct gpu_list *found);
void resources_offer(struct merge *merge);

/* merge.c. A note is kept once, however often it is made. */
void merge_note(struct merge *merge, const char *format, ...) PRINTF_LIKE(2, 3);
void merge_decide(struct merge *merge, const char *format, ...) PRINTF_LIKE(2, 3);
/* A file of gres.conf's. If it is missing, that becomes the problem, unless there is one. */
struct device_file merge_file(const struct merge *merge, const char *path, char **problem);

/* candidates.c */
/* The type that its line gives, or else the detected one, or NULL. */
const char *candidate_type(const struct candidate *candidate);
/* What to call it in a message. */
const char *candidate_name(const struct candidate *candidate);

/* choice.c */
/* Whether `type` is part of the GPU's detected type, or is its architecture. */
bool choice_type_describes(const char *type, const struct gpu *gpu);
bool choice_fits(const struct gres_spec *spec, const struct candidate *candidate);
/* How many GPUs an item of Gres= still lacks. */
int64_t choice_shortfall(const struct merge *merge, const struct gres_spec *spec);

/* affinity.c */
struct bitmap affinity_cpus(struct merge *merge, const struct candidate *candidate);

/* advice.c: each gives the cause, and on a second line the fix. */
char *advice_missing(const struct merge *merge, const struct gres_spec *spec);
char *advice_left_out(const struct merge *merge, const struct candidate *candidate);

/* shares.c */
void shares_offer(struct merge *merge, const struct gres_spec *spec);
