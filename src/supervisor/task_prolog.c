#include "supervisor/task_prolog.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/env.h"
#include "base/str.h"
#include "os/file.h"

enum {
    OUTPUT_MAX_BYTES = 4 << 20
};

static void obey(const char *line, struct strv *env)
{
    const char *text = line + strspn(line, " \t"), *rest;

    if ((rest = str_after(text, "print ")))
        dprintf(STDOUT_FILENO, "%s\n", rest + strspn(rest, " \t"));
    else if (((rest = str_after(text, "export ")) && strchr(rest, '=')) ||
             (rest = str_after(text, "unset ")))
        env_apply(env, rest + strspn(rest, " \t"));
}

/* Its output goes to a file in memory: a pipe would stay open in whatever it leaves running. */
static int run(char *program, char *const *env, int output_fd, struct error *err)
{
    pid_t pid = output_fd < 0 ? -1 : fork();
    int status;

    if (pid == 0) {
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(output_fd, STDOUT_FILENO);
        execve(program, (char *[]){program, NULL}, env);
        perror(program);
        _exit(127);
    }
    if (pid < 0 || waitpid(pid, &status, 0) < 0)
        return error_sys(err, "cannot run the TaskProlog %s", program);
    if (status != 0)
        return error_set(err, ECHILD, "TaskProlog failed status=%d: %s",
                         WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), program);
    return 0;
}

int task_prolog_run(char *program, struct strv *env, struct error *err)
{
    AUTO_CLOSE int output_fd = memfd_create("task-prolog", MFD_CLOEXEC);
    AUTO(buf) output = {0};
    AUTO(strv) lines = {0};

    env_apply(env, "SLURM_SCRIPT_CONTEXT=prolog_task");
    if (run(program, env->items, output_fd, err) < 0)
        return -1;
    env_apply(env, "SLURM_SCRIPT_CONTEXT");
    lseek(output_fd, 0, SEEK_SET);
    if (file_read_fd(output_fd, OUTPUT_MAX_BYTES, &output, err) < 0)
        return error_wrap(err, "cannot read the output of %s", program);
    strv_split(&lines, buf_text(&output), "\n");
    vec_each (line, &lines)
        obey(*line, env);
    return 0;
}
