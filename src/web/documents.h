/* What the helper makes from the controller's answers. The JSON is for the page alone. */
#pragma once

#include "web/site.h"

/* `number` is the request's one parameter, or 0. ENOENT says that there is no such thing. */
typedef int document_fn(struct site *site, int64_t number, struct buf *out, struct error *err);

document_fn document_board;
document_fn document_queue;
document_fn document_job;   /* by id */
document_fn document_why;   /* likewise */
document_fn document_hours; /* of the last so many days */
document_fn document_metrics;
