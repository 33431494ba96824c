#include "client/names.h"

#include <errno.h>
#include <grp.h>
#include <inttypes.h>
#include <pwd.h>

#include "base/str.h"
#include "base/strv.h"

static char *look_up(bool is_group, int64_t id)
{
    const struct passwd *user = is_group ? NULL : getpwuid((uid_t)id);
    const struct group *group = is_group ? getgrgid((gid_t)id) : NULL;

    if (!user && !group)
        return str_format("%" PRId64, id);
    return str_copy(user ? user->pw_name : group->gr_name);
}

static const char *name_of(struct names *names, bool is_group, int64_t id)
{
    vec_each (known, names)
        if (known->id == id && known->is_group == is_group)
            return known->name;

    char *name = look_up(is_group, id);
    *vec_push(names) = (struct known_name){is_group, id, name};
    return name;
}

const char *names_user(struct names *names, int64_t uid)
{
    return name_of(names, false, uid);
}

const char *names_group(struct names *names, int64_t gid)
{
    return name_of(names, true, gid);
}

void names_done(struct names *names)
{
    vec_each (known, names)
        free(known->name);
    vec_free(names);
}

int64_t names_find_uid(const char *user)
{
    const struct passwd *account = getpwnam(user);
    int64_t uid;

    if (account)
        return account->pw_uid;
    return str_to_int(user, 0, UINT32_MAX, &uid) ? uid : -1;
}

int64_t names_find_gid(const char *group)
{
    const struct group *entry = getgrnam(group);
    int64_t gid;

    if (entry)
        return entry->gr_gid;
    return str_to_int(group, 0, UINT32_MAX, &gid) ? gid : -1;
}

int names_add_uids(struct ints *uids, const char *list, struct error *err)
{
    AUTO(strv) users = {0};

    strv_split(&users, list, ",");
    vec_each (user, &users)
        if ((*vec_push(uids) = names_find_uid(*user)) < 0)
            return error_set(err, ERANGE, "Invalid user name: %s", *user);
    return 0;
}
