#include "controller/loading.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "base/str.h"
#include "conf/conf.h"

static bool add_user(struct ints *uids, const char *name)
{
    const struct passwd *user = getpwnam(name);

    if (user)
        *vec_push(uids) = user->pw_uid;
    return user != NULL;
}

static void look_up_groups(struct partition *partition, struct strv *warnings)
{
    vec_each (name, &partition->allow_groups) {
        const struct group *group = getgrnam(*name);
        AUTO(strv) members = {0};

        if (!group) {
            strv_addf(warnings,
                      "%s: AllowGroups names '%s', which is not a group here and so admits nobody",
                      partition->where, *name);
            continue;
        }
        *vec_push(&partition->allow_gids) = group->gr_gid;
        strv_add_all(&members, group->gr_mem);
        vec_each (member, &members)
            add_user(&partition->allow_uids, *member);
    }
}

static bool is_same_file(const char *a, const char *b)
{
    AUTO_FREE char *first = realpath(a, NULL), *second = realpath(b, NULL);

    return first && str_equal(first, second);
}

static int write_copy(const struct layout *layout, const struct config *config, struct error *err)
{
    /* If the admin keeps the original there, it serves as well. */
    return config->path && is_same_file(layout->conf, config->path)
               ? 0
               : layout_write_conf(layout, config->text, err);
}

int loading_read(const struct layout *layout, const char *path, struct config *config,
                 struct error *err)
{
    AUTO(config) loaded = {0};

    if (!path && layout->default_conf && access(layout->default_conf, F_OK) == 0)
        path = layout->default_conf;
    if (!path)
        loaded = conf_default();
    else if (conf_load(path, &loaded, err) < 0)
        return -1;

    *vec_push(&loaded.admin_uids) = layout->owner;
    if (loaded.settings.admin_user)
        add_user(&loaded.admin_uids, loaded.settings.admin_user);
    vec_each (partition, &loaded.partitions)
        look_up_groups(partition, &loaded.warnings);
    if (write_copy(layout, &loaded, err) < 0)
        return -1;
    *config = TAKE(loaded);
    return 0;
}
