/* The hosts that have joined a cluster, and the tokens that let others join. Keys are public ones.
 */
#pragma once

#include "base/error.h"
#include "base/record.h"

enum {
    CONTROLLER_PORT = 6817, /* Slurm's */
    TOKEN_ID_DIGITS = 12,   /* a token is called by this much of its key */
};

enum role {
    ROLE_COMPUTE,
    ROLE_LOGIN,
};

/* "compute" and "login"; NULL-terminated. */
extern const char *const role_names[];

struct member {
    char *name;        /* a compute host's is its node's */
    char *former_name; /* what it joined as, if a NodeHostname= has since renamed it */
    char *key;
    enum role role;
    int64_t joined_ms;
    int64_t revoked_ms; /* 0 while its key is good */
};
RECORD(member);

struct members {
    VEC_OF(struct member);
};

struct token {
    char *key;
    enum role role;
    char *names; /* that it admits, as a pattern; NULL: any */
    int64_t made_ms;
    int64_t expires_ms; /* 0: never */
    int64_t max_uses;   /* 0: no limit */
    int64_t uses;
    int64_t ended_ms; /* when it was spent or revoked */
};
RECORD(token);

struct tokens {
    VEC_OF(struct token);
};

struct registry {
    struct members members; /* in order of name */
    struct tokens tokens;   /* oldest first */
};
RECORD(registry);

/* Why it admits nobody: "expired", "spent" or "revoked". NULL if it is good. */
const char *token_fault(const struct token *token, int64_t now_ms);

/* A pattern is a host list, such as "gpu[01-64],cpu*", in which a last `*` stands for anything. */
bool token_admits_name(const struct token *token, const char *name);
/* Checks the pattern and the limits of one that is being made. */
int token_check(const struct token *token, struct error *err);
