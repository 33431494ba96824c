#include "model/book.h"

#include <errno.h>

#include "base/str.h"

enum {
    BOOK_ROWS_MAX = 20000, /* of each kind */
    ACCOUNT_DEPTH_MAX = 64,
    NAME_MAX_BYTES = 128,
};

#define NAME(kind, name, scope, measure) name,
const char *const limit_names[] = {LIMITS(NAME) NULL};
const char *const admin_level_names[] = {"None", "Operator", "Administrator", NULL};

// clang-format off
SCHEMA(limit,
    ENUM_FIELD(limit, kind, limit_names),
    FIELD(limit, tres),
    FIELD(limit, value));

SCHEMA(association,
    FIELD(association, account),
    FIELD(association, user),
    FIELD(association, uid),
    FIELD(association, parent),
    FIELD(association, description),
    FIELD(association, organization),
    FIELD(association, shares),
    FIELD(association, parents_shares),
    FIELD(association, priority),
    FIELD(association, qos),
    FIELD(association, default_qos),
    LIST_FIELD(association, limits, limit));

SCHEMA(user,
    FIELD(user, name),
    FIELD(user, uid),
    FIELD(user, default_account),
    ENUM_FIELD(user, level, admin_level_names));

SCHEMA(qos,
    FIELD(qos, name),
    FIELD(qos, description),
    FIELD(qos, priority),
    LIST_FIELD(qos, limits, limit),
    FIELD(qos, deny_on_limit),
    FIELD(qos, usage_percent),
    FIELD(qos, preempts),
    ENUM_FIELD(qos, preempt_mode, preempt_mode_names),
    FIELD(qos, grace_s));

SCHEMA(book,
    FIELD(book, version),
    LIST_FIELD(book, associations, association),
    LIST_FIELD(book, users, user),
    LIST_FIELD(book, qos, qos));

SCHEMA(ledger,
    FIELD(ledger, uid),
    FIELD(ledger, account),
    FIELD(ledger, qos),
    FIELD(ledger, partition_qos),
    LIST_FIELD(ledger, used, tally),
    FIELD(ledger, used_ms));

SCHEMA(usage_reset,
    FIELD(usage_reset, account),
    FIELD(usage_reset, one_user),
    FIELD(usage_reset, uid),
    FIELD(usage_reset, qos));
// clang-format on

enum limit_scope limit_scope(enum limit_kind kind)
{
#define SCOPE(kind, name, scope, measure) SCOPE_##scope,
    return (const enum limit_scope[]){LIMITS(SCOPE)}[kind];
}

enum limit_measure limit_measure(enum limit_kind kind)
{
#define MEASURE(kind, name, scope, measure) MEASURE_##measure,
    return (const enum limit_measure[]){LIMITS(MEASURE)}[kind];
}

const struct limit *limits_find(const struct limits *limits, enum limit_kind kind, const char *tres)
{
    vec_each (limit, limits)
        if (limit->kind == kind && strcasecmp(limit->tres ?: "", tres ?: "") == 0)
            return limit;
    return NULL;
}

struct book book_default(void)
{
    struct book book = {0};
    struct association *root = vec_push(&book.associations);

    *root = (struct association){str_copy(ROOT_ACCOUNT), .shares = 1};
    strv_add(&root->qos, NORMAL_QOS);
    *vec_push(&book.qos) = (struct qos){str_copy(NORMAL_QOS), .usage_percent = 100};
    return book;
}

struct association *book_account(const struct book *book, const char *name)
{
    vec_each (association, &book->associations)
        if (!association->user && str_equal(association->account, name))
            return association;
    return NULL;
}

struct association *book_association(const struct book *book, const char *account, int64_t uid)
{
    vec_each (association, &book->associations)
        if (association->user && association->uid == uid &&
            str_equal(association->account, account))
            return association;
    return NULL;
}

struct association *book_parent(const struct book *book, const struct association *association)
{
    const char *name = association->user ? association->account : association->parent;

    return name ? book_account(book, name) : NULL;
}

struct user *book_user(const struct book *book, int64_t uid)
{
    vec_each (user, &book->users)
        if (user->uid == uid)
            return user;
    return NULL;
}

bool book_is_within(const struct book *book, const struct association *association,
                    const char *account)
{
    while (association && !str_equal(association->account, account))
        association = book_parent(book, association);
    return association;
}

struct qos *book_qos(const struct book *book, const char *name)
{
    vec_each (qos, &book->qos)
        if (str_equal(qos->name, name))
            return qos;
    return NULL;
}

const struct strv *book_allowed_qos(const struct book *book, const struct association *association)
{
    for (const struct association *above; !association->qos.count; association = above)
        if (!(above = book_parent(book, association)))
            break;
    return &association->qos;
}

static int check_name(const char *name, struct error *err)
{
    AUTO_FREE char *printable = str_printable(name ?: "");

    if (!name || !*name || !str_equal(name, printable) || strlen(name) > NAME_MAX_BYTES ||
        strpbrk(name, ",:|'\""))
        return error_set(err, EINVAL,
                         "'%.40s' cannot be a name: use up to %d characters, with none of ,:|'\"",
                         printable, NAME_MAX_BYTES);
    return 0;
}

