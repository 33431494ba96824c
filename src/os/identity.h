/* Becoming a user. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/vec.h"

struct identity {
    uid_t uid;
    gid_t gid;
    char *name; /* the uid in digits, for a user that the system does not know */
    VEC(gid_t) groups;
    bool is_in_group; /* `gid` is one of those, or neither the user nor that group is known */
};

/* Asks NSS, so it can block. */
struct identity identity_look_up(uid_t uid, gid_t gid);
void identity_done(struct identity *identity);

/* For good. A process that is not root can only stay who it is. */
int identity_assume(const struct identity *identity, struct error *err);

/* To the end of the scope, root opens and makes files as that user. Others stay who they are. */
#define IN_GUISE_OF(uid) __attribute__((unused)) AUTO(guise) guise = guise_of(uid)

/* The macro's parts. */
struct guise {
    uid_t before;
};

struct guise guise_of(uid_t uid);
void guise_done(struct guise *guise);
