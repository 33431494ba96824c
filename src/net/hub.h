/*
 * The controller's end of its agents' connections. Each connection is a peer with a new id.
 *
 * The hub calls each peer several times within its patience, and dismisses one that never answers.
 * ZeroMQ's own heartbeats would not do: they are fixed when a port is opened, and a hung process
 * still answers them.
 */
#pragma once

#include <uv.h>

#include "base/error.h"

struct hub;

struct hub_peer {
    int64_t id;
    char *key;         /* its public key, as its handshake proved; NULL on the local socket */
    char *address;     /* that it connected from, and */
    char *own_address; /* to; both may be NULL */
};

struct hub_handlers {
    /* Whether the holder of this public key may connect. */
    bool (*admit)(void *owner, const char *key, const char *address);
    /* Someone tried to connect who has the wrong key for us. */
    void (*stranger)(void *owner);
    void (*message)(void *owner, int64_t peer, const char *bytes, size_t length);
    /* Its connection has ended, or it has said nothing for `silent_ms`. */
    void (*gone)(void *owner, int64_t peer, int64_t silent_ms);
};

struct hub *hub_new(uv_loop_t *loop, int64_t max_message_bytes, const struct hub_handlers *handlers,
                    void *owner, struct error *err);
/* After loop_done(). */
void hub_free(struct hub *hub);

/* Whoever can reach `path` is trusted. It must fit in a socket address. */
int hub_listen_locally(struct hub *hub, const char *path, struct error *err);
/* With CURVE. `host` is a numeric address, or `*`. */
int hub_listen(struct hub *hub, const char *host, int64_t port, const char *secret_key,
               struct error *err);

/* How long either end waits for the other before it gives a connection up. */
void hub_set_patience(struct hub *hub, int64_t patience_ms);

/* NULL if it is gone. The pointer holds until the hub is next called. */
const struct hub_peer *hub_peer(const struct hub *hub, int64_t id);
/* Never blocks. If the peer turns out to be gone, the handler hears of it. */
void hub_send(struct hub *hub, int64_t id, const char *bytes, size_t length);
/* Tells the peer to hang up, and the handler that it is gone. */
void hub_dismiss(struct hub *hub, int64_t id);
