/* Fair share: from what accounts and users have used, and were meant to, to a factor for each user.
 */
#pragma once

#include "model/book.h"

struct share_node {
    const struct association *association; /* NULL for a user who has none */
    bool is_user;
    int64_t uid;
    size_t parent; /* the root is its own */
    size_t end;    /* those below it follow it, up to here */
    double usage;  /* given for users, and summed for the rest */
    /* The results, under the names that sshare has for them: */
    double norm_shares;
    double effective_usage;
    double level;
    double factor;
};

struct share_tree {
    VEC_OF(struct share_node);
};

/* `loose_uids` have no association, and get one share each under the root. It borrows the book. */
struct share_tree share_tree_of(const struct book *book, const struct ints *loose_uids);
int64_t share_node_shares(const struct share_node *node);

/* By the Fair Tree algorithm of Slurm's manual, or else by its classic formula. */
void share_tree_rank(struct share_tree *tree, bool classic);
