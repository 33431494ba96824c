/* `sacctmgr add`. What is there already is left as it is. */
#include <errno.h>

#include "base/str.h"
#include "cli/sacctmgr/settings.h"
#include "cli/say.h"
#include "client/names.h"
#include "conf/words.h"

struct addition {
    struct clause clause;
    struct strv accounts; /* that users are to be in */
};

static void addition_done(struct addition *addition)
{
    clause_done(&addition->clause);
    strv_done(&addition->accounts);
}

static int settle(struct edit *edit, const struct clause *clause, struct entry entry,
                  struct error *err)
{
    static const char *const titles[] = {
        [ENTITY_ACCOUNT] = "Account", [ENTITY_QOS] = "QOS", [ENTITY_USER] = "User"};

    if (!edit->summary.length)
        buf_printf(&edit->summary, " Adding %s(s)\n", titles[clause->entity]);
    edit_note(edit, &entry);
    return settings_apply(edit, clause->entity, &entry, &clause->settings, err);
}

static int add_account(struct edit *edit, const struct clause *clause, const char *name,
                       struct error *err)
{
    struct entry entry = edit_account(edit, name);
    struct association *own = entry.association;

    if (settle(edit, clause, entry, err) < 0)
        return -1;
    if (!own->organization && !str_equal(own->parent, ROOT_ACCOUNT))
        own->organization = str_copy(own->parent);
    return 0;
}

static int add_user(struct edit *edit, const struct addition *addition, const char *name,
                    struct error *err)
{
    const struct book *book = &edit->holding.book;
    AUTO(names) names = {0};
    int64_t uid = names_find_uid(name);

    if (uid < 0)
        return error_set(err, ENOENT, "this host has no user '%s'; give a login name or a uid",
                         name);
    if (!addition->accounts.count)
        return error_set(err, EINVAL, "Need name of account to add user to.\nAdd Account=NAME.");
    vec_each (account, &addition->accounts) {
        if (!book_account(book, *account))
            return error_set(err, ENOENT,
                             "This account '%s' doesn't exist.\n"
                             "`sacctmgr add account %s` makes it.",
                             *account, *account);
        if (!book_association(book, *account, uid) &&
            settle(edit, &addition->clause, edit_user(edit, names_user(&names, uid), uid, *account),
                   err) < 0)
            return -1;
    }
    return 0;
}

static int add_one(struct edit *edit, const struct addition *addition, const char *name,
                   struct error *err)
{
    const struct clause *clause = &addition->clause;
    const struct holding *holding = &edit->holding;

    switch (clause->entity) {
    case ENTITY_ACCOUNT:
        return book_account(&holding->book, name) ? 0 : add_account(edit, clause, name, err);
    case ENTITY_QOS:
        return book_qos(&holding->book, name) ? 0 : settle(edit, clause, edit_qos(edit, name), err);
    case ENTITY_USER:
        return add_user(edit, addition, name, err);
    default:
        if (clause->entity == ENTITY_CLUSTER && word_is(name, holding->cluster))
            return 0;
        return error_set(err, ENOTSUP,
                         "only an account, a user or a QOS can be added; "
                         "the cluster %s and its resources are always there",
                         holding->cluster);
    }
}

static int add_all(struct edit *edit, const void *order, struct error *err)
{
    const struct addition *addition = order;

    vec_each (name, &addition->clause.names)
        if (add_one(edit, addition, *name, err) < 0)
            return -1;
    if (edit->summary.length)
        settings_note(edit, &addition->clause.settings);
    return 0;
}

/* A user is put in the default account too. */
static void take_accounts(struct addition *addition)
{
    AUTO(terms) given = TAKE(addition->clause.settings);

    vec_each (term, &given) {
        AUTO(strv) items = term_items(term, true);
        bool is_list = term_is(term, "Accounts", 2) || term_is(term, "Acct", 4);

        if (is_list || term_is(term, "DefaultAccount", 8))
            strv_add_all(&addition->accounts, items.items);
        if (!is_list)
            *vec_push(&addition->clause.settings) = TAKE(*term);
    }
}

int sacctmgr_add(struct sacctmgr *sacctmgr, char *const *args)
{
    AUTO(addition) addition = {0};
    AUTO(error) err = {0};

    if (clause_parse(&addition.clause, args, true, &err) < 0)
        return say_error("%s", err.text);
    if (!addition.clause.names.count)
        return say_error("Need name of %s to add.", entity_names[addition.clause.entity]);
    if (addition.clause.entity == ENTITY_USER)
        take_accounts(&addition);
    return edit_run(sacctmgr, add_all, &addition, "Nothing new added.");
}
