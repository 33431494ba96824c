#include "cli/options.h"

#include <assert.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "base/buf.h"
#include "base/str.h"
#include "base/version.h"
#include "cli/help.h"
#include "cli/say.h"
#include "conf/words.h"

enum {
    /* What getopt returns for long options, clear of every letter. */
    CODE_HELP = 256,
    CODE_VERSION,
    CODE_FIRST_ROW,
};

struct getopt_tables {
    struct buf letters;
    VEC(struct option) names;
};

static void getopt_tables_done(struct getopt_tables *tables)
{
    buf_done(&tables->letters);
    vec_free(&tables->names);
}

static int argument_kind(const struct option_row *row)
{
    if (!row->value)
        return no_argument;
    return *row->value == '[' ? optional_argument : required_argument;
}

static struct getopt_tables getopt_tables_of(const struct command_line *line)
{
    struct getopt_tables tables = {0};

    /* `-` returns operands in place, `+` stops at the first, and `:` tells two errors apart. */
    buf_add_str(&tables.letters, line->stop_at_operand ? "+:" : "-:");
    options_each (row, line) {
        int code = CODE_FIRST_ROW + (int)(row - line->rows);

        if (*row->name)
            *vec_push(&tables.names) = (struct option){row->name, argument_kind(row), NULL, code};
        if (row->letter)
            buf_printf(&tables.letters, "%c%.*s", row->letter, argument_kind(row), "::");
    }
    buf_add_str(&tables.letters, "hV");
    *vec_push(&tables.names) = (struct option){"help", optional_argument, NULL, CODE_HELP};
    *vec_push(&tables.names) = (struct option){"usage", no_argument, NULL, CODE_HELP};
    *vec_push(&tables.names) = (struct option){"version", no_argument, NULL, CODE_VERSION};
    return tables;
}

static const struct option_row *row_of(const struct command_line *line, int code)
{
    if (code >= CODE_FIRST_ROW)
        return &line->rows[code - CODE_FIRST_ROW];
    options_each (row, line)
        if (row->letter && row->letter == code)
            return row;
    return NULL;
}

static int refuse_unknown(const struct command_line *line, const char *word, struct error *err)
{
    AUTO_FREE char *name = str_copy_n(word + 2, strcspn(word + 2, "="));
    struct spelling spelling = {name};

    options_each (row, line)
        spelling_offer(&spelling, row->name);
    spelling_offer(&spelling, "help");
    error_fill(err, EINVAL, "unrecognized option '%s'", word);
    return spelling_is_close(&spelling) && *spelling.nearest
               ? error_hint(err, "Did you mean --%s?", spelling.nearest)
               : -1;
}

static int refuse_long_name(const struct command_line *line, const char *word, struct error *err)
{
    size_t length = strcspn(word + 2, "=");
    AUTO(strv) candidates = {0};

    options_each (row, line)
        if (strncmp(row->name, word + 2, length) == 0)
            strv_addf(&candidates, "'--%s'", row->name);
    if (!candidates.count)
        return refuse_unknown(line, word, err);

    AUTO_FREE char *list = strv_join(&candidates, " ");
    return error_set(err, EINVAL, "option '%s' is ambiguous; possibilities: %s", word, list);
}

/* `code` is getopt's ':' or '?', and `word` the argument that it was reading. */
static int refuse(const struct command_line *line, int code, const char *word, struct error *err)
{
    if (!optopt)
        return refuse_long_name(line, word, err);
    if (optopt < CODE_HELP)
        return error_set(err, EINVAL, "%s -- '%c'",
                         code == ':' ? "option requires an argument" : "invalid option", optopt);
    return error_set(err, EINVAL, "option '%.*s' %s", (int)strcspn(word, "="), word,
                     code == ':' ? "requires an argument" : "doesn't allow an argument");
}

int options_no_effect(void *target, const char *value, struct error *err)
{
    (void)target, (void)value, (void)err;
    return 0;
}

