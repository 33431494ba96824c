/*
 * The commit gate. It holds each answer and launch until every change made before it is on disk.
 * Changes that come in during a commit share the next one.
 * If a commit fails, all that is held is dropped, and an outage begins (outage.h).
 */
#pragma once

#include "controller/controller.h"
#include "proto/message.h"
#include "store/store.h"

struct gate;

struct outgoing {
    void (*deliver)(void *owner, int64_t to, struct message *message);
    void *owner;
    int64_t to; /* an id, since the receiver may be gone by then */
    struct message message;
    /* If not NULL, it is called instead when the commit has failed. */
    void (*withhold)(void *owner, int64_t to, struct message *message);
};

/* Takes the store. The time of each commit is added to `commits`. */
struct gate *gate_new(struct controller *controller, struct store *store, struct timing *commits);
/* Before loop_done(): start nothing more. What is not committed was never acknowledged. */
void gate_shut(struct gate *gate);
void gate_free(struct gate *gate);

/*
 * Takes the message, and delivers it in its turn. The LAUNCH of a batch step gets its payload on
 * the way, which keeps scripts and environments out of the controller's memory.
 */
void gate_send(struct gate *gate, struct outgoing outgoing);

/*
 * For an answer that tells only of what is on disk already, and so need not wait behind the commits
 * of a busy cluster.
 */
void gate_send_early(struct gate *gate, struct outgoing outgoing);
/* The ids are sorted, and each may be an array's. */
bool gate_has_saved_jobs(const struct gate *gate, const struct ints *ids);
bool gate_has_saved_nodes(const struct gate *gate);

/* What shows that the disk is full, while commits still work on their reserve; or NULL. */
const char *gate_shortage(const struct gate *gate);
