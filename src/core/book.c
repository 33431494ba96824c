/* The book of accounts: changing it, showing it, and holding jobs to it. */
#include <errno.h>

#include "base/str.h"
#include "core/accounts.h"

#define INVALID_ACCOUNT "Invalid account or account/partition combination specified\n"
#define INVALID_QOS "Invalid qos specification\n"

bool book_enforces(const struct core *core, enum enforcement what)
{
    return bitmap_has(&core->config.settings.policy.enforce, what);
}

const struct association *book_association_of(const struct core *core, int64_t uid,
                                              const char *account)
{
    const struct user *user = book_user(&core->book, uid);

    if (!user)
        return NULL;
    return book_association(&core->book, account, uid)
               ?: book_association(&core->book, user->default_account, uid);
}

/* A user with no association stands directly under the root. */
static const struct association *terms_of(const struct core *core, int64_t uid, const char *account)
{
    return book_association_of(core, uid, account) ?: book_account(&core->book, ROOT_ACCOUNT);
}

void book_complete_job(const struct core *core, int64_t uid, struct job_spec *spec)
{
    const struct association *association = terms_of(core, uid, spec->account);
    const struct strv *allowed = book_allowed_qos(&core->book, association);

    if (!spec->account && association->user)
        spec->account = str_copy(association->account);
    for (; !spec->qos && association; association = book_parent(&core->book, association))
        spec->qos = str_copy(association->default_qos);
    if (!spec->qos && allowed->count == 1 && !str_equal(allowed->items[0], NORMAL_QOS))
        spec->qos = str_copy(allowed->items[0]);
}

static int check_account(const struct core *core, int64_t uid, const char *account,
                         struct error *err)
{
    const struct association *association = book_association_of(core, uid, account);
    bool required = book_enforces(core, ENFORCE_ASSOCIATIONS);

    if (!association && required && uid != 0)
        return error_set(err, EPERM,
                         INVALID_ACCOUNT "you are in no account; an admin can `sacctmgr add user`");
    if (!account || !(required || book_enforces(core, ENFORCE_AS_DEFINED)))
        return 0;
    /* Any other name is a label. This one would list the job under an account that is not theirs.
     */
    if (!association && uid != 0 && !str_equal(account, ROOT_ACCOUNT) &&
        book_account(&core->book, account))
        return error_set(err, EPERM,
                         INVALID_ACCOUNT "you are not in '%s'; an admin can `sacctmgr add user`",
                         account);
    if (association && !str_equal(association->account, account))
        return error_set(err, EPERM, INVALID_ACCOUNT "you are not in '%s'; your default is %s",
                         account, association->account);
    return 0;
}

/* Where no QOS was ever defined, the name is only a label. */
static int check_qos(const struct core *core, int64_t uid, const struct job_spec *spec,
                     struct error *err)
{
    const char *name = spec->qos ?: NORMAL_QOS;
    bool any_defined = core->book.qos.count > 1;
    bool enforced = book_enforces(core, ENFORCE_QOS) ||
                    (any_defined && book_enforces(core, ENFORCE_AS_DEFINED));

    if ((enforced || any_defined) && !book_qos(&core->book, name))
        return error_set(err, EINVAL, INVALID_QOS "there is no QOS '%s'", name);
    if (!enforced)
        return 0;

    const struct strv *allowed = book_allowed_qos(&core->book, terms_of(core, uid, spec->account));
    if (strv_contains(allowed, name))
        return 0;

    AUTO_FREE char *list = strv_join(allowed, ", ");
    return error_set(err, EPERM, INVALID_QOS "you may not use '%s', only: %s", name, list);
}

int book_check_job(const struct core *core, int64_t uid, const struct job_spec *spec,
                   enum reason *reason, struct error *err)
{
    *reason = check_account(core, uid, spec->account, err) < 0 ? REASON_INVALID_ACCOUNT
              : check_qos(core, uid, spec, err) < 0            ? REASON_INVALID_QOS
                                                               : REASON_NONE;
    return *reason ? -1 : 0;
}

static bool changes_a_level(const struct book *from, const struct book *to)
{
    vec_each (user, &from->users) {
        const struct user *other = book_user(to, user->uid);

        if (user->level != (other ? other->level : ADMIN_NONE))
            return true;
    }
    return false;
}

int core_put_book(struct core *core, struct caller caller, struct book *book, int64_t now_ms,
                  struct error *err)
{
    if (core_check_operator(core, caller, err) < 0 || book_check(book, err) < 0)
        return -1;
    if (book->version != core->book.version)
        return error_set(err, EAGAIN, "someone else has just changed the accounts; try again");
    if ((changes_a_level(book, &core->book) || changes_a_level(&core->book, book)) &&
        core_check_admin(core, caller, err) < 0)
        return -1;
    book_done(&core->book);
    core->book = TAKE(*book);
    core->book.version++;
    book_done(&core->changes.book);
    core->changes.book = book_copy(&core->book);
    queue_rebuild(core, now_ms);
    return 0;
}

static bool is_above_user(const struct book *book, const struct association *association,
                          int64_t uid)
{
    vec_each (own, &book->associations)
        for (const struct association *above = own->user && own->uid == uid ? own : NULL; above;
             above = book_parent(book, above))
            if (above == association)
                return true;
    return !association->user && !association->parent;
}

struct book core_book(const struct core *core, struct caller caller)
{
    struct book own = {core->book.version};

    if (core_may_see(core, caller, PRIVATE_ACCOUNTS))
        return book_copy(&core->book);
    vec_each (association, &core->book.associations)
        if (is_above_user(&core->book, association, caller.uid))
            *vec_push(&own.associations) = association_copy(association);
    if (book_user(&core->book, caller.uid))
        *vec_push(&own.users) = user_copy(book_user(&core->book, caller.uid));
    vec_each (qos, &core->book.qos)
        *vec_push(&own.qos) = qos_copy(qos);
    return own;
}
