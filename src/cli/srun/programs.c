#include "cli/srun/programs.h"

#include <errno.h>
#include <inttypes.h>

#include "base/str.h"
#include "model/resources.h"
#include "os/file.h"

#define BLANKS " \t\r"

static bool assign_range(struct programs *programs, char *range, struct program *program)
{
    const char *from = strsep(&range, "-");
    int64_t first, last;

    if (!str_to_int(from, 0, TASKS_MAX - 1, &first) ||
        !str_to_int(range ?: from, first, TASKS_MAX - 1, &last))
        return false;
    while (programs->by_rank.count <= (size_t)last)
        vec_push(&programs->by_rank);
    for (int64_t rank = first; rank <= last; rank++, program->offset++) {
        if (programs->by_rank.items[rank].command)
            return false;
        programs->by_rank.items[rank] = *program;
    }
    return true;
}

static bool read_line(struct programs *programs, char *line)
{
    char *rest = line + strspn(line, BLANKS), *ranks = strsep(&rest, BLANKS);

    if (*line == '#' || !*ranks)
        return true;
    if (!rest || !rest[strspn(rest, BLANKS)] || programs->for_others)
        return false;

    struct program program = {*vec_push(&programs->commands) = str_copy(rest)};
    if (str_equal(ranks, "*")) {
        programs->for_others = program.command;
        return true;
    }
    while (ranks)
        if (!assign_range(programs, strsep(&ranks, ","), &program))
            return false;
    return true;
}

/* Takes the next line off `*rest`, with those that backslashes join to it. */
static char *take_line(char **rest, int64_t *number)
{
    struct buf line = {0};

    for (bool goes_on = true; goes_on && *rest; ++*number) {
        const char *piece = strsep(rest, "\n");
        size_t length = strlen(piece);

        goes_on = length && piece[length - 1] == '\\';
        buf_add(&line, piece, length - goes_on);
    }
    return buf_take(&line);
}

int programs_read(struct programs *programs, const char *path, struct error *err)
{
    AUTO_FREE char *text = file_read(path, err);
    int64_t number = 0;

    if (!text)
        return error_set(err, err->code, "Could not open multi_prog config file %s\n%s", path,
                         strerror(err->code));
    programs->path = str_copy(path);
    for (char *rest = text; rest;) {
        AUTO_FREE char *line = take_line(&rest, &number);

        if (!read_line(programs, line))
            return error_set(err, EINVAL,
                             "Line %" PRId64 " of configuration file %s invalid\n"
                             "Write ranks such as 0,2-5 and then a command. Name each rank once, "
                             "and put * last.",
                             number, path);
    }
    return 0;
}

static struct program program_of(const struct programs *programs, int64_t rank)
{
    if ((size_t)rank < programs->by_rank.count && programs->by_rank.items[rank].command)
        return programs->by_rank.items[rank];
    return (struct program){programs->for_others, rank};
}

int programs_check(const struct programs *programs, int64_t task_count, struct error *err)
{
    if (programs->by_rank.count > (size_t)task_count)
        return error_set(err, EINVAL,
                         "Invalid task id, %zu >= ntasks\n%s names it, but the step has %" PRId64
                         " task%s. Give it more with -n.",
                         programs->by_rank.count - 1, programs->path, task_count,
                         str_plural(task_count));
    for (int64_t rank = 0; rank < task_count; rank++)
        if (!program_of(programs, rank).command)
            return error_set(err, EINVAL,
                             "Configuration file %s invalid, no record for task id %" PRId64,
                             programs->path, rank);
    return 0;
}

/* Single quotes and backslashes take characters as they are. */
static char *take_word(const char **text, int64_t rank, int64_t offset)
{
    struct buf word = {0};
    const char *c = *text;

    for (bool quoted = false; *c && (quoted || !strchr(BLANKS, *c)); c++) {
        if (*c == '\'')
            quoted = !quoted;
        else if (!quoted && *c == '\\' && c[1])
            buf_add_char(&word, *++c);
        else if (!quoted && *c == '%' && (c[1] == 't' || c[1] == 'o'))
            buf_printf(&word, "%" PRId64, *++c == 't' ? rank : offset);
        else
            buf_add_char(&word, *c);
    }
    *text = c;
    return buf_take(&word);
}

struct strv programs_command(const struct programs *programs, int64_t rank)
{
    struct program program = program_of(programs, rank);
    struct strv args = {0};

    for (const char *text = program.command; *(text += strspn(text, BLANKS));)
        *vec_push(&args) = take_word(&text, rank, program.offset);
    return args;
}

void programs_done(struct programs *programs)
{
    free(TAKE(programs->path));
    strv_done(&programs->commands);
    vec_free(&programs->by_rank);
}
