/* Slurm's "trackable resources": strings such as "cpu=2,mem=1G,node=1,gres/gpu=1". */
#pragma once

#include "cli/output/amounts.h"
#include "cli/output/sizes.h"

/* A number that is zero is not shown, but an amount is. */
struct tres {
    int64_t cpus;
    int64_t mem_mib;
    int64_t nodes;
    int64_t billing;
    struct amounts gres;
    bool with_no_mem; /* show mem=0 all the same */
};

struct tres tres_of_demand(const struct demand *demand);
struct tres tres_of_grants(const struct grants *grants);
/* Counts all that jobs can have on a node, but not the node itself. */
void tres_add_node(struct tres *tres, const struct node *node);
void tres_done(struct tres *tres);

/* All that the cluster's nodes have, by the names of tallies. */
struct tallies tres_of_cluster(const struct cluster_status *cluster);
/* "cpu", "mem", "node", "billing", and then those nodes' generic resources and their types. */
struct strv tres_names(const struct cluster_status *cluster);

/* In the order of squeue and scontrol. */
char *tres_format(const struct tres *tres, struct size_style style);
/* In alphabetical order, as sacct has it. */
char *tres_format_sorted(const struct tres *tres, struct size_style style);

/* What --gres and --gpus-per-node asked for, as "gres/gpu:2"; NULL if not given. */
char *tres_per_node(const struct demand *demand);
/* The same for the value of --gpus or one like it. */
char *tres_of_gpu_option(const char *value);
