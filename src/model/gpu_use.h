/*
 * What is going on on a node's GPUs. The probe samples them, the agent shows each supervisor the
 * samples of its own, and adds up what they answer for each job.
 */
#pragma once

#include "model/step.h"

/* Utilisation is in percent of one GPU. */
struct gpu_process {
    int64_t pid;
    int64_t mem_mib;
    int64_t util;
    int64_t milliwatts;
    bool only_draws; /* it does graphics, as a display server does, and does not compute */
};
RECORD(gpu_process);

enum {
    METER_UNKNOWN = -1
};

/* Of a whole GPU, whoever uses it. Each may be METER_UNKNOWN. */
struct gpu_meters {
    int64_t util;
    int64_t used_mib; /* by processes */
    int64_t celsius;
    int64_t milliwatts;
};
RECORD(gpu_meters);

struct gpu_sample {
    char *uuid;
    bool busy;
    bool tells_memory;        /* that of every process is known */
    int64_t spare_milliwatts; /* what it draws, if it has no process to charge that to */
    VEC(struct gpu_process) processes;
    struct gpu_meters meters;
};
RECORD(gpu_sample);

struct gpu_samples {
    struct step_key key; /* on the way to a supervisor */
    VEC(struct gpu_sample) gpus;
};
RECORD(gpu_samples);

/* From the supervisor of a step with GPUs. Each asks for the next samples. */
struct gpu_tenant {
    struct step_key key;
    struct strv uuids;
    int64_t job_limit_mib; /* of its job's share; 0 if there is none, or that is not known */
    bool is_shared;
    struct bitmap means; /* by enum share_means */
    int64_t mem_mib;     /* these three: in the last samples */
    int64_t util;
    bool busy;
};
RECORD(gpu_tenant);

/* To each supervisor of a job whose steps together use more than its share. */
struct gpu_excess {
    struct step_key key;
    int64_t used_mib;
};
RECORD(gpu_excess);

/* These give lengths of time, since the controller's clock need not agree with the node's. */
struct gpu_idleness {
    char *uuid;
    int64_t idle_ms;
};
RECORD(gpu_idleness);

struct share_news {
    int64_t job_id;
    int64_t attempt;
    struct bitmap means;
    int64_t idle_ms;
    int64_t excess_mib; /* what it used, if that was too much */
};
RECORD(share_news);

/* All that the controller needs to know, so that any may be lost. */
struct gpu_news {
    VEC(struct gpu_idleness) gpus; /* those that are being sampled */
    VEC(struct share_news) shares; /* those that have a step */
};
RECORD(gpu_news);

struct gpu_reading {
    char *uuid;
    struct gpu_meters meters;
    int64_t idle_ms;
};
RECORD(gpu_reading);

/* What a job's steps do with its share. */
struct share_reading {
    int64_t job_id;
    int64_t util;
    int64_t used_mib;
    int64_t idle_ms;
};
RECORD(share_reading);

/* The last samples, for the board. They are sent only when asked for. */
struct gpu_readings {
    VEC(struct gpu_reading) gpus;
    VEC(struct share_reading) shares;
};
RECORD(gpu_readings);

/* For the probe to carry out. It does one of the three. */
struct gpu_adjustment {
    char *uuid;
    char *cgroup; /* a v2 directory, to be held to `limit_mib` */
    int64_t limit_mib;
    char *clocks; /* as --gpu-freq has them */
    bool reset_clocks;
};
RECORD(gpu_adjustment);
