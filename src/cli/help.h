/* What a command says of itself. Every form comes from its table. */
#pragma once

#include "cli/options.h"

/* Answers --help[=FORM]. `form` may be NULL, "man", or "words" for the shells' completion. */
int help_print(const struct command_line *line, const char *form, struct error *err);

/* For the forms' own files: */

/* Whether --help lists it. */
bool help_shows(const struct option_row *row);
/* "-J, --job-name=NAME", "--nice[=AMOUNT]" or "-t UNIT". */
char *help_spell(const struct option_row *row);
void help_print_man(const struct command_line *line);
void help_print_words(const struct command_line *line);
