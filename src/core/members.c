/* Joining and leaving. A name has one key at a time, and keeps a revoked one until it gets another.
 */
#include "core/members.h"

#include <errno.h>

#include "base/str.h"
#include "core/state.h"

#define NEW_TOKEN "`berth token` on the controller's host makes another."

/* For so long, the holder of a token that no longer works is told why. */
enum {
    TOKEN_MEMORY_MS = 7 * 24 * 60 * 60 * 1000
};

static int compare_name(const void *name, const void *member)
{
    return strcmp(name, ((const struct member *)member)->name);
}

static struct member *find_member(const struct core *core, const char *name)
{
    return vec_find(&core->registry.members, name, compare_name);
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const struct member_key *)a)->key, ((const struct member_key *)b)->key);
}

static struct member *find_key(const struct core *core, const char *key)
{
    const struct member_key *found = vec_find(&core->keys, &(struct member_key){key}, compare_keys);

    return found ? find_member(core, found->name) : NULL;
}

static void file_key(struct core *core, const struct member *member)
{
    struct member_key entry = {member->key, member->name};

    *vec_insert(&core->keys, vec_place(&core->keys, &entry, compare_keys)) = entry;
}

static void unfile_key(struct core *core, const struct member *member)
{
    if (member->key)
        vec_remove(&core->keys,
                   vec_place(&core->keys, &(struct member_key){member->key}, compare_keys));
}

void members_index(struct core *core)
{
    vec_each (member, &core->registry.members)
        file_key(core, member);
}

static struct token *find_token(const struct core *core, const char *key_or_id)
{
    vec_each (token, &core->registry.tokens)
        if (strlen(key_or_id) >= TOKEN_ID_DIGITS && str_after(token->key, key_or_id))
            return token;
    return NULL;
}

static void save_member(struct core *core, const struct member *member)
{
    *vec_push(&core->changes.registry.members) = member_copy(member);
}

static void save_token(struct core *core, const struct token *token)
{
    *vec_push(&core->changes.registry.tokens) = token_copy(token);
}

/* Takes the member, in place of any of its name. */
static const struct member *put_member(struct core *core, struct member *member)
{
    struct members *members = &core->registry.members;
    struct member *place =
        find_member(core, member->name)
            ?: vec_insert(members, vec_place(members, member->name, compare_name));

    unfile_key(core, place);
    member_done(place);
    *place = TAKE(*member);
    file_key(core, place);
    save_member(core, place);
    return place;
}

static void forget_old_tokens(struct core *core, int64_t now_ms)
{
    for (size_t i = core->registry.tokens.count; i > 0; i--) {
        struct token *token = &core->registry.tokens.items[i - 1];
        int64_t ended_ms = token->ended_ms ?: token->expires_ms;

        if (ended_ms && ended_ms < now_ms - TOKEN_MEMORY_MS) {
            strv_add(&core->changes.dropped_tokens, token->key);
            token_done(token);
            vec_remove(&core->registry.tokens, i - 1);
        }
    }
}

int core_add_token(struct core *core, struct caller caller, struct token *token, int64_t now_ms,
                   struct error *err)
{
    if (core_check_admin(core, caller, err) < 0 || token_check(token, err) < 0)
        return -1;
    forget_old_tokens(core, now_ms);
    token->made_ms = now_ms;
    core_note(core, "user %d has made the %s token %.*s", (int)caller.uid, role_names[token->role],
              TOKEN_ID_DIGITS, token->key);
    save_token(core, token);
    *vec_push(&core->registry.tokens) = TAKE(*token);
    return 0;
}

int core_list_registry(const struct core *core, struct caller caller, struct registry *registry,
                       struct error *err)
{
    if (core_check_admin(core, caller, err) < 0)
        return -1;
    *registry = registry_copy(&core->registry);
    return 0;
}

static void revoke_member(struct core *core, struct member *member, int64_t now_ms)
{
    member->revoked_ms = now_ms;
    core_note(core, "the key of %s is revoked", member->name);
    save_member(core, member);
}

static void revoke_token(struct core *core, struct token *token, int64_t now_ms)
{
    token->ended_ms = token->ended_ms ?: now_ms;
    core_note(core, "the token %.*s is revoked", TOKEN_ID_DIGITS, token->key);
    save_token(core, token);
}

int core_revoke(struct core *core, struct caller caller, const struct strv *names, int64_t now_ms,
                struct error *err)
{
    if (core_check_admin(core, caller, err) < 0)
        return -1;
    vec_each (name, names)
        if (!find_member(core, *name) && !find_token(core, *name))
            return error_set(err, ENOENT,
                             "no host or token is called '%s'; `berth token --list` shows them",
                             *name);
    vec_each (name, names) {
        if (find_member(core, *name))
            revoke_member(core, find_member(core, *name), now_ms);
        else
            revoke_token(core, find_token(core, *name), now_ms);
    }
    return 0;
}

static int check_deletion(const struct core *core, const char *name, struct error *err)
{
    const struct live_node *node = node_find(core, name);
    const struct node_config *line = config_find_node(&core->config, name);

    if (!node)
        return error_set(err, ENOENT, "Invalid node name specified\nthere is no node '%s'", name);
    if (line && str_equal(line->name, name))
        return error_set(err, EINVAL,
                         "Invalid node state specified\n%s names %s; take it out there and run "
                         "`scontrol reconfigure` first",
                         line->where, name);
    if (node->jobs.count)
        return error_set(err, EBUSY,
                         "Requested nodes are busy\n%s has jobs; drain it and wait, or cancel them",
                         name);
    if (node->connected && !core_member(core, name))
        return error_set(err, EBUSY,
                         "Requested nodes are busy\n%s is on the controller's host, and would "
                         "come straight back; stop its agent first",
                         name);
    return 0;
}

