#include "os/identity.h"

#include <errno.h>
#include <grp.h>
#include <linux/keyctl.h>
#include <pwd.h>
#include <sys/fsuid.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/str.h"

struct identity identity_look_up(uid_t uid, gid_t gid)
{
    const struct passwd *entry = getpwuid(uid);
    struct identity identity = {uid, gid, entry ? str_copy(entry->pw_name) : str_format("%u", uid)};

    if (!entry) {
        identity.is_in_group = !getgrgid(gid);
        return identity;
    }

    gid_t primary = entry->pw_gid;
    int count = 32;
    do
        identity.groups.items = mem_resize(identity.groups.items, (size_t)count, sizeof(gid_t));
    while (getgrouplist(identity.name, primary, identity.groups.items, &count) < 0);
    identity.groups.count = identity.groups.capacity = (size_t)count;
    vec_each (group, &identity.groups)
        identity.is_in_group |= *group == gid;
    return identity;
}

void identity_done(struct identity *identity)
{
    free(TAKE(identity->name));
    vec_free(&identity->groups);
}

/* Whoever inherits a session keyring can read its keys. Where keyctl is forbidden, nobody can. */
static int leave_keyring(struct error *err)
{
    if (syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, NULL) < 0 &&
        (errno == EDQUOT || errno == ENOMEM))
        return error_sys(err, "cannot make a session keyring");
    return 0;
}

int identity_assume(const struct identity *identity, struct error *err)
{
    uid_t uid = identity->uid;
    gid_t gid = identity->gid;

    if (geteuid() != 0 && geteuid() == uid)
        return 0;
    /* While still root, since a user's quota is only 200 keys. */
    if (uid != 0 && leave_keyring(err) < 0)
        return -1;
    /* In a user namespace that forbids setgroups(), root's own jobs keep the groups they have. */
    if ((setgroups(identity->groups.count, identity->groups.items) < 0 && uid != 0) ||
        setresgid(gid, gid, gid) < 0 || setresuid(uid, uid, uid) < 0)
        return error_sys(err, "cannot become the user %s", identity->name);
    if (uid != 0) /* as a login does */
        syscall(SYS_keyctl, KEYCTL_LINK, KEY_SPEC_USER_KEYRING, KEY_SPEC_SESSION_KEYRING);
    return 0;
}

struct guise guise_of(uid_t uid)
{
    return (struct guise){(uid_t)setfsuid(uid)};
}

void guise_done(struct guise *guise)
{
    setfsuid(guise->before);
}
