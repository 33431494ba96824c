#include "os/identity.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "base/str.h"

struct identity identity_look_up(uid_t uid, gid_t gid)
{
    const struct passwd *entry = getpwuid(uid);
    struct identity identity = {uid, gid, entry ? str_copy(entry->pw_name) : str_format("%u", uid)};

    if (!entry)
        return identity;

    gid_t primary = entry->pw_gid;
    int count = 32;
    do
        identity.groups.items = mem_resize(identity.groups.items, (size_t)count, sizeof(gid_t));
    while (getgrouplist(identity.name, primary, identity.groups.items, &count) < 0);
    identity.groups.count = identity.groups.capacity = (size_t)count;
    return identity;
}

void identity_done(struct identity *identity)
{
    free(TAKE(identity->name));
    vec_free(&identity->groups);
}

int identity_assume(const struct identity *identity, struct error *err)
{
    uid_t uid = identity->uid;
    gid_t gid = identity->gid;

    if (geteuid() != 0 && geteuid() == uid)
        return 0;
    /* In a user namespace that forbids setgroups(), root's own jobs keep the groups they have. */
    if ((setgroups(identity->groups.count, identity->groups.items) < 0 && uid != 0) ||
        setresgid(gid, gid, gid) < 0 || setresuid(uid, uid, uid) < 0)
        return error_sys(err, "cannot become the user %s", identity->name);
    return 0;
}