int core_delete_nodes(struct core *core, struct caller caller, const struct strv *names,
                      int64_t now_ms, struct error *err)
{
    if (core_check_admin(core, caller, err) < 0)
        return -1;
    vec_each (name, names)
        if (check_deletion(core, *name, err) < 0)
            return -1;
    vec_each (name, names) {
        if (!node_find(core, *name))
            continue; /* it was given twice */
        core_note(core, "node %s is deleted", *name);
        node_drop(core, node_find(core, *name));
        if (core_member(core, *name))
            revoke_member(core, find_member(core, *name), now_ms);
    }
    partitions_list_nodes(core);
    return 0;
}

bool core_knows_key(const struct core *core, const char *key)
{
    return find_token(core, key) || find_key(core, key);
}

const struct member *core_member_of_key(const struct core *core, const char *key, struct error *err)
{
    const struct member *member = find_key(core, key);

    if (member && !member->revoked_ms)
        return member;
    if (member)
        error_set(err, EKEYREVOKED, "the key of %s has been revoked\nJoin again with a new token.",
                  member->name);
    else
        error_set(err, EKEYREJECTED, "the key is no host's\nJoin again with a new token.");
    return NULL;
}

const struct member *core_member(const struct core *core, const char *name)
{
    const struct member *member = find_member(core, name);

    return member && !member->revoked_ms ? member : NULL;
}

const char *core_member_name(const struct core *core, const char *asked)
{
    const struct live_node *node = node_find(core, asked);
    /* A reload asks for every node, so searching the files' lines is the last resort. */
    const struct node_config *line =
        node && node->config.where ? &node->config : config_find_node(&core->config, asked);

    return line ? line->name : asked;
}

static int check_token(const struct token *token, const char *name, int64_t now_ms,
                       struct error *err)
{
    if (token_fault(token, now_ms))
        return error_set(err, EKEYEXPIRED, "the token %.*s is %s\n" NEW_TOKEN, TOKEN_ID_DIGITS,
                         token->key, token_fault(token, now_ms));
    if (!token_admits_name(token, name))
        return error_set(err, EPERM,
                         "the token %.*s is only for %s, and not for %s\n"
                         "Give this host one of those names with --node.",
                         TOKEN_ID_DIGITS, token->key, token->names, name);
    return 0;
}

/* Silence is not death: a node that has jobs is live until it is down. */
static int check_name(const struct core *core, const struct token *token, const char *name,
                      bool in_use, struct error *err)
{
    const struct member *holder = find_member(core, name);
    const struct live_node *node = node_find(core, name);

    if (holder && holder->revoked_ms >= token->made_ms)
        return error_set(err, EPERM, "%s has been revoked since the token was made\n" NEW_TOKEN,
                         name);
    if (!in_use && holder && holder->revoked_ms)
        return 0;
    if (in_use || (node && node->jobs.count && !node->verdict.down))
        return error_set(err, EBUSY,
                         "%s is live, and a token cannot replace its key\nChoose another name with "
                         "--node, or free this one with `berth token --revoke %s`.",
                         name, name);
    if (holder && holder->role != token->role)
        return error_set(err, EPERM,
                         "%s is a %s host, and the token is for a %s one\n"
                         "Free the name with `berth token --revoke %s`, and then make a token.",
                         name, role_names[holder->role], role_names[token->role], name);
    return 0;
}

const struct member *core_enrol(struct core *core, struct application application, int64_t now_ms,
                                struct error *err)
{
    struct token *token = find_token(core, application.token_key);
    const char *name = application.name;
    const struct member *holder = core_member(core, name);

    if (token && holder && str_equal(holder->key, application.key))
        return holder; /* it never got the answer */
    if (!token || core_knows_key(core, application.key)) {
        error_set(err, EINVAL, "joining takes a token and a new key");
        return NULL;
    }
    if (check_token(token, name, now_ms, err) < 0 ||
        check_name(core, token, name, application.name_in_use, err) < 0)
        return NULL;
    if (++token->uses == token->max_uses)
        token->ended_ms = now_ms;
    save_token(core, token);
    return put_member(core, &(struct member){str_copy(name), NULL, str_copy(application.key),
                                             token->role, now_ms});
}

int core_check_description(const struct core *core, const struct node *description,
                           struct error *err)
{
    const struct live_node *other =
        description->spool_id ? node_of_spool(core, description->spool_id) : NULL;
    const struct member *member = find_member(core, description->name);

    /* A node that comes with another's spool is taken for it, and gets its jobs. */
    if (other && !str_equal(other->node.name, description->name) &&
        !str_equal(other->node.name, member->former_name))
        return error_set(err, EEXIST,
                         "the spool of %s is that of %s\nIf it is a copy, empty it. If the host "
                         "has a new name, run `scontrol delete NodeName=%s`.",
                         description->name, other->node.name, other->node.name);
    return 0;
}

void members_follow_names(struct core *core)
{
    struct members *members = &core->registry.members;

    vec_each (line, &core->config.nodes) {
        struct member *member = line->host ? find_member(core, line->host) : NULL;

        if (!member || member->revoked_ms || find_member(core, line->name) ||
            config_find_node(&core->config, member->name) != line)
            continue;

        struct member renamed = *member;
        unfile_key(core, member);
        vec_remove(members, (size_t)(member - members->items));
        str_move(&renamed.former_name, renamed.name);
        renamed.name = str_copy(line->name);
        put_member(core, &renamed);
    }
}
