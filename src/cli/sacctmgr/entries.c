#include "cli/sacctmgr/entries.h"

#include <errno.h>

#include "base/str.h"
#include "cli/sacctmgr/columns.h"

static const char *holder_of(const struct association *association)
{
    return (association->user ? association->account : association->parent) ?: "";
}

static int compare_siblings(const void *left, const void *right)
{
    const struct association *a = ((const struct entry *)left)->association;
    const struct association *b = ((const struct entry *)right)->association;

    return strcmp(holder_of(a), holder_of(b))
               ?: COMPARE(!a->user, !b->user)
               ?: strcmp(a->user ?: a->account, b->user ?: b->account);
}

static void add_branch(struct entries *tree, const struct entries *siblings,
                       struct association *account, int depth)
{
    const char *name = account ? account->account : "";
    size_t at = vec_search(each, siblings, strcmp(holder_of(each->association), name) >= 0);

    for (; at < siblings->count && str_equal(holder_of(siblings->items[at].association), name);
         at++) {
        struct entry entry = siblings->items[at];
        struct association *own = entry.association;

        entry.depth = depth;
        entry.account = own->user ? account : own;
        entry.user = own->user ? book_user(&entry.holding->book, own->uid) : NULL;
        *vec_push(tree) = entry;
        if (!own->user)
            add_branch(tree, siblings, own, depth + 1);
    }
}

struct entries entries_of_tree(const struct holding *holding, const struct clause *clause)
{
    AUTO(entries) siblings = {0};
    struct entries tree = {0};

    vec_each (association, &holding->book.associations)
        *vec_push(&siblings) = (struct entry){holding, clause, association->account, association};
    vec_sort(&siblings, compare_siblings);
    add_branch(&tree, &siblings, NULL, 0);
    return tree;
}

/* An account comes before its users. */
static int compare_names(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;

    return strcmp(a->name, b->name)
               ?: strcmp(a->user ? a->user->name : "", b->user ? b->user->name : "")
               ?: strcmp(a->account ? a->account->account : "", b->account ? b->account->account : "");
}

static struct entries of_users(const struct holding *holding, const struct clause *clause)
{
    AUTO(entries) tree = entries_of_tree(holding, clause);
    struct entries users = {0};

    vec_each (entry, &tree) {
        entry->name = entry->association->user;
        if (entry->user)
            *vec_push(&users) = *entry;
    }
    vec_each (user, &holding->book.users)
        if (!user->default_account)
            *vec_push(&users) = (struct entry){holding, clause, user->name, .user = user};
    return users;
}

static struct entries all_of(const struct holding *holding, const struct clause *clause)
{
    struct association *root = book_account(&holding->book, ROOT_ACCOUNT);
    struct entries all = {0};

    switch (clause->entity) {
    case ENTITY_QOS:
        vec_each (qos, &holding->book.qos)
            *vec_push(&all) = (struct entry){holding, clause, qos->name, .qos = qos};
        return all;
    case ENTITY_CLUSTER:
        *vec_push(&all) = (struct entry){holding, clause, holding->cluster, root, root};
        return all;
    case ENTITY_ASSOCIATION:
        return entries_of_tree(holding, clause);
    default:
        all = (clause->entity == ENTITY_USER ? of_users : entries_of_tree)(holding, clause);
        vec_sort(&all, compare_names);
        return all;
    }
}

static const struct column *column_of(const struct term *condition)
{
    AUTO_FREE char *singular = str_copy_n(condition->key, MAX(strlen(condition->key), 2) - 1);
    bool is_plural =
        strcasecmp(condition->key + strnlen(condition->key, strlen(singular)), "s") == 0;

    return sacctmgr_column(condition->key) ?: is_plural ? sacctmgr_column(singular) : NULL;
}

/* An empty value is met by a row that has none, as in user="". */
static bool meets(const struct entry *entry, const struct term *condition)
{
    const struct column *column = column_of(condition);
    AUTO_FREE char *text = column_text(column, &(struct row){.item = entry});
    AUTO(strv) wanted = term_items(condition, false), own = {0};
    bool by_branch = entry->clause->with_subaccounts && str_equal(column->name, "Account");

    strv_split(&own, text + strspn(text, " "), ",");
    vec_each (value, &wanted)
        if (strv_contains_any_case(&own, *value) ||
            (by_branch && book_is_within(&entry->holding->book, entry->association, *value)))
            return true;
    return !wanted.count && !own.count;
}

static bool is_chosen(const struct entry *entry)
{
    vec_each (condition, &entry->clause->conditions)
        if (!meets(entry, condition))
            return false;
    return !entry->clause->names.count || strv_contains(&entry->clause->names, entry->name);
}

int entries_choose(struct entries *chosen, const struct holding *holding,
                   const struct clause *clause, struct error *err)
{
    AUTO(entries) all = all_of(holding, clause);

    vec_each (condition, &clause->conditions)
        if (!column_of(condition) || condition->sign)
            return error_set(err, EINVAL,
                             "Unknown condition: %s\nA condition is COLUMN=VALUES. To change "
                             "something, put it after `set`.",
                             condition->key);
    vec_each (entry, &all)
        if (is_chosen(entry))
            *vec_push(chosen) = *entry;
    return 0;
}

bool entries_is_first(const struct entries *entries, const struct entry *entry)
{
    return entry == entries->items || !str_equal(entry[-1].name, entry->name);
}

void entries_done(struct entries *entries)
{
    vec_free(entries);
}
