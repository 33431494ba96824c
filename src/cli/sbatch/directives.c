#include "cli/sbatch/directives.h"

#include <errno.h>
#include <string.h>

#include "base/buf.h"
#include "base/str.h"

#define BLANKS " \t\v\f\r"

static const struct command_line directive_line = {
    .rows = job_option_rows,
    .member = FOR_SBATCH,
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

/*
 * Takes a word off `*text`. These are not the shell's rules: `#` starts a comment even within a
 * word, and a backslash works within either kind of quotes but does not protect a blank.
 */
static int take_word(const char **text, struct strv *words, struct error *err)
{
    AUTO(buf) word = {0};
    bool quoted = false;
    char quote = 0;
    const char *c = *text;

    for (; *c && (quote || !strchr(BLANKS "#", *c)); c++) {
        if (*c == '\\') {
            if (c[1] && (quote || !strchr(BLANKS, c[1])))
                buf_add_char(&word, *++c);
        } else if (*c == quote) {
            quote = 0;
        } else if (!quote && (*c == '"' || *c == '\'')) {
            quote = *c;
            quoted = true;
        } else {
            buf_add_char(&word, *c);
        }
    }
    if (quote)
        return error_set(err, ENOEXEC, "Unmatched `%c` in [%s]\nClose the quote on the same line.",
                         quote, *text);
    if (word.length || quoted)
        strv_add(words, buf_text(&word));
    *text = c;
    return 0;
}

static int split(const char *text, struct strv *words, struct error *err)
{
    while (*(text += strspn(text, BLANKS)) && *text != '#')
        if (take_word(&text, words, err) < 0)
            return -1;
    return 0;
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
    if (split(text, &words, err) < 0 ||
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

        if (!line || !strchr("#", line[strspn(line, BLANKS)]))
            return 0;

        /* #SLURM is the marker's old spelling. */
        const char *rest = str_after(line, "#SBATCH") ?: str_after(line, "#SLURM");
        if (rest && apply_line(rest, options, err) < 0)
            return error_hint(err, "%s:%d: %s", file, number, line);
    }
}

int directives_refuse_foreign(const char *text, const char *file, struct error *err)
{
    for (int number = 1;; number++) {
        AUTO_FREE char *line = take_line(&text);

        if (!line)
            return 0;

        const char *rest = str_after(line, "#PBS") ?: str_after(line, "#BSUB");
        if (rest && rest[strspn(rest, BLANKS)] == '-')
            return error_set(err, ENOTSUP,
                             "#PBS and #BSUB directives are not supported by this version of "
                             "Berth\nWrite them as #SBATCH, or pass them over with --ignore-pbs.\n"
                             "%s:%d: %s",
                             file, number, line);
    }
}
