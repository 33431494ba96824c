#include "doctor/install.h"

#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/str.h"
#include "conf/words.h"
#include "doctor/release.h"
#include "os/file.h"
#include "os/spawn.h"

enum {
    ANSWER_MS = 3000,
    LIBRARY_MAX_BYTES = 64 << 20,
};

/* Berth's commands have the same names, and are links to `berth`. */
static char *find_daemon(void)
{
    AUTO(strv) dirs = {0};

    strv_split(&dirs, getenv("PATH") ?: "", ":");
    strv_split(&dirs, "/usr/local/sbin:/usr/sbin", ":");
    vec_each (dir, &dirs) {
        for (const char *const *name = WORDS("slurmd", "slurmctld"); *name; name++) {
            AUTO_FREE char *path = str_format("%s/%s", *dir, *name);
            AUTO_FREE char *real = **dir == '/' ? realpath(path, NULL) : NULL;

            if (real && access(real, X_OK) == 0 && !str_equal(strrchr(real, '/'), "/berth"))
                return TAKE(real);
        }
    }
    return NULL;
}

/* A Slurm program that finds no configuration asks DNS for a controller, so it is given one. */
static int ask_release(const char *daemon)
{
    char *argv[] = {(char *)daemon, "-V", NULL}, answer[128] = "";
    AUTO_FREE char *libraries =
        str_format("LD_LIBRARY_PATH=%s", getenv("LD_LIBRARY_PATH") ?: "/lib");
    char *env[] = {"SLURM_CONF=/dev/null", libraries, NULL};
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) < 0)
        return 0;

    AUTO_CLOSE int ours = ends[0], theirs = ends[1];
    pid_t pid = spawn(&(struct spawn){argv, env, theirs, -1}, NULL);
    if (pid < 0)
        return 0;
    fd_close_at(&theirs);

    bool has_answered = poll(&(struct pollfd){ours, POLLIN}, 1, ANSWER_MS) > 0 &&
                        read(ours, answer, sizeof answer - 1) > 0;
    kill(pid, SIGKILL);
    waitpid(pid, NULL, WNOHANG);
    return has_answered && str_after(answer, "slurm") ? release_parse(answer) : 0;
}

/* Such as lib64/slurm, or Debian's lib/x86_64-linux-gnu/slurm-wlm. */
static void find_plugin_dirs(struct install *install)
{
    AUTO_FREE char *bin = file_parent(install->daemon);
    AUTO_FREE char *prefix = file_parent(bin);
    AUTO_FREE char *pattern = str_format("%s/lib{,64,/*-linux-*}/slurm*/gres_gpu.so", prefix);
    glob_t matches = {0};

    if (glob(pattern, GLOB_BRACE, NULL, &matches) == 0)
        *vec_push(&install->plugin_dirs) = file_parent(matches.gl_pathv[0]);
    globfree(&matches);
}

struct install install_find(const char *plugin_dirs)
{
    struct install install = {find_daemon()};

    if (!install.daemon)
        return install;
    install.release = ask_release(install.daemon);
    strv_split(&install.plugin_dirs, plugin_dirs, ":");
    if (!install.plugin_dirs.count)
        find_plugin_dirs(&install);
    return install;
}

static char *find_in_plugin_dirs(const struct install *install, const char *name)
{
    vec_each (dir, &install->plugin_dirs) {
        AUTO_FREE char *path = str_format("%s/%s.so", *dir, name);

        if (access(path, F_OK) == 0)
            return TAKE(path);
    }
    return NULL;
}

bool install_lacks_plugin(const struct install *install, const char *name)
{
    AUTO_FREE char *path = find_in_plugin_dirs(install, name);

    return install->plugin_dirs.count && !path;
}

bool install_mentions(const struct install *install, const char *string)
{
    AUTO_FREE char *path = find_in_plugin_dirs(install, "libslurmfull");
    AUTO_CLOSE int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    AUTO(buf) bytes = {0};

    return fd >= 0 && file_read_fd(fd, LIBRARY_MAX_BYTES, &bytes, NULL) == 0 &&
           memmem(buf_text(&bytes), bytes.length, string, strlen(string) + 1);
}

void install_done(struct install *install)
{
    free(install->daemon);
    strv_done(&install->plugin_dirs);
}
