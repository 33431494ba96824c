/*
 * Command lines. One table gives a command's parsing, its environment variables, its --help,
 * its manual page and its completion.
 *
 * A table lists every option of the Slurm command it stands for, supported or not, so that an
 * option is never silently ignored and an abbreviation means the same in every release.
 */
#pragma once

#include "base/error.h"
#include "base/strv.h"

/* Applies an option to `target`. `value` is NULL if there is none. */
typedef int option_fn(void *target, const char *value, struct error *err);

/* The `apply` of an option that is harmless here. */
option_fn options_no_effect;

struct option_row {
    const char *name; /* without the dashes; "" if it has only a letter */
    char letter;      /* or 0 */
    /* What --help calls its value: NULL if it takes none, and in [brackets] if it is optional. */
    const char *value;
    option_fn *apply; /* NULL: refused by name, as not supported */
    /* What it does; NULL leaves it out of --help. Or why it has no effect, or what to do instead.
     */
    const char *help;
    /* Its environment variables, with blanks between them. The first that is set counts. */
    const char *variables;
    /* In a table that commands share: those that have it. 0 is all of them. */
    unsigned only;
};

struct command_line {
    const char *usage;   /* "sbatch [OPTION]... [SCRIPT [ARGUMENT]...]" */
    const char *summary; /* for --help; a line that is indented by two tells of a subcommand */
    const char *examples;
    const struct option_row *rows; /* up to one with no name */
    unsigned member;               /* this command's bit in `only` */
    /* A row's variable is read only if it has one of these blank-separated prefixes. NULL: all. */
    const char *variable_prefixes;
    const char *const *ignored_variables; /* NULL-terminated, or NULL */
    /* If set, is told of each option that has been applied. */
    void (*note)(void *target, const struct option_row *row, const char *value);
    bool stop_at_operand; /* what follows the first operand belongs to it */
    bool in_file;         /* --help and --version do nothing */
    bool is_berth;        /* --version gives Berth's, not Slurm's */
};

/* Loops over the rows that this command has. */
#define options_each(row, line)                                             \
    for (const struct option_row *row = (line)->rows; (row)->name; (row)++) \
        if (!(row)->only || ((row)->only & (line)->member))

/*
 * Applies the options in argv[1..] and adds the rest to `operands`, with getopt's rules. Every
 * command has --help, --usage and --version, which print and exit; -h and -V are short for them
 * unless the table says otherwise. A malformed line fails with EINVAL, an unsupported option with
 * ENOTSUP, and a bad value as its `apply` does, which by custom is with ERANGE.
 */
int options_parse(const struct command_line *line, int argc, char **argv, void *target,
                  struct strv *operands, struct error *err);

/* Those of a row's variables that this command reads. */
struct strv options_variables(const struct command_line *line, const struct option_row *row);
/* Applies the options whose variables are set. */
int options_from_environment(const struct command_line *line, void *target, struct error *err);

/* Applies the option with exactly this name, which the command has to have. */
int options_apply(const struct command_line *line, const char *name, const char *value,
                  void *target, struct error *err);

/* Prints an error of the above. Malformed lines are in getopt's form, as in Slurm. */
void options_complain(const struct error *err);
