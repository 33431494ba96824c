#include "os/layout.h"

#include <errno.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/str.h"
#include "os/file.h"
#include "os/identity.h"

#define ADDRESS_NAME "address"
#define CONF_FIRST_LINE \
    "# Written by Berth: the settings in force. Changes to this file have no effect."

/* The XDG specification has relative paths ignored. */
static const char *absolute_variable(const char *name)
{
    const char *value = getenv(name);

    return value && *value == '/' ? value : NULL;
}

/*
 * `name` in the directory that the variable gives, or else in ~/`usual`. NULL if there is no home.
 */
static char *personal_path(const char *variable, const char *usual, const char *name)
{
    const char *dir = absolute_variable(variable);
    const char *home = absolute_variable("HOME");

    if (dir)
        return str_format("%s/%s", dir, name);

    const struct passwd *entry = home ? NULL : getpwuid(geteuid());
    if (entry)
        home = entry->pw_dir;
    return home ? str_format("%s/%s/%s", home, usual, name) : NULL;
}

static char *personal_data_dir(void)
{
    return personal_path("XDG_STATE_HOME", ".local/state", "berth");
}

static bool has_socket(const char *run_dir)
{
    AUTO_FREE char *path = run_dir ? str_format("%s/" LAYOUT_SOCKET_NAME, run_dir) : NULL;

    return path && access(path, F_OK) == 0;
}

/* A cluster that was started without XDG_RUNTIME_DIR, as from cron, runs in its data directory. */
static char *personal_run_dir(void)
{
    const char *runtime_dir = absolute_variable("XDG_RUNTIME_DIR");
    AUTO_FREE char *data_dir = personal_data_dir();

    /* After su, the variable may still name another user's directory. */
    if (!runtime_dir || access(runtime_dir, W_OK) < 0 || has_socket(data_dir))
        return TAKE(data_dir);
    return str_format("%s/berth", runtime_dir);
}

/* Root, if there is no such file. */
static uid_t owner_of(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 ? status.st_uid : 0;
}

static int choose_roots(struct layout *layout, const char *dir, struct error *err)
{
    if (dir && !*dir)
        return error_set(err, EINVAL, "--dir is empty; give a directory, or leave the option out");
    if (dir) {
        layout->run_dir = realpath(dir, NULL) ?: file_absolute(dir, err);
        layout->data_dir = str_copy(layout->run_dir);
        return layout->run_dir ? 0 : -1;
    }
    if (geteuid() == 0 || geteuid() == owner_of(LAYOUT_SYSTEM_DATA_DIR)) {
        layout->is_shared = true;
        layout->owner = owner_of(LAYOUT_SYSTEM_DATA_DIR);
        layout->run_dir = str_copy(LAYOUT_SYSTEM_RUN_DIR);
        layout->data_dir = str_copy(LAYOUT_SYSTEM_DATA_DIR);
        layout->default_conf = str_copy("/etc/berth/" LAYOUT_CONF_NAME);
        return 0;
    }
    if (!(layout->data_dir = personal_data_dir()))
        return error_set(err, ENOENT, "you have no home directory; choose a place with --dir");
    layout->run_dir = personal_run_dir();
    layout->default_conf = personal_path("XDG_CONFIG_HOME", ".config", "berth/" LAYOUT_CONF_NAME);
    return 0;
}

int layout_init(struct layout *layout, const char *dir, struct error *err)
{
    *layout = (struct layout){.is_shared = geteuid() == 0, .owner = geteuid()};
    if (choose_roots(layout, dir, err) < 0)
        return -1;

    AUTO_FREE char *conf_dir = layout->default_conf ? file_parent(layout->default_conf) : NULL;
    layout->token = str_format("%s/token", conf_dir ?: layout->data_dir);
    layout->conf = str_format("%s/" LAYOUT_CONF_NAME, layout->run_dir);
    layout->client_socket = str_format("%s/" LAYOUT_SOCKET_NAME, layout->run_dir);
    layout->agent_dir = str_format("%s/private", layout->run_dir);
    layout->agent_socket = str_format("%s/agent.sock", layout->agent_dir);
    layout->state_dir = str_format("%s/state", layout->data_dir);
    layout->membership = str_format("%s/membership.json", layout->state_dir);
    layout->restore_dir = str_format("%s/restoring", layout->state_dir);
    layout->spool_dir = str_format("%s/spool", layout->data_dir);
    layout->log_dir = str_format("%s/log", layout->data_dir);
    layout->device_dir = str_format("%s/dev", layout->data_dir);
    return 0;
}

