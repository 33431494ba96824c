/*
 * A client's connection to its controller, which on a joined host goes through the agent. It is
 * made on first use, and again if it breaks.
 */
#pragma once

#include "proto/message.h"

enum {
    CLIENT_TIMEOUT_MS = 10 * 1000,
    REPLY_TIMEOUT_MS = 3 * CLIENT_TIMEOUT_MS, /* a reply waits for the disk */
};

struct client {
    char *socket;
    int fd;            /* -1 while not connected */
    bool is_anonymous; /* set it to be shown only what is public, whoever runs the program */
    int patience_ms;   /* with a reply; set it to give up sooner than usual */
};

/* `run_dir` chooses a cluster; NULL finds one as layout_find_run_dir() does. */
struct client client_open(const char *run_dir);
void client_done(struct client *client);

/*
 * Sends a request and fills `reply`, a zeroed record of `reply_type` or NULL.
 *
 * A refusal has the controller's code and text. Otherwise the text starts with Slurm's words and
 * the code is ECONNREFUSED if nothing was sent, or ECONNRESET or ETIMEDOUT if it may have been.
 */
int client_call(struct client *client, enum message_type type, const void *request,
                enum message_type reply_type, void *reply, struct error *err);

/* The two halves of client_call(), for those who poll `fd` in between. */
int client_send(struct client *client, enum message_type type, const void *request,
                struct error *err);
int client_receive(struct client *client, enum message_type type, void *reply, int timeout_ms,
                   struct error *err);

/* Whether an error of the above says that the controller was out of reach, and not a refusal. */
bool client_lost_touch(const struct error *err);

/*
 * Submits a job exactly once, even across a restart of the controller. Sets its token. Unless it is
 * a batch job, closing the client before it has started cancels it.
 */
int client_submit(struct client *client, struct submission *submission, struct job *job,
                  struct error *err);
/* The same for a step. */
int client_add_step(struct client *client, const struct step_request *request, struct step *step,
                    struct error *err);

/* Waits for a job's end, however long the controller is away. */
int client_wait(struct client *client, int64_t job_id, struct job *job, struct error *err);

/* Gives `reader` every page of a LIST_JOBS or LIST_HISTORY query. It must not use the client. */
int client_read(struct client *client, enum message_type type, const struct job_query *query,
                struct page_reader reader, struct error *err);
/* The same, gathered into a zeroed `all`. */
int client_list(struct client *client, enum message_type type, const struct job_query *query,
                struct job_page *all, struct error *err);
