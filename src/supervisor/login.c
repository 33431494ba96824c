#include "supervisor/login.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/env.h"
#include "base/str.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/spawn.h"
#include "supervisor/notice.h"

/* It parts the variables from whatever the profile prints. The command suits csh and fish too. */
#define MARK "berth-login-environment"
#define COMMAND "/bin/echo " MARK "; exec /usr/bin/env -0"

enum {
    OUTPUT_MAX_BYTES = 8 << 20,
    POLL_MS = 2,
};

/* What login(1) gives a shell. */
static struct strv first_variables(void)
{
    const struct passwd *user = getpwuid(getuid());
    struct strv env = {0};

    env_set(&env, "PATH", "/usr/local/bin:/usr/bin:/bin");
    env_set(&env, "SHELL", user && *user->pw_shell ? user->pw_shell : "/bin/sh");
    env_set(&env, "HOME", user ? user->pw_dir : "/");
    env_set(&env, "USER", user ? user->pw_name : NULL);
    env_set(&env, "LOGNAME", user ? user->pw_name : NULL);
    return env;
}

static _Noreturn void become_shell(const struct strv *env, bool logs_in, int output_fd)
{
    const char *shell = env_get(env, "SHELL");
    char *name = str_format("%s%s", logs_in ? "-" : "", basename(shell));
    int null_fd = open("/dev/null", O_RDWR | O_CLOEXEC);

    setsid();
    dup2(null_fd, STDIN_FILENO);
    dup2(output_fd, STDOUT_FILENO);
    dup2(null_fd, STDERR_FILENO);
    if (chdir(env_get(env, "HOME")) == 0 || chdir("/") == 0)
        execve(shell, (char *[]){name, "-c", COMMAND, NULL}, env->items);
    _exit(127);
}

static int run_shell(const struct strv *env, bool logs_in, int64_t timeout_ms, struct buf *output,
                     struct error *err)
{
    AUTO_CLOSE int output_fd = memfd_create("login", MFD_CLOEXEC);
    int64_t deadline_ms = clock_steady_ms() + timeout_ms;
    pid_t pid = output_fd < 0 ? -1 : fork();

    if (pid == 0)
        become_shell(env, logs_in, output_fd);
    if (pid < 0)
        return error_sys(err, "cannot start a shell");
    while (waitpid(pid, NULL, WNOHANG) == 0) {
        if (!clock_until(deadline_ms)) {
            kill(-pid, SIGKILL);
            return error_set(err, ETIMEDOUT,
                             "%s was still starting after %" PRId64 " s\nLook for what waits in "
                             "its profile, or allow more time with --get-user-env=SECONDS.",
                             env_get(env, "SHELL"), timeout_ms / 1000);
        }
        clock_sleep(POLL_MS);
    }
    lseek(output_fd, 0, SEEK_SET);
    return file_read_fd(output_fd, OUTPUT_MAX_BYTES, output, err);
}

/* Berth need not be installed, and the job has to find the srun that belongs to its cluster. */
static void add_own_commands(struct strv *env)
{
    AUTO_FREE char *own_dir = spawn_own_dir(NULL);
    const char *path = env_get(env, "PATH") ?: "/usr/bin:/bin";
    AUTO(strv) dirs = {0};

    strv_split(&dirs, path, ":");
    if (own_dir && !strv_contains(&dirs, own_dir))
        env_move(env, "PATH", str_format("%s:%s", own_dir, path));
}

/* A service's account has one of these instead. */
static bool is_a_shell(const char *path)
{
    return !str_equal(basename(path), "nologin") && !str_equal(basename(path), "false");
}

int login_fetch(struct strv *env, const char *how, int64_t timeout_ms, struct error *err)
{
    static const char *const of_that_shell[] = {"_", "OLDPWD", "PWD", "SHLVL"};
    AUTO(strv) login = first_variables();
    AUTO(buf) output = {0};
    int64_t given_ms = MIN(MAX(strtol(how, NULL, 10), 0), INT32_MAX) * 1000;

    if (run_shell(&login, !strpbrk(how, "sS"), given_ms ?: timeout_ms, &output, err) < 0)
        return error_wrap(err, "cannot get the login environment");

    const char *mark = memmem(buf_text(&output), output.length, MARK "\n", sizeof MARK);
    if (mark)
        env_unpack(&login, mark + sizeof MARK,
                   output.length - (size_t)(mark - output.data) - sizeof MARK);
    else if (is_a_shell(env_get(&login, "SHELL")))
        dprintf(STDERR_FILENO,
                NOTICE_PREFIX "%s left its profile early; going on with no login environment\n",
                env_get(&login, "SHELL"));
    for (size_t i = 0; i < COUNT_OF(of_that_shell); i++)
        env_set(&login, of_that_shell[i], NULL);
    add_own_commands(&login);
    *env = TAKE(login);
    return 0;
}
