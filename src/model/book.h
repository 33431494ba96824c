/* The book of accounts, users and QOS that sacctmgr keeps, and what each of them has used. */
#pragma once

#include "base/error.h"
#include "model/policy.h"

#define ROOT_ACCOUNT "root"
#define NORMAL_QOS "normal"

/* Who a limit counts together. */
enum limit_scope {
    SCOPE_GROUP, /* all under the association, or in the QOS */
    SCOPE_USER,  /* one user's association, or one user's jobs in the QOS */
    SCOPE_ACCOUNT,
    SCOPE_JOB,
};

enum limit_measure {
    MEASURE_TRES,
    MEASURE_TRES_MINUTES,
    MEASURE_RUNNING_JOBS,
    MEASURE_SUBMITTED_JOBS,
    MEASURE_WALL_MINUTES,
};

// clang-format off
#define LIMITS(X) \
    /* kind                 sacctmgr's name      scope    measure */ \
    X(GRP_TRES,             "GrpTRES",           GROUP,   TRES) \
    X(GRP_TRES_MINS,        "GrpTRESMins",       GROUP,   TRES_MINUTES) \
    X(GRP_JOBS,             "GrpJobs",           GROUP,   RUNNING_JOBS) \
    X(GRP_SUBMIT_JOBS,      "GrpSubmitJobs",     GROUP,   SUBMITTED_JOBS) \
    X(MAX_TRES,             "MaxTRES",           JOB,     TRES) \
    X(MAX_TRES_MINS,        "MaxTRESMins",       JOB,     TRES_MINUTES) \
    X(MAX_TRES_PER_USER,    "MaxTRESPerUser",    USER,    TRES) \
    X(MAX_TRES_PER_ACCOUNT, "MaxTRESPerAccount", ACCOUNT, TRES) \
    X(MAX_JOBS,             "MaxJobs",           USER,    RUNNING_JOBS) \
    X(MAX_SUBMIT_JOBS,      "MaxSubmitJobs",     USER,    SUBMITTED_JOBS) \
    X(MAX_WALL,             "MaxWall",           JOB,     WALL_MINUTES)
// clang-format on

#define LIMIT_ENUM(kind, name, scope, measure) LIMIT_##kind,
enum limit_kind {
    LIMITS(LIMIT_ENUM) LIMIT_KIND_COUNT
};

/* By kind; NULL-terminated. */
extern const char *const limit_names[];
enum limit_scope limit_scope(enum limit_kind kind);
enum limit_measure limit_measure(enum limit_kind kind);

/* 0 is a limit like any other. What has none is not listed. */
struct limit {
    enum limit_kind kind;
    char *tres; /* a tally's name, for the first two measures */
    int64_t value;
};
RECORD(limit);

struct limits {
    VEC_OF(struct limit);
};

const struct limit *limits_find(const struct limits *limits, enum limit_kind kind,
                                const char *tres);

/* An account, or a user in one. Limits other than a group's are inherited, as are the QOS. */
struct association {
    char *account;
    char *user; /* NULL for the account's own */
    int64_t uid;
    char *parent; /* of an account other than the root */
    char *description;
    char *organization;
    int64_t shares;
    bool parents_shares; /* FairShare=parent */
    int64_t priority;
    struct strv qos; /* those that it may use */
    char *default_qos;
    struct limits limits;
};
RECORD(association);

enum admin_level {
    ADMIN_NONE,
    ADMIN_OPERATOR, /* may change any job, reservation or account */
    ADMIN_FULL,
};

/* "None", "Operator", "Administrator"; NULL-terminated. */
extern const char *const admin_level_names[];

struct user {
    char *name;
    int64_t uid;
    char *default_account; /* NULL only if the user is in none */
    enum admin_level level;
};
RECORD(user);

struct qos {
    char *name;
    char *description;
    int64_t priority;
    struct limits limits; /* each comes before an association's of the same kind */
    bool deny_on_limit;   /* refuse a job that is too large, instead of keeping it waiting */
    int64_t usage_percent;
    struct strv preempts;
    enum preempt_mode preempt_mode;
    int64_t grace_s;
};
RECORD(qos);

/* A client changes it by sending all of it back, which fails if the version is not the latest. */
struct book {
    int64_t version;
    VEC(struct association) associations;
    VEC(struct user) users;
    VEC(struct qos) qos;
};
RECORD(book);

/* The root account and the normal QOS. */
struct book book_default(void);
/* Whether all that it refers to is there, once, and nothing leads round in a circle. */
int book_check(const struct book *book, struct error *err);

/* Each is NULL if there is none such. */
struct association *book_account(const struct book *book, const char *name);
struct association *book_association(const struct book *book, const char *account, int64_t uid);
struct association *book_parent(const struct book *book, const struct association *association);
struct user *book_user(const struct book *book, int64_t uid);
struct qos *book_qos(const struct book *book, const char *name);
/* Whether `association`, which may be NULL, is that account or somewhere below it. */
bool book_is_within(const struct book *book, const struct association *association,
                    const char *account);
/* Those that it preempts, those that they do, and so on. */
struct strv book_preempted_by(const struct book *book, const struct qos *qos);
/* Its own list, or that of the nearest above it that has one. */
const struct strv *book_allowed_qos(const struct book *book, const struct association *association);

/* What one user's jobs have used under one account and QOS. A name that is not given is "". */
struct ledger {
    int64_t uid;
    char *account;
    char *qos;
    char *partition_qos;
    struct tallies used; /* times milliseconds, and decayed */
    int64_t used_ms;     /* as of then */
};
RECORD(ledger);

/* Use that is to be forgotten: `sacctmgr modify ... set RawUsage=0`. */
struct usage_reset {
    char *account; /* with all below it; NULL for any */
    bool one_user;
    int64_t uid;
    char *qos; /* NULL for any */
};
RECORD(usage_reset);
