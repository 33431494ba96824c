/*
 * The latest look-up of a user, which supervisors send back to their nursery so that the next ones
 * are born with it. A sweep of short jobs then asks LDAP once a second, and not for each task.
 *
 * It serves only jobs that were submitted before it was made, so whoever changes a user's groups
 * and then submits has the new ones. With a Prolog or an Epilog, which may change them, it serves
 * none. Nor does a look-up that failed.
 */
#pragma once

#include "os/identity.h"
#include "spool/spool.h"

struct user_note {
    int64_t sent_ms;  /* of the launch that it was for, by the controller's clock */
    int64_t asked_ms; /* by this node's steady one */
    int64_t uid;
    int64_t gid;
    char *name;
    struct ints groups;
    bool is_in_group;
};
RECORD(user_note);

struct memo {
    int fds[2]; /* the nursery's end, and the supervisors' */
    struct user_note latest;
};

/* If that fails, each supervisor looks its user up. */
void memo_init(struct memo *memo);
void memo_done(struct memo *memo);

/* In the nursery, before a fork. */
void memo_collect(struct memo *memo);

/* In a supervisor. Neither waits. */
bool memo_recall(const struct memo *memo, const struct plan *plan, struct identity *user);
void memo_share(const struct memo *memo, const struct plan *plan, int64_t asked_ms,
                const struct identity *user);