static int refuse_unsupported(const struct option_row *row, struct error *err)
{
    AUTO_FREE char *name =
        *row->name ? str_format("--%s", row->name) : str_format("-%c", row->letter);

    error_set(err, ENOTSUP, "%s is not supported by this version of Berth", name);
    return row->help ? error_hint(err, "%s", row->help) : -1;
}

static int apply(const struct command_line *line, const struct option_row *row, void *target,
                 const char *value, struct error *err)
{
    if (!row->apply)
        return refuse_unsupported(row, err);
    if (row->apply(target, value, err) < 0)
        return -1;
    if (line->note)
        line->note(target, row, value);
    return 0;
}

int options_apply(const struct command_line *line, const char *name, const char *value,
                  void *target, struct error *err)
{
    const struct option_row *found = NULL;

    options_each (row, line)
        if (!found && str_equal(row->name, name))
            found = row;
    assert(found);
    return apply(line, found, target, value, err);
}

/* Prints the help or the version, and exits. */
static int answer(const struct command_line *line, int code, struct error *err)
{
    if (code != CODE_HELP && code != 'h')
        puts(line->is_berth ? "berth " BERTH_VERSION : "slurm " SLURM_VERSION);
    else if (help_print(line, optarg, err) < 0)
        return -1;
    exit(0);
}

int options_parse(const struct command_line *line, int argc, char **argv, void *target,
                  struct strv *operands, struct error *err)
{
    AUTO(getopt_tables) tables = getopt_tables_of(line);
    int code;

    optind = 0;
    while ((code = getopt_long(argc, argv, tables.letters.data, tables.names.items, NULL)) >= 0) {
        const struct option_row *row = row_of(line, code);

        if (row) {
            if (apply(line, row, target, optarg, err) < 0)
                return -1;
        } else if (code == 1) {
            strv_add(operands, optarg);
        } else if (code == ':' || code == '?') {
            return refuse(line, code, argv[optind - 1], err);
        } else if (!line->in_file) {
            return answer(line, code, err);
        }
    }
    for (int i = optind; i < argc; i++)
        strv_add(operands, argv[i]);
    return 0;
}

static bool is_ignored(const struct command_line *line, const char *variable)
{
    for (const char *const *ignored = line->ignored_variables; ignored && *ignored; ignored++)
        if (str_equal(*ignored, variable))
            return true;
    return false;
}

struct strv options_variables(const struct command_line *line, const struct option_row *row)
{
    AUTO(strv) names = {0}, prefixes = {0};
    struct strv read = {0};

    strv_split(&names, row->variables ?: "", " ");
    strv_split(&prefixes, line->variable_prefixes ?: "", " ");
    vec_each (name, &names) {
        bool ours = !prefixes.count;

        vec_each (prefix, &prefixes)
            ours |= str_after(*name, *prefix) != NULL;
        if (ours)
            strv_add(&read, *name);
    }
    return read;
}

/* The first of a row's variables that is set, or NULL. */
static char *variable_in_force(const struct command_line *line, const struct option_row *row)
{
    AUTO(strv) names = options_variables(line, row);

    vec_each (name, &names)
        if (getenv(*name) && !is_ignored(line, *name))
            return str_copy(*name);
    return NULL;
}

/* For an option that takes no value. */
static bool means_yes(const char *value)
{
    return !*value || strcasecmp(value, "yes") == 0 || strcasecmp(value, "true") == 0 ||
           strtol(value, NULL, 10) != 0;
}

int options_from_environment(const struct command_line *line, void *target, struct error *err)
{
    options_each (row, line) {
        AUTO_FREE char *name = variable_in_force(line, row);
        const char *value = name ? getenv(name) : NULL;

        if (!value || (!row->value && !means_yes(value)))
            continue;
        if (!row->value || (!*value && argument_kind(row) == optional_argument))
            value = NULL;
        if (apply(line, row, target, value, err) < 0)
            return error_hint(err, "It was given by the environment variable %s.", name);
    }
    return 0;
}

void options_complain(const struct error *err)
{
    if (err->code != EINVAL) {
        say_error("%s", err->text);
        return;
    }
    say("%s", err->text);
    fprintf(stderr, "Try \"%s --help\" for more information\n", program_invocation_short_name);
}
