/* All that is known of a site, arranged for the checks, and what they have found so far. */
#pragma once

#include "conf/conf.h"
#include "doctor/diagnosis.h"
#include "doctor/install.h"
#include "doctor/release.h"
#include "proto/referral.h"

enum site_file {
    SLURM_CONF,
    GRES_CONF,
    CGROUP_CONF,
    SITE_FILE_COUNT,
};

/* A line of gres.conf that gives GPUs, or shares of them. */
struct gpu_line {
    const struct gres_line *gres;
    const struct statement *statement;
    size_t readers;        /* how many nodes it is for */
    const char *wanted;    /* the one type that all of them have in Gres=, or NULL */
    bool has_cores_judged; /* so that a line for many nodes is reported once */
};

/* Nodes that the files cannot tell apart: of one NodeName= line, with the same lines of gres.conf.
 */
struct group {
    const struct statement *statement;
    const struct node_config *node; /* the first */
    struct strv names;
    VEC(struct gpu_line *) lines;
    VEC(struct gpu_line) shares; /* its lines for shard and mps */
    enum autodetect autodetect;  /* UNSET if no line says */
    const struct pair *autodetect_at;
    const struct pair *autodetect_clash; /* on an earlier line that names them too, or NULL */
    bool is_named;       /* by a line of gres.conf, which shows that the file is meant for them */
    bool is_here;        /* one of them is this machine */
    bool has_duplicates; /* so that counting its GPUs would only repeat that finding */
    char *key;
};

struct site {
    const struct referral *referral;
    struct config config;
    struct conf_files files;
    struct findings findings; /* the parser's */
    char *paths[SITE_FILE_COUNT];
    bool is_missing[SITE_FILE_COUNT];
    bool is_complete;   /* no Include names a file that is missing */
    bool is_configless; /* the controller sends these files to every node */
    VEC(const struct statement *)
    settings; /* those of slurm.conf that are not for nodes or the like */
    struct pages pages;

    struct name_index nodes;  /* to places in config.nodes */
    struct ints group_of;     /* for each of those, its place in `groups` */
    VEC(struct group) groups; /* those of one statement are neighbours */
    VEC(struct gpu_line) gpu_lines;
    int64_t gpus; /* the sum of all Gres= */

    int release;
    struct install install;         /* not looked for if the files may be of another machine */
    char *host;                     /* NULL when offline */
    const struct node_config *here; /* NULL then too, and if no line names this machine */
    struct gpu_survey found;        /* its GPUs, of the vendor that the files speak of */

    struct diagnoses diagnoses;
    struct strv remarks; /* sentences on what is not wrong, for the summary */
};

/* Fails only if slurm.conf itself cannot be read, or the referral is wrong. */
int site_load(struct site *site, const struct referral *referral, struct error *err);
void site_done(struct site *site);

const struct statements *site_statements(const struct site *site, enum site_file file);
/* The last pair of a key that holds for the whole of slurm.conf or cgroup.conf, or NULL. */
const struct pair *site_find(const struct site *site, enum site_file file, const char *key);
/* Its value, or "". */
const char *site_value(const struct site *site, enum site_file file, const char *key);
/* Whether a list of plugins has this one, such as "task/cgroup". Slurm lets "task/" be left out. */
bool site_uses_plugin(const struct site *site, const char *key, const char *plugin);
/* Whether it is known that the group's nodes read this gres.conf, and not one of their own. */
bool site_shares_gres_conf(const struct site *site, const struct group *group);

/* groups.c */
int groups_form(struct site *site, struct error *err);
struct group *group_of(const struct site *site, const struct node_config *node);
/* The first that has any of the resource, or NULL. */
const struct group *group_with(const struct site *site, const char *name);
/* The pair of this key on the nodes' line; or else, as the value may be a default, their names. */
const struct pair *group_pair(const struct group *group, const char *key);
/* Whether it is a method of detection, and not `off` or nothing. */
bool group_detects(const struct group *group);
/* The one that its method of detection or its files imply, or GPU_UNKNOWN_VENDOR. */
enum gpu_vendor group_vendor(const struct group *group);
/* "n[1-4]", shortened if it would be long. For messages only. */
char *names_in_brief(const struct strv *names);
int64_t gres_total(const struct gres_specs *specs, const char *name);
/* NULL counts those of every type. */
int64_t gpus_of_type(const struct gres_specs *gpus, const char *type);
