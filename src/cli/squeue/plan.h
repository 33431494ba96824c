/* What a request comes to: which jobs, which of their members, and how they are laid out. */
#pragma once

#include "cli/output/order.h"
#include "cli/output/selection.h"
#include "cli/output/table.h"
#include "cli/squeue/request.h"

struct plan {
    struct selection selection;
    struct table table;
    struct order order;
};

int plan_init(struct plan *plan, const struct squeue_request *request, struct error *err);
/* Whether the view needs the cluster's outline. */
bool plan_needs_outline(const struct plan *plan, const struct squeue_request *request);
/* Settles what depends on the cluster, which the view has by then: nodes and hidden partitions. */
int plan_fit(struct plan *plan, const struct squeue_request *request, const struct view *view,
             struct error *err);
/* The members of a job that are needed, or none for all. */
struct strv plan_members(const struct plan *plan, const struct squeue_request *request);
void plan_done(struct plan *plan);
