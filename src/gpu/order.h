/* Changing a list of GPUs so that it stays in PCI order, and `links` keep their meaning. */
#pragma once

#include "model/hardware.h"

/* Inserts copies of `more`, which is in PCI order and links only to its own. */
void order_merge(struct gpu_list *gpus, const struct gpu_list *more);
void order_remove(struct gpu_list *gpus, size_t index);
