#include "sched/fair_share.h"

#include <math.h>

#include "base/str.h"

struct nodes {
    VEC_OF(struct share_node *);
};

static void add_subtree(struct share_tree *tree, const struct book *book,
                        const struct association *association, size_t parent)
{
    size_t index = tree->count;

    *vec_push(tree) = (struct share_node){association, association->user, association->uid, parent};
    for (int users = 1; !association->user && users >= 0; users--)
        vec_each (child, &book->associations)
            if (!!child->user == users &&
                str_equal(users ? child->account : child->parent, association->account))
                add_subtree(tree, book, child, index);
    tree->items[index].end = tree->count;
}

struct share_tree share_tree_of(const struct book *book, const struct ints *loose_uids)
{
    struct share_tree tree = {0};

    add_subtree(&tree, book, book_account(book, ROOT_ACCOUNT), 0);
    vec_each (uid, loose_uids) {
        size_t end = tree.count + 1;

        *vec_push(&tree) = (struct share_node){NULL, true, *uid, 0, end};
    }
    tree.items[0].end = tree.count;
    return tree;
}

static bool has_parents_shares(const struct share_node *node)
{
    return node->association && node->association->parents_shares;
}

int64_t share_node_shares(const struct share_node *node)
{
    return has_parents_shares(node) ? 0 : node->association ? node->association->shares : 1;
}

/* An account with FairShare=parent is passed through, so that its children count as its parent's.
 */
static void add_children(struct nodes *children, struct share_tree *tree,
                         const struct share_node *node)
{
    for (size_t at = (size_t)(node - tree->items) + 1; at < node->end; at = tree->items[at].end) {
        if (!tree->items[at].is_user && has_parents_shares(&tree->items[at]))
            add_children(children, tree, &tree->items[at]);
        else
            *vec_push(children) = &tree->items[at];
    }
}

static void weigh_classic(struct share_node *child, const struct share_node *parent, double part,
                          const struct share_node *root)
{
    double used = root->usage > 0 ? child->usage / root->usage : 0;

    part = has_parents_shares(child) ? 1 : part;
    child->norm_shares = part * parent->norm_shares;
    child->effective_usage = parent == root ? used : used + (parent->effective_usage - used) * part;
    child->factor = child->norm_shares > 0 ? exp2(-child->effective_usage / child->norm_shares) : 0;
}

static void weigh_children(struct share_tree *tree, const struct share_node *node, bool classic)
{
    struct nodes children = {0};
    double shares = 0;

    add_children(&children, tree, node);
    vec_each (child, &children)
        shares += (double)share_node_shares(*child);
    vec_each (each, &children) {
        struct share_node *child = *each;
        double part = shares > 0 ? (double)share_node_shares(child) / shares : 0;

        child->norm_shares = part;
        child->effective_usage = node->usage > 0 ? child->usage / node->usage : 0;
        if (has_parents_shares(child) || (part > 0 && child->effective_usage <= 0))
            child->level = INFINITY;
        else
            child->level = part > 0 ? part / child->effective_usage : 0;
        if (classic)
            weigh_classic(child, node, part, tree->items);
        weigh_children(tree, child, classic);
    }
    vec_free(&children);
}

static int compare_levels(const void *a, const void *b)
{
    const struct share_node *first = *(struct share_node *const *)a;
    const struct share_node *second = *(struct share_node *const *)b;

    return (first->level < second->level) - (first->level > second->level)
               ?: (first > second) - (first < second);
}

/* Users who tie have one rank, and the children of accounts that tie are ranked together. */
static void rank(struct share_tree *tree, struct nodes *siblings, int64_t *left, int64_t users)
{
    vec_sort(siblings, compare_levels);
    for (size_t first = 0, at = 0; first < siblings->count; first = at) {
        struct nodes below = {0};
        double factor = (double)*left / (double)users;

        for (; at < siblings->count && siblings->items[at]->level >= siblings->items[first]->level;
             at++) {
            struct share_node *node = siblings->items[at];

            node->factor = node->is_user ? factor : 0;
            *left -= node->is_user;
            add_children(&below, tree, node);
        }
        rank(tree, &below, left, users);
    }
    vec_free(siblings);
}

void share_tree_rank(struct share_tree *tree, bool classic)
{
    struct share_node *root = tree->items;
    struct nodes top = {0};
    int64_t users = 0;

    vec_each (node, tree) {
        node->usage = node->is_user ? node->usage : 0;
        users += node->is_user;
    }
    for (size_t at = tree->count - 1; at > 0; at--)
        tree->items[tree->items[at].parent].usage += tree->items[at].usage;
    root->norm_shares = root->effective_usage = 1;
    weigh_children(tree, root, classic);
    if (classic)
        return;
    add_children(&top, tree, root);
    rank(tree, &top, &(int64_t){users}, MAX(users, 1));
}