static int check_limits(const struct limits *limits, struct error *err)
{
    vec_each (limit, limits) {
        bool is_of_tres = limit_measure(limit->kind) <= MEASURE_TRES_MINUTES;

        if (limit->value < 0 || limit->value > INT64_C(1) << 46 || is_of_tres != !!limit->tres ||
            limits_find(limits, limit->kind, limit->tres) != limit)
            return error_set(err, EINVAL, "its %s is out of range or given twice",
                             limit_names[limit->kind]);
    }
    return 0;
}

static int check_qos_names(const struct book *book, const struct strv *names, struct error *err)
{
    vec_each (name, names)
        if (!book_qos(book, *name))
            return error_set(err, ENOENT, "there is no QOS '%s'", *name);
    return 0;
}

static int check_association(const struct book *book, const struct association *association,
                             struct error *err)
{
    const struct association *top = association;
    const char *account = association->account;

    if (association != (association->user ? book_association(book, account, association->uid)
                                          : book_account(book, account)))
        return error_set(err, EEXIST, "it is there twice");
    if (association->user && !book_user(book, association->uid))
        return error_set(err, ENOENT, "there is no user '%s'", association->user);
    for (int depth = 0; top && (top->user || top->parent); depth++)
        top = depth < ACCOUNT_DEPTH_MAX ? book_parent(book, top) : NULL;
    if (!top || !str_equal(top->account, ROOT_ACCOUNT))
        return error_set(err, ENOENT, "its parents are missing, or do not lead to " ROOT_ACCOUNT);
    if (association->shares < 0 || association->shares > UINT32_MAX || association->priority < 0 ||
        association->priority > UINT32_MAX)
        return error_set(err, EINVAL, "its share or its priority is out of range");
    if (association->default_qos && !book_qos(book, association->default_qos))
        return error_set(err, ENOENT, "there is no QOS '%s'", association->default_qos);
    return check_limits(&association->limits, err) ?: check_qos_names(book, &association->qos, err);
}

struct strv book_preempted_by(const struct book *book, const struct qos *qos)
{
    struct strv reached = {0};

    strv_add_all(&reached, qos->preempts.items);
    for (size_t next = 0; next < reached.count; next++) {
        const struct qos *other = book_qos(book, reached.items[next]);

        for (size_t i = 0; other && i < other->preempts.count; i++)
            if (!strv_contains(&reached, other->preempts.items[i]))
                strv_add(&reached, other->preempts.items[i]);
    }
    return reached;
}

static int check_qos(const struct book *book, const struct qos *qos, struct error *err)
{
    AUTO(strv) preempted = book_preempted_by(book, qos);

    if (book_qos(book, qos->name) != qos)
        return error_set(err, EEXIST, "it is there twice");
    if (qos->priority < 0 || qos->priority > UINT32_MAX || qos->grace_s < 0 ||
        qos->grace_s > INT32_MAX || qos->usage_percent < 0 || qos->usage_percent > 1000000)
        return error_set(err, EINVAL, "its priority, grace time or usage factor is out of range");
    if (strv_contains(&preempted, qos->name))
        return error_set(err, ELOOP, "it would preempt a QOS that preempts it");
    return check_limits(&qos->limits, err) ?: check_qos_names(book, &qos->preempts, err);
}

static int check_user(const struct book *book, const struct user *user, struct error *err)
{
    if (book_user(book, user->uid) != user)
        return error_set(err, EEXIST, "another user has the same uid");
    if (user->default_account && !book_association(book, user->default_account, user->uid))
        return error_set(err, ENOENT, "the user is not in '%s', the default account",
                         user->default_account);
    return 0;
}

int book_check(const struct book *book, struct error *err)
{
    if (MAX(book->associations.count, MAX(book->users.count, book->qos.count)) > BOOK_ROWS_MAX)
        return error_set(err, E2BIG, "there can be at most %d associations, users and QOS each",
                         BOOK_ROWS_MAX);
    if (!book_account(book, ROOT_ACCOUNT) || !book_qos(book, NORMAL_QOS))
        return error_set(err, EINVAL,
                         "the account " ROOT_ACCOUNT " and the QOS " NORMAL_QOS " have to stay");
    vec_each (qos, &book->qos)
        if (check_name(qos->name, err) < 0 || check_qos(book, qos, err) < 0)
            return error_wrap(err, "QOS %s", qos->name ?: "");
    vec_each (user, &book->users)
        if (check_name(user->name, err) < 0 || check_user(book, user, err) < 0)
            return error_wrap(err, "user %s", user->name ?: "");
    vec_each (each, &book->associations)
        if (check_name(each->account, err) < 0 || check_association(book, each, err) < 0)
            return error_wrap(err, "%s%saccount %s", each->user ?: "", each->user ? " in " : "",
                              each->account ?: "");
    return 0;
}
