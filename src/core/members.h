/*
 * Which hosts belong to the cluster, and whom each may speak for. Keys are public ones. As in
 * core.h, nothing may be told to anyone before the changes are committed.
 */
#pragma once

#include "core/core.h"

/* An admin's requests. */

/* Takes the token, whose key, role, names and limits are set. */
int core_add_token(struct core *core, struct caller caller, struct token *token, int64_t now_ms,
                   struct error *err);
int core_list_registry(const struct core *core, struct caller caller, struct registry *registry,
                       struct error *err);
/* Each name is a host's, or a token's id. All of them, or none. */
int core_revoke(struct core *core, struct caller caller, const struct strv *names, int64_t now_ms,
                struct error *err);
/* Forgets nodes that no file names, and revokes their keys. All of them, or none. */
int core_delete_nodes(struct core *core, struct caller caller, const struct strv *names,
                      int64_t now_ms, struct error *err);

/* Hosts' requests. A pointer holds until the next event. */

/* Whether it is or has lately been a host's key or a token's, so that its holder gets an answer. */
bool core_knows_key(const struct core *core, const char *key);
/* The host whose key this is; NULL, with the reason, unless it is good. */
const struct member *core_member_of_key(const struct core *core, const char *key,
                                        struct error *err);
/* The host that has a good key for this name, or NULL. */
const struct member *core_member(const struct core *core, const char *name);
/* The name that a host is given when it asks for this one, which may be a NodeHostname. */
const char *core_member_name(const struct core *core, const char *asked);

struct application {
    const char *token_key;
    const char *name;
    const char *key;
    bool name_in_use; /* by a host that is connected, or that may be about to be again */
};

/* Can be repeated without harm. Fails with EBUSY if it might work later. */
const struct member *core_enrol(struct core *core, struct application application, int64_t now_ms,
                                struct error *err);
/* Checks that what a joined host says of its node claims nothing of another's. */
int core_check_description(const struct core *core, const struct node *description,
                           struct error *err);

/*
 * Checks that the host which a caller is on may speak for them, in a request about this job or
 * none. The caller may be changed into the job's owner.
 */
int core_vouch(const struct core *core, struct caller *caller, const struct job_ref *about,
               struct error *err);
/* core_update_nodes(), for a caller on a joined host. */
int core_update_own_node(struct core *core, struct caller caller, const struct node_update *update,
                         int64_t now_ms, struct error *err);
