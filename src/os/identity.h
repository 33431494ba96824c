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
};

/* Asks NSS, so it can block. */
struct identity identity_look_up(uid_t uid, gid_t gid);
void identity_done(struct identity *identity);

/* For good. A process that is not root can only stay who it is. */
int identity_assume(const struct identity *identity, struct error *err);