void layout_done(struct layout *layout)
{
    free(layout->run_dir);
    free(layout->data_dir);
    free(layout->default_conf);
    free(layout->token);
    free(layout->conf);
    free(layout->client_socket);
    free(layout->agent_dir);
    free(layout->agent_socket);
    free(layout->state_dir);
    free(layout->membership);
    free(layout->restore_dir);
    free(layout->spool_dir);
    free(layout->log_dir);
    free(layout->device_dir);
    *layout = (struct layout){0};
}

void layout_entrust(struct layout *layout, uid_t user)
{
    if ((geteuid() == 0 || geteuid() == user) && owner_of(layout->data_dir) == user) {
        layout->is_shared = true;
        layout->owner = user;
    }
}

/* A directory that is the owner's alone to write, and has exactly this mode. */
static int claim(const char *path, uid_t owner, mode_t mode, struct error *err)
{
    IN_GUISE_OF(owner);
    AUTO_FREE char *parent = file_parent(path);
    struct stat status;

    if (file_make_dirs(path, mode, err) < 0)
        return -1;
    if (lstat(path, &status) < 0)
        return error_sys(err, "cannot examine %s", path);
    if (status.st_uid == 0 && owner != 0 && owner_of(parent) == owner)
        return error_set(err, EPERM,
                         "%s is root's, but the controller is to run as user %u\n"
                         "Stop the daemons, and hand it over with `chown -R %u %s`.",
                         path, owner, owner, path);
    if (!S_ISDIR(status.st_mode) || status.st_uid != owner)
        return error_set(err, EPERM,
                         "%s is not a directory that you own\n"
                         "Start the cluster as its owner, or choose another place with --dir.",
                         path);
    if ((status.st_mode & ALLPERMS) != mode && chmod(path, mode) < 0)
        return error_sys(err, "cannot set the mode of %s", path);
    return 0;
}

/* An empty directory, as from mktemp, becomes the cluster's. One with other uses keeps its mode. */
static int make_root(const char *path, mode_t mode, struct error *err)
{
    AUTO(strv) names = {0};

    if (file_make_dirs(path, 0755, err) < 0 || file_list_dir(path, &names, err) < 0)
        return -1;
    if (!names.count)
        chmod(path, mode);
    return 0;
}

static bool exists(const char *dir, const char *name)
{
    AUTO_FREE char *path = str_format("%s/%s", dir, name);

    return access(path, F_OK) == 0;
}

static bool is_in_use(const struct layout *layout)
{
    return exists(layout->log_dir, "controller.log") || exists(layout->log_dir, "agent.log") ||
           exists(layout->spool_dir, "format.json") || layout_has_controller(layout) ||
           access(layout->restore_dir, F_OK) == 0 || access(layout->agent_socket, F_OK) == 0;
}

/* The folders have common names, and their modes are about to be set. */
static int check_unused(const struct layout *layout, struct error *err)
{
    const char *const dirs[] = {layout->agent_dir, layout->state_dir, layout->spool_dir,
                                layout->log_dir, layout->device_dir};

    for (size_t i = 0; i < COUNT_OF(dirs); i++) {
        AUTO(strv) names = {0};

        /* In this order, since another `berth up` may be filling them at this moment. */
        if (file_list_dir(dirs[i], &names, NULL) == 0 && names.count && !is_in_use(layout))
            return error_set(
                err, EEXIST,
                "%s holds files that are not Berth's\nGive --dir a directory of its own.", dirs[i]);
    }
    return 0;
}

/* The system's is gone after each boot, and only root can make it again. */
static int make_run_dir(const struct layout *layout, mode_t mode, struct error *err)
{
    if (make_root(layout->run_dir, mode, err) < 0)
        return layout->is_shared && geteuid() != 0
                   ? error_hint(err, "Have root make it for this user at each boot, as "
                                     "RuntimeDirectory= in a unit does.")
                   : -1;
    if (geteuid() != layout->owner && chown(layout->run_dir, layout->owner, (gid_t)-1) < 0)
        return error_sys(err, "cannot give %s to the controller's user", layout->run_dir);
    return 0;
}

