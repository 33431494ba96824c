/* What slurmd prints, in Slurm's forms. */
#pragma once

#include "model/config.h"
#include "model/inventory.h"

/* -G: a line for each item on standard output, and what is amiss on standard error. */
void print_gres(const struct node_setup *setup, const struct inventory *inventory);
/* -C: the line for slurm.conf that describes the machine. */
void print_node(const char *name, const struct machine *machine, const struct gpu_survey *found);
