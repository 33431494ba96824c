#include "controller/loading.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "base/str.h"
#include "conf/conf.h"
#include "os/file.h"

#define FIRST_LINE \
    "# Written by Berth: the settings in force. Changes to this file have no effect.\n"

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

static int write_copy(const char *path, const struct config *config, struct error *err)
{
    AUTO_FREE char *old = file_read(path, NULL);
    AUTO_FREE char *text = str_format(FIRST_LINE "%s", config->text);

    if (config->path && is_same_file(path, config->path))
        return 0; /* the admin keeps the original there, and it serves as well */
    if (old && *old && !str_after(old, FIRST_LINE))
        return error_set(err, EEXIST,
                         "%s was not written by Berth, which keeps a file of its own there\n"
                         "Use it with --conf, move it away, or choose another place with --dir.",
                         path);
    return file_replace(path, text, 0644, false, err);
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

    if (loaded.settings.admin_user)
        add_user(&loaded.admin_uids, loaded.settings.admin_user);
    vec_each (partition, &loaded.partitions)
        look_up_groups(partition, &loaded.warnings);
    if (write_copy(layout->conf, &loaded, err) < 0)
        return -1;
    *config = TAKE(loaded);
    return 0;
}
