#include "commands.h"

#include <grp.h>
#include <pwd.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/commands.h"
#include "cli/line.h"
#include "cli/output/display.h"
#include "fuzz.h"
#include "model/binding.h"
#include "os/file.h"
#include "os/socket.h"
#include "proto/frame.h"
#include "stage.h"
#include "wrap.h"

// clang-format off
static const struct command {
    const char *name;
    int (*main)(int argc, char **argv);
    const char *verbs; /* if set, the second word has to be among them */
    unsigned member;   /* in place of `main` */
} commands[] = {
    {"sbatch",   .member = FOR_SBATCH},
    {"srun",     .member = FOR_SRUN},
    {"salloc",   .member = FOR_SALLOC},
    {"sacct",    sacct_main},
    {"sacctmgr", sacctmgr_main, "add delete modify show"},
    {"scancel",  scancel_main},
    {"scontrol", scontrol_main, "create delete hold release requeue resume show suspend update"},
    {"seff",     seff_main},
    {"sinfo",    sinfo_main},
    {"sprio",    sprio_main},
    {"squeue",   squeue_main},
    {"sreport",  sreport_main},
    {"sshare",   sshare_main},
};
// clang-format on

/* A connection is a file in memory, to the end of which each answer is added. */
WRAP(int, socket_connect)(const char *path, int timeout_ms, struct error *err)
{
    return memfd_create("answers", MFD_CLOEXEC);
}

WRAP(int, frame_send)(int fd, enum message_type type, const void *body, struct error *err)
{
    AUTO(message) request = {0};
    AUTO(buf) frames = {0};
    struct stat status;

    frame_encode(&frames, type, body);
    if (frame_take(&frames, &request, err) < 0)
        return -1;

    AUTO(message) answer = stage_ask(ROOT, &request);
    frame_encode(&frames, answer.type, answer.body);
    assert(fstat(fd, &status) == 0 && pwrite(fd, frames.data, frames.length, status.st_size) > 0);
    return 0;
}

WRAP(char *, file_read)(const char *path, struct error *err)
{
    error_set(err, EACCES, "a fuzzer reads no file");
    return NULL;
}

WRAP(struct passwd *, getpwnam)(const char *name)
{
    static struct passwd alice = {"alice", "", 1000, 1000, "", "/", "/bin/sh"};

    return str_equal(name, alice.pw_name) ? &alice : NULL;
}

WRAP(struct passwd *, getpwuid)(uid_t uid)
{
    return uid == ALICE.uid ? getpwnam("alice") : NULL;
}

WRAP(struct group *, getgrnam)(const char *name)
{
    return NULL;
}

WRAP(struct group *, getgrgid)(gid_t gid)
{
    return NULL;
}

/* So that --help and --version do not exit. */
WRAP(int, options_parse)
(const struct command_line *line, int argc, char **argv, void *target, struct strv *operands,
 struct error *err)
{
    struct command_line quiet = *line;

    quiet.in_file = true;
    return REAL(options_parse)(&quiet, argc, argv, target, operands, err);
}

WRAP(bool, display_again)(const struct display *display)
{
    return false;
}

bool commands_might_exit(const char *text)
{
    AUTO(strv) pieces = {0};

    strv_split(&pieces, text, "\"'\\");

    AUTO_FREE char *unquoted = strv_join(&pieces, "");
    return strstr(unquoted, "help");
}

static void bind_tasks(enum bind_target target, const char *text)
{
    AUTO(binding) binding = {0};

    if (binding_parse(&binding, target, text, NULL) == 0 && binding.list.count)
        free(binding_format_mask(binding_entry(&binding, TASKS_MAX)));
}

static void submit(const struct job_options *options, unsigned member)
{
    struct submission job = {options->spec, .array = options->array, .hold = options->hold};
    struct step_request step = {options->job_id,
                                {"step", job.spec.demand, job.spec.time_limit_min, options->exact,
                                 options->overlap, "srun"}};

    job.spec.name = job.spec.name ?: "job";
    job.spec.kind = member == FOR_SBATCH ? JOB_BATCH : JOB_ALLOCATION;
    job.payload.script = member == FOR_SBATCH ? "#!/bin/sh\n" : NULL;
    if (options->job_id)
        stage_try(ROOT, MSG_ADD_STEP, &step);
    else
        stage_try(ROOT, options->test_only ? MSG_TEST_SUBMIT : MSG_SUBMIT, &job);
}

void commands_submit(struct job_options *options, unsigned member, const struct strv *words)
{
    struct command_line line = {
        .rows = job_option_rows, .member = member, .variable_prefixes = "-"};
    AUTO(strv) operands = {0};
    AUTO(error) err = {0};

    if (job_options_read(options, &line, (int)words->count, words->items, &operands, &err) < 0) {
        assert(err.text);
        return;
    }
    bind_tasks(BIND_CPUS, options->cpu_bind);
    bind_tasks(BIND_GPUS, options->gpu_bind);
    bind_tasks(BIND_MEMORY, options->mem_bind);
    submit(options, member);
}

static bool has_verb(const struct command *command, const char *verb)
{
    AUTO(strv) verbs = {0};

    strv_split(&verbs, command->verbs ?: "", " ");
    return !verbs.count || (verb && strv_contains(&verbs, verb));
}

void commands_run(const struct strv *words)
{
    for (const struct command *command = commands; command < commands + COUNT_OF(commands);
         command++) {
        AUTO(job_options) options = {0};

        if (!words->count || !str_equal(words->items[0], command->name) ||
            !has_verb(command, words->items[1]))
            continue;
        if (command->main)
            command->main((int)words->count, words->items);
        else
            commands_submit(&options, command->member, words);
    }
}

void commands_run_line(const char *line)
{
    AUTO(strv) words = {0};

    if (!commands_might_exit(line) && line_split(line, &words, NULL) == 0)
        commands_run(&words);
}
