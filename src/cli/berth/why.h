/* The two halves of `berth why`. For a node, the view has it. */
#pragma once

#include "cli/output/row.h"

int why_job(struct client *client, struct view *view, const struct job_ref *ref, struct error *err);
int why_node(struct client *client, struct view *view, const struct node_status *status,
             struct error *err);

/* One line, whatever is in the text. */
void why_print(const char *format, ...) PRINTF_LIKE(1, 2);
/* Says so if the node has GPUs and no fence. */
void why_print_fence(const struct node *node);
