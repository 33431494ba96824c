/*
 * Command lines. One table gives a command's parsing, its environment variables and its --help.
 *
 * A table lists every option of the Slurm command it stands for, supported or not, so that an
 * option is never silently ignored and an abbreviation means the same in every release.
 */
#pragma once

#include "base/error.h"
#include "base/strv.h"

/* Applies an option to `target`. `value` is NULL if there is none. */
typedef int option_fn(void *target, const char *value, struct error *err);

struct option_row {
    const char *name; /* without the dashes; "" if it has only a letter */
    char letter;      /* or 0 */
    /* What --help calls its value: NULL if it takes none, and in [brackets] if it is optional. */
    const char *value;
    option_fn *apply; /* NULL: refused by name, as not supported */
    const char *help; /* NULL leaves it out of --help */
    /* Its environment variables, with blanks between them. The first that is set counts. */
    const char *variables;
    /* In a table that commands share: those that have it. 0 is all of them. */
    unsigned only;
};

struct command_line {
    const char *usage;   /* "sbatch [OPTION]... [SCRIPT [ARGUMENT]...]" */
    const char *summary; /* a paragraph for --help */
    const char *examples;
    const struct option_row *rows; /* up to one with no name */
    unsigned member;               /* this command's bit in `only` */
    /* A row's variable is read only if it has one of these blank-separated prefixes. NULL: all. */
    const char *variable_prefixes;
    bool stop_at_operand; /* what follows the first operand belongs to it */
    bool in_file;         /* --help and --version do nothing */
    bool is_berth;        /* --version gives Berth's, not Slurm's */
};

/*
 * Applies the options in argv[1..] and adds the rest to `operands`, with getopt's rules. Every
 * command has --help, --usage and --version, which print and exit; -h and -V are short for them
 * unless the table says otherwise. A malformed line fails with EINVAL, an unsupported option with
 * ENOTSUP, and a bad value as its `apply` does, which by custom is with ERANGE.
 */
int options_parse(const struct command_line *line, int argc, char **argv, void *target,
                  struct strv *operands, struct error *err);

/* Applies the options whose variables are set. */
int options_from_environment(const struct command_line *line, void *target, struct error *err);

/* Prints an error of the above. Malformed lines are in getopt's form, as in Slurm. */
void options_complain(const struct error *err);
