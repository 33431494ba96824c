#include "controller/greeting.h"

#include <errno.h>
#include <inttypes.h>

#include "base/str.h"
#include "core/members.h"

int greeting_check(const struct join *join, struct error *err)
{
    if (join->protocol < MAX(PROTOCOL_VERSION - 1, 1) || join->protocol > PROTOCOL_VERSION + 1)
        return error_set(err, EPROTO,
                         "the agent speaks protocol %" PRId64 " and the controller %d\n"
                         "Upgrade the older: they can be only one version apart.",
                         join->protocol, PROTOCOL_VERSION);
    if (!node_name_is_valid(join->name))
        return error_set(err, EINVAL, "the agent gave no valid name");
    return 0;
}

/* Most hosts have the name that they ask for, which is quicker to look up than a key. */
static const struct member *member_of(const struct core *core, const char *key, const char *asked,
                                      struct error *err)
{
    const struct member *named = core_member(core, asked);

    return named && str_equal(named->key, key) ? named : core_member_of_key(core, key, err);
}

const char *greeting_rightful_name(const struct core *core, const char *key, const char *asked,
                                   struct error *err)
{
    const struct member *member = key ? member_of(core, key, asked, err) : NULL;

    if (key && !member)
        return NULL;

    const char *name = core_member_name(core, member ? member->name : asked);
    if (!member && core_member(core, name))
        error_set(err, EEXIST,
                  "a host has joined as %s\nChoose another name with --node, or free this one "
                  "with `berth token --revoke %s`.",
                  name, name);
    else if (member && !str_equal(name, member->name))
        error_set(err, EEXIST,
                  "the configuration calls this host %s, but another has joined as that\n"
                  "Correct its NodeHostname=, or revoke both and join again.",
                  name);
    else
        return name;
    return NULL;
}
