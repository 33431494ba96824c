/* `sacctmgr delete`. An account takes all below it along, and a user goes with the last account. */
#include <errno.h>

#include "base/str.h"
#include "cli/sacctmgr/edit.h"
#include "cli/say.h"

static void drop_name(struct strv *list, const char *name)
{
    AUTO(strv) before = TAKE(*list);

    vec_each (other, &before)
        if (!str_equal(*other, name))
            strv_add(list, *other);
}

/* An empty list would mean the parent's, which may allow more. */
static int forget_qos(struct book *book, const char *name, struct error *err)
{
    vec_each (each, &book->associations) {
        bool is_only = each->qos.count == 1 && strv_contains(&each->qos, name);

        if (is_only || str_equal(each->default_qos, name))
            return error_set(err, EBUSY,
                             "%s is the %s QOS of %s%sthe account %s; change that first", name,
                             is_only ? "only" : "default", each->user ?: "",
                             each->user ? " in " : "", each->account);
        drop_name(&each->qos, name);
    }
    vec_each (other, &book->qos)
        drop_name(&other->preempts, name);
    return 0;
}

static int delete_qos(struct edit *edit, const struct entries *chosen, struct error *err)
{
    struct book *book = &edit->holding.book;

    vec_each (entry, chosen) {
        edit_note(edit, entry);
        if (forget_qos(book, entry->name, err) < 0)
            return -1;
    }
    for (size_t i = chosen->count; i > 0; i--) {
        qos_done(chosen->items[i - 1].qos);
        vec_remove(&book->qos, (size_t)(chosen->items[i - 1].qos - book->qos.items));
    }
    return 0;
}

static bool is_doomed(const struct entry *entry, const struct entries *chosen)
{
    vec_each (other, chosen) {
        if (other->association == entry->association &&
            (other->clause->entity == ENTITY_USER || !other->user))
            return true;
        if (!other->user && book_is_within(&entry->holding->book, entry->association, other->name))
            return true;
    }
    return false;
}

static void delete_associations(struct edit *edit, const struct entries *chosen)
{
    struct book *book = &edit->holding.book;
    AUTO(entries) tree = entries_of_tree(&edit->holding, NULL);
    AUTO(ints) places = {0};

    vec_each (entry, &tree) {
        if (is_doomed(entry, chosen)) {
            edit_note(edit, entry);
            *vec_push(&places) = entry->association - book->associations.items;
        }
    }
    ints_sort_unique(&places);
    for (size_t i = places.count; i > 0; i--) {
        association_done(&book->associations.items[places.items[i - 1]]);
        vec_remove(&book->associations, (size_t)places.items[i - 1]);
    }
}

static const char *some_account_of(const struct book *book, int64_t uid)
{
    vec_each (association, &book->associations)
        if (association->user && association->uid == uid)
            return association->account;
    return NULL;
}

static int settle_users(struct book *book, struct error *err)
{
    for (size_t i = book->users.count; i > 0; i--) {
        struct user *user = &book->users.items[i - 1];
        const char *other = some_account_of(book, user->uid);

        if (other && !book_association(book, user->default_account, user->uid))
            return error_set(err, EBUSY,
                             "%s is the default account of %s; first `sacctmgr modify user %s set "
                             "DefaultAccount=%s`",
                             user->default_account, user->name, user->name, other);
        if (!other) {
            user_done(user);
            vec_remove(&book->users, i - 1);
        }
    }
    return 0;
}

static int delete_all(struct edit *edit, const void *order, struct error *err)
{
    const struct clause *clause = order;
    AUTO(entries) chosen = {0};

    if (entries_choose(&chosen, &edit->holding, clause, err) < 0)
        return -1;
    if (clause->entity != ENTITY_QOS)
        delete_associations(edit, &chosen);
    if ((clause->entity == ENTITY_QOS ? delete_qos(edit, &chosen, err)
                                      : settle_users(&edit->holding.book, err)) < 0)
        return -1;
    if (edit->summary.length) {
        AUTO_FREE char *rows = buf_take(&edit->summary);

        buf_printf(&edit->summary, " Deleting %s%s...\n%s", entity_names[clause->entity],
                   clause->entity == ENTITY_QOS ? "" : "s", rows);
    }
    return 0;
}

int sacctmgr_delete(struct sacctmgr *sacctmgr, char *const *args)
{
    AUTO(clause) clause = {0};
    AUTO(error) err = {0};

    if (clause_parse(&clause, args, false, &err) < 0)
        return say_error("%s", err.text);
    if (clause.entity != ENTITY_ACCOUNT && clause.entity != ENTITY_USER &&
        clause.entity != ENTITY_QOS)
        return say_error("only an account, a user or a QOS can be deleted");
    if (clause.settings.count || (!clause.names.count && !clause.conditions.count))
        return say_error(
            "No conditions given to remove, not executing.\nGive names, or `where KEY=VALUE`.");
    return edit_run(sacctmgr, delete_all, &clause, "Nothing deleted");
}
