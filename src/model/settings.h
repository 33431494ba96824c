/* How a cluster behaves: the keys of slurm.conf and cgroup.conf that Berth honours. */
#pragma once

#include "model/policy.h"

/* What a job is given at least, from SelectType and SelectTypeParameters. */
enum select_unit {
    SELECT_CPU,
    SELECT_CORE,
    SELECT_SOCKET,
    SELECT_NODE,
};

enum memory_policy {
    MEMORY_AS_ASKED,  /* a job reserves what it asks for, which by default is none */
    MEMORY_SCHEDULED, /* CR_*_Memory: by default it takes all of the node's */
    MEMORY_UNCOUNTED, /* other CR_* values: --mem is a limit, and reserves nothing */
};

/* The cluster's, or a partition's, where 0 leaves it to the cluster's. */
struct job_defaults {
    int64_t cpus_per_gpu;    /* DefCpuPerGPU */
    int64_t mem_per_cpu_mib; /* DefMemPerCPU, and so on */
    int64_t mem_per_gpu_mib;
    int64_t mem_per_node_mib;
    int64_t max_mem_per_cpu_mib;
    int64_t max_mem_per_node_mib;
};
RECORD(job_defaults);

/* Absolute paths of the admin's programs. */
struct hooks {
    struct strv prolog; /* each may be a glob */
    struct strv epilog;
    int64_t timeout_ms; /* PrologEpilogTimeout; 0: none */
    char *task_prolog;
    char *task_epilog;
    char *health_check;
    int64_t health_interval_ms;      /* 0: never */
    struct strv health_check_states; /* "ALLOC", "IDLE", "MIXED", "NONDRAINED_IDLE"; empty: any */
};
RECORD(hooks);

/* cgroup.conf. Everything is confined unless a key says `no`. */
struct cgroup_settings {
    bool no_fence;
    bool no_cpus;
    bool no_memory;
    bool free_swap;       /* ConstrainSwapSpace=no */
    int64_t ram_percent;  /* AllowedRAMSpace: of what the job asked for */
    int64_t swap_percent; /* AllowedSwapSpace */
    char *fenced_logins;  /* FenceLogins: a cgroup, by its directory or from the top; or NULL */
};
RECORD(cgroup_settings);

/* How srun connects MPI ranks to each other. */
enum mpi_kind {
    MPI_NONE,
    MPI_PMI2,
    MPI_PMIX,
};
extern const char *const mpi_kind_names[];

/* Takes Slurm's other spellings too, such as pmix_v4. */
bool mpi_kind_parse(const char *name, enum mpi_kind *kind);

struct port_range {
    int64_t first; /* 0: any port */
    int64_t last;
};
RECORD(port_range);

/* What holds for an srun whose options do not say. */
struct srun_settings {
    enum mpi_kind mpi;
    bool kill_on_bad_exit;
    int64_t wait_ms; /* WaitTime */
    char *prolog;
    char *epilog;
    struct port_range ports;
};
RECORD(srun_settings);

enum {
    RETURN_UNSAID = -1, /* as 1, but a reboot does not set a node down */
};

struct settings {
    char *cluster;
    char *admin_user; /* SlurmUser, or NULL */
    struct strv gres_types;
    int64_t kill_wait_ms;   /* from TERM to KILL */
    int64_t unkillable_ms;  /* from KILL until a process that is still there is reported */
    int64_t min_job_age_ms; /* how long squeue can still show a job that has ended; 0: for ever */
    int64_t purge_age_ms;   /* and sacct */
    int64_t max_jobs;       /* MaxJobCount; 0: no limit */
    int64_t first_job_id;
    int64_t max_array_size; /* an array's indexes are below it */
    bool kill_unmet_jobs;   /* DependencyParameters=kill_invalid_depend */
    bool no_requeue;        /* JobRequeue=0: only jobs with --requeue are */
    int64_t max_requeues;   /* MaxBatchRequeue */
    bool no_root_jobs;      /* DisableRootJobs */
    enum select_unit select_unit;
    enum memory_policy memory_policy;
    bool one_task_per_core;
    /* Refuse a job that is over them, instead of keeping it waiting. */
    bool enforce_partition_limits;
    struct job_defaults defaults;
    struct policy policy;
    struct hooks hooks;
    struct cgroup_settings cgroup;
    struct srun_settings srun;
    struct bitmap unpropagated_limits; /* by RLIMIT_ number */
    int64_t login_timeout_ms;          /* GetEnvTimeout */
    bool binds_tasks;                  /* TaskPlugin has task/affinity */
    char *cpu_bind;                    /* TaskPluginParam, as --cpu-bind would have it */
    bool interactive_step;             /* LaunchParameters=use_interactive_step */
    char *interactive_options;
    int64_t return_to_service; /* 0, 1, 2 or RETURN_UNSAID */
    int64_t node_timeout_ms;   /* SlurmdTimeout; 0: never */
    bool config_overrides;
    char *mail_program; /* NULL: the system's */
    char *mail_domain;
    char *tmp_fs;
    bool debug_gres;
    char *gpu_freq;           /* GpuFreqDef */
    int64_t gpu_idle_ms;      /* GpuIdleTimeout; 0: never */
    char *controller_host;    /* the first SlurmctldHost, or NULL */
    char *controller_address; /* and its address, if one is given */
    int64_t controller_port;
    char *controller_pid_file; /* these two: only for slurmctld and slurmd, and may be NULL */
    char *agent_pid_file;
};
RECORD(settings);

/* Those of a cluster with no configuration. */
struct settings settings_default(void);