int layout_create(const struct layout *layout, struct error *err)
{
    /* A shared cluster's jobs run as other users, who must reach their scripts. */
    mode_t mode = layout->is_shared ? 0755 : 0700;
    uid_t owner = layout->owner;

    if (check_unused(layout, err) < 0 || make_run_dir(layout, mode, err) < 0 ||
        make_root(layout->data_dir, mode, err) < 0 ||
        claim(layout->agent_dir, owner, 0700, err) < 0 ||
        claim(layout->state_dir, owner, 0700, err) < 0 ||
        claim(layout->log_dir, owner, 0700, err) < 0)
        return -1;
    if (layout->is_shared && geteuid() != 0)
        return 0; /* the rest is the agent's */
    return claim(layout->spool_dir, geteuid(), mode & 0711, err)
               ?: claim(layout->device_dir, geteuid(), mode, err);
}

char *layout_pid_file(const struct layout *layout, const char *daemon)
{
    return str_format("%s/%s.pid", layout->run_dir, daemon);
}

char *layout_log_file(const struct layout *layout, const char *daemon)
{
    return str_format("%s/%s.log", layout->log_dir, daemon);
}

int layout_open_log(const struct layout *layout, const char *daemon, struct error *err)
{
    IN_GUISE_OF(layout->owner);
    AUTO_FREE char *path = layout_log_file(layout, daemon);

    return file_open_output(path, false, err);
}

bool layout_has_controller(const struct layout *layout)
{
    return exists(layout->state_dir, "berth.db");
}

bool layout_has_joined(const struct layout *layout)
{
    return access(layout->membership, F_OK) == 0;
}

bool layout_is_conf_copy(const char *path)
{
    AUTO_FREE char *text = file_read(path, NULL);

    return text && str_after(text, CONF_FIRST_LINE);
}

int layout_write_conf(const struct layout *layout, const char *text, struct error *err)
{
    AUTO_FREE char *old = file_read(layout->conf, NULL);
    AUTO_FREE char *whole = str_format(CONF_FIRST_LINE "\n%s", text);

    if (old && *old && !str_after(old, CONF_FIRST_LINE))
        return error_set(err, EEXIST,
                         "%s was not written by Berth, which keeps a file of its own there\n"
                         "Use it with --conf, move it away, or choose another place with --dir.",
                         layout->conf);
    return file_replace(layout->conf, whole, 0644, false, err);
}

char *layout_read_address(const char *run_dir)
{
    AUTO_FREE char *path = str_format("%s/" ADDRESS_NAME, run_dir);

    return file_read(path, NULL);
}

int layout_write_address(const struct layout *layout, const char *address, struct error *err)
{
    AUTO_FREE char *path = str_format("%s/" ADDRESS_NAME, layout->run_dir);
    AUTO_FREE char *line = address ? str_format("%s\n", address) : NULL;

    if (line)
        return file_replace(path, line, 0644, false, err);
    return unlink(path) < 0 && errno != ENOENT ? error_sys(err, "cannot remove %s", path) : 0;
}

char *layout_selected_run_dir(void)
{
    static const char *const stock_dirs[] = {"/etc/slurm", "/etc/slurm-llnl", "/usr/local/etc"};
    const char *conf = getenv("SLURM_CONF");
    AUTO_FREE char *dir = conf && *conf ? file_parent(conf) : NULL;

    for (size_t i = 0; i < COUNT_OF(stock_dirs); i++)
        if (str_equal(dir, stock_dirs[i]))
            return NULL;
    return TAKE(dir);
}

char *layout_find_run_dir(void)
{
    char *selected = layout_selected_run_dir();

    if (selected)
        return selected;

    AUTO_FREE char *personal = geteuid() == 0 ? NULL : personal_run_dir();
    return has_socket(personal) ? TAKE(personal) : str_copy(LAYOUT_SYSTEM_RUN_DIR);
}
