/* What Slurm's files say, once they have been read. `where` is always "FILE:LINE". */
#pragma once

#include "model/settings.h"

/* One item of a node's Gres=. */
struct gres_spec {
    char *name;
    char *type; /* or NULL */
    int64_t count;
    bool no_consume;
};
RECORD(gres_spec);

/* As it is written: "gpu:a100:4". */
char *gres_spec_format(const struct gres_spec *spec);

struct gres_specs {
    VEC_OF(struct gres_spec);
};

void gres_specs_done(struct gres_specs *specs);

/* One node of a NodeName= line, with the DEFAULT lines applied. 0 or NULL: as it is found. */
struct node_config {
    char *name;
    char *host;
    char *address;
    int64_t cpus;
    int64_t sockets; /* over all boards; these three are all set, or none is */
    int64_t cores_per_socket;
    int64_t threads_per_core;
    int64_t mem_mib;
    int64_t mem_spec_mib; /* kept from jobs */
    int64_t tmp_mib;
    int64_t weight;
    struct strv features;
    struct gres_specs gres;
    bool drained; /* State=DRAIN, FAIL or FAILING */
    bool down;    /* State=DOWN, or in a DownNodes= line */
    char *reason;
    char *where;
};
RECORD(node_config);

enum partition_state {
    PARTITION_UP,
    PARTITION_DOWN,     /* takes jobs, and starts none */
    PARTITION_DRAIN,    /* takes none, and starts those that it has */
    PARTITION_INACTIVE, /* does neither */
};

/* "UP" and so on; NULL-terminated. */
extern const char *const partition_state_names[];

enum oversubscribe {
    OVERSUBSCRIBE_NO,
    OVERSUBSCRIBE_EXCLUSIVE, /* each job gets whole nodes */
    OVERSUBSCRIBE_YES,       /* jobs that ask to may share CPUs */
    OVERSUBSCRIBE_FORCE,     /* all jobs do */
};

/* "NO" and so on; NULL-terminated. */
extern const char *const oversubscribe_names[];

/* A limit of 0 is no limit. */
struct partition {
    char *name;
    bool is_default;
    bool all_nodes;            /* Nodes=ALL, which takes in those that no file names too */
    struct strv nodes;         /* each by name, whether or not `all_nodes` */
    struct strv node_features; /* its NodeSets': a node that joins with one of them is in it too */
    enum partition_state state;
    bool hidden;
    bool root_only;
    bool no_root_jobs;
    struct ints allow_gids; /* these two are allow_groups, once the controller has looked them up */
    struct ints allow_uids;
    struct strv allow_groups; /* empty: all */
    int64_t max_time_min;
    int64_t default_time_min; /* 0: max_time_min */
    int64_t min_nodes;
    int64_t max_nodes;
    int64_t max_cpus_per_node;
    int64_t priority_tier; /* a higher one is served first */
    enum oversubscribe oversubscribe;
    int64_t max_sharers; /* of a CPU, with YES or FORCE */
    struct job_defaults defaults;
    struct gres_specs default_gres;
    struct gres_specs max_gres; /* for a job on each node; here a count of 0 is a limit */
    struct partition_policy policy;
    char *where;
};
RECORD(partition);

enum autodetect {
    AUTODETECT_UNSET,
    AUTODETECT_OFF,
    AUTODETECT_NVML,
    AUTODETECT_NVIDIA,
    AUTODETECT_RSMI,
    AUTODETECT_ONEAPI,
    AUTODETECT_FULL,
};

/* "unset", "off", "nvml" and so on; NULL-terminated. */
extern const char *const autodetect_names[];

/* A line of gres.conf. */
struct gres_line {
    struct strv nodes;          /* empty: every node */
    enum autodetect autodetect; /* for those nodes */
    char *name;                 /* NULL if the line sets only AutoDetect */
    char *type;
    int64_t count;       /* 0 if not given */
    struct strv files;   /* expanded */
    bool multiple_files; /* they are all one device's */
    char *cores;         /* as written, such as "0-15,32-47" */
    bool cores_are_cpus; /* it was written as CPUs= */
    char *links;
    struct strv flags; /* in lower case */
    char *where;
};
RECORD(gres_line);

struct gres_lines {
    VEC_OF(struct gres_line);
};

struct config {
    char *path; /* of slurm.conf; NULL for a cluster with no configuration */
    struct settings settings;
    VEC(struct node_config) nodes;    /* in the files' order */
    VEC(struct partition) partitions; /* likewise, and never empty */
    struct gres_lines gres_lines;
    struct strv listing; /* "Key=value" for `scontrol show config`: defaults too, and no secret */
    char *text;          /* slurm.conf as one file, with no secret, for every user to read */
    struct ints admin_uids; /* the controller adds its own, and SlurmUser's */
    struct strv warnings;   /* each with its file and line */
};
RECORD(config);

/* All that one node needs to know. */
struct node_setup {
    int64_t generation; /* tells one load of the configuration from the next */
    struct settings settings;
    struct node_config node;      /* only `name` is set, if no file names the node */
    struct gres_lines gres_lines; /* its own, without their `nodes` */
    /*
     * Never UNSET. If the files do not say, it is OFF where gres.conf gives the node's GPUs, and
     * FULL otherwise.
     */
    enum autodetect autodetect;
    bool autodetect_unsaid; /* so even with OFF, detection may speak of those GPUs' health */
};
RECORD(node_setup);

/* The detection whose findings the merge is to be given. */
enum autodetect node_setup_detection(const struct node_setup *setup);

/* That of a cluster with no files. */
struct config config_default(void);

/* The node that this host is: the one of this name, or else with this NodeHostname. Or NULL. */
const struct node_config *config_find_node(const struct config *config, const char *name);
struct node_setup config_node_setup(const struct config *config, const char *name);
/* The same, for one whose line has been found. */
struct node_setup config_line_setup(const struct config *config, const struct node_config *node);

/* Whether a file names the node. */
bool node_setup_is_configured(const struct node_setup *setup);
