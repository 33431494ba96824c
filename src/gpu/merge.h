/*
 * The merge of a node's Gres=, its gres.conf lines and what its probe found.
 *
 * It never fails and remembers nothing: a difference between files and hardware costs only the
 * device concerned, whose `problem` says why, and the same inputs give the same inventory.
 */
#pragma once

#include "model/config.h"
#include "model/inventory.h"

/* The only part that does I/O: those files of the setup's gres.conf lines that exist. */
struct device_files merge_examine_files(const struct node_setup *setup);

/*
 * With AutoDetect off, what was `found` adds no GPU but simulated ones; it only checks those that
 * the files give. `decisions`, if not NULL, gets a line for each decision, for DebugFlags=Gres.
 */
struct inventory merge_inventory(const struct node_setup *setup, const struct machine *machine,
                                 const struct gpu_survey *found,
                                 const struct device_files *existing, struct strv *decisions);
