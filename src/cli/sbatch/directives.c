#include "cli/sbatch/directives.h"

#include <errno.h>
#include <string.h>

#include "base/str.h"
#include "cli/line.h"
#include "cli/sbatch/pbs.h"

static const struct command_line directive_line = {
    .rows = job_option_rows,
    .member = FOR_SBATCH,
    .note = job_options_note,
    .stop_at_operand = true,
    .in_file = true,
};

/* Takes the first line off `*text`. NULL once there are none. */
static char *take_line(const char **text)
{
    const char *start = *text, *end = strchrnul(start, '\n');

    *text = *end ? end + 1 : end;
    return *start ? str_copy_n(start, (size_t)(end - start)) : NULL;
}

static int refuse_operand(const char *word, struct error *err)
{
    if (!strcasecmp(word, "hetjob") || !strcasecmp(word, "packjob") || str_equal(word, ":"))
        return job_options_refuse_hetjob(err);
    return error_set(err, ERANGE,
                     "Invalid directive found in batch script: %s\nA directive holds only options. "
                     "Quote a value that has blanks, and put none around `=`.",
                     word);
}

/* `text` is what follows the line's marker. */
static int apply_line(const char *text, struct job_options *options, struct error *err)
{
    AUTO(strv) words = {0}, operands = {0};

    strv_add(&words, "sbatch");
    if (line_split(text, &words, err) < 0 ||
        options_parse(&directive_line, (int)words.count, words.items, options, &operands, err) < 0)
        return -1;
    if (operands.count)
        return refuse_operand(operands.items[0], err);
    if (options->wrap)
        return error_set(err, ERANGE,
                         "--wrap cannot be a directive\nPut the command in the script itself.");
    return 0;
}

int directives_apply(const char *text, const char *file, struct job_options *options,
                     struct error *err)
{
    for (int number = 1;; number++) {
        AUTO_FREE char *line = take_line(&text);

        if (!line || !strchr("#", line[strspn(line, LINE_BLANKS)]))
            return 0;

        /* #SLURM is the marker's old spelling. */
        const char *rest = str_after(line, "#SBATCH") ?: str_after(line, "#SLURM");
        if (rest && apply_line(rest, options, err) < 0)
            return error_hint(err, "%s:%d: %s", file, number, line);
    }
}

/* What follows `marker` in a line that goes on with an option, or NULL. */
static const char *options_after(const char *line, const char *marker)
{
    const char *rest = str_after(line, marker);

    return rest && rest[strspn(rest, LINE_BLANKS)] == '-' ? rest : NULL;
}

static int apply_foreign_line(const char *line, struct job_options *options, struct error *err)
{
    const char *rest = options_after(line, "#PBS");
    AUTO(strv) words = {0};

    if (options_after(line, "#BSUB"))
        return error_set(err, ENOTSUP, "#BSUB is not supported by this version of Berth");
    if (!rest)
        return 0;
    strv_add(&words, "qsub");
    return line_split(rest, &words, err) < 0 ? -1 : pbs_apply(&words, options, err);
}

int directives_apply_foreign(const char *text, const char *file, struct job_options *options,
                             struct error *err)
{
    for (int number = 1;; number++) {
        AUTO_FREE char *line = take_line(&text);

        if (!line)
            return 0;
        if (apply_foreign_line(line, options, err) < 0)
            return error_hint(
                err, "%s:%d: %s\nWrite that as #SBATCH, or pass it over with --ignore-pbs.", file,
                number, line);
    }
}
