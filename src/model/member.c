#include "model/member.h"

#include <errno.h>

#include "base/str.h"
#include "model/hostlist.h"
#include "model/node.h"

const char *const role_names[] = {"compute", "login", NULL};

// clang-format off
SCHEMA(member,
    FIELD(member, name),
    FIELD(member, former_name),
    FIELD(member, key),
    ENUM_FIELD(member, role, role_names),
    FIELD(member, joined_ms),
    FIELD(member, revoked_ms));

SCHEMA(token,
    FIELD(token, key),
    ENUM_FIELD(token, role, role_names),
    FIELD(token, names),
    FIELD(token, made_ms),
    FIELD(token, expires_ms),
    FIELD(token, max_uses),
    FIELD(token, uses),
    FIELD(token, ended_ms));

SCHEMA(registry,
    LIST_FIELD(registry, members, member),
    LIST_FIELD(registry, tokens, token));
// clang-format on

const char *token_fault(const struct token *token, int64_t now_ms)
{
    if (token->max_uses && token->uses >= token->max_uses)
        return "spent";
    if (token->ended_ms)
        return "revoked";
    return token->expires_ms && token->expires_ms <= now_ms ? "expired" : NULL;
}

bool token_admits_name(const struct token *token, const char *name)
{
    AUTO(strv) patterns = {0};

    if (!token->names)
        return true;
    hostlist_expand(&patterns, token->names, NULL);
    vec_each (pattern, &patterns) {
        size_t fixed = strcspn(*pattern, "*");

        if ((*pattern)[fixed] ? strncmp(*pattern, name, fixed) == 0 : str_equal(*pattern, name))
            return true;
    }
    return false;
}

static bool is_pattern(const char *text)
{
    AUTO_FREE char *fixed = str_copy_n(text, strcspn(text, "*"));

    return (node_name_is_valid(fixed) || !*fixed) && strlen(text) <= strlen(fixed) + 1;
}

int token_check(const struct token *token, struct error *err)
{
    AUTO(strv) patterns = {0};

    if (token->max_uses < 0)
        return error_set(err, EINVAL, "a token cannot have fewer than no uses");
    if (!token->names && (!token->max_uses || !token->expires_ms))
        return error_set(err, EINVAL,
                         "a token with no limit on its uses or its life has to be limited to some "
                         "names\nAdd --names, as in --names 'gpu[01-64]'.");
    if (!token->names)
        return 0;
    if (hostlist_expand(&patterns, token->names, err) < 0)
        return -1;
    vec_each (pattern, &patterns)
        if (!is_pattern(*pattern))
            return error_set(err, EINVAL,
                             "'%s' is neither a node's name nor the start of one and a `*`",
                             *pattern);
    return patterns.count ? 0 : error_set(err, EINVAL, "the list of names is empty");
}
