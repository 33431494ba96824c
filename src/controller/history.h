/* sacct's queries, run one at a time on a worker thread so that they hold up nothing else. */
#pragma once

#include "controller/controller.h"

struct history *history_new(struct controller *controller, struct error *err);
/* Before loop_done(). */
void history_shut(struct history *history);
void history_free(struct history *history);

/* Takes the query, and answers the client once all that came before it can be seen. */
void history_ask(struct history *history, int64_t client_id, struct job_query *query);
/* The same for a batch job's script. The caller has checked who is asking. */
void history_ask_script(struct history *history, int64_t client_id, int64_t job_id);
