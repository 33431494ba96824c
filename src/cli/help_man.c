/* A command's manual page, in roff. Unlike --help, it also lists the options that do nothing. */
#include <ctype.h>
#include <stdio.h>

#include "base/buf.h"
#include "base/str.h"
#include "base/version.h"
#include "cli/help.h"

/* One line of text, which roff is to take literally. */
static void print_line(const char *text)
{
    fputs("\\&", stdout);
    for (const char *c = text; *c; c++) {
        const char *escape = *c == '\\'   ? "\\e"
                             : *c == '-'  ? "\\-"
                             : *c == '\'' ? "\\(aq"
                             : *c == '`'  ? "\\(ga"
                                          : NULL;

        fputs(escape ?: (char[]){*c, '\0'}, stdout);
    }
    putchar('\n');
}

/* Lines that are indented keep their layout, and the rest are filled. */
static void print_block(const char *text)
{
    AUTO_FREE char *copy = str_copy(text);
    bool is_kept = false;

    for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
        if (is_kept != (*line == ' '))
            puts((is_kept = !is_kept) ? ".EX" : ".EE");
        if (*line)
            print_line(is_kept ? line + 2 : line);
        else if (rest)
            puts(".PP");
    }
    if (is_kept)
        puts(".EE");
}

static void print_item(const char *term, const char *text)
{
    puts(".TP\n.B");
    print_line(term);
    print_line(text);
}

/* "berth-up", from "berth up [OPTION]...". */
static char *page_name(const char *usage)
{
    AUTO(strv) words = {0};
    struct buf name = {0};

    strv_split(&words, usage, " ");
    for (char **word = words.items; *word && islower((unsigned char)**word); word++) {
        buf_separate(&name, "-");
        buf_add_str(&name, *word);
    }
    return buf_take(&name);
}

static char *first_clause(const char *summary)
{
    size_t length = 0;

    while (summary[length] && !(strchr(".:;", summary[length]) && summary[length + 1] <= ' '))
        length++;

    char *clause = str_copy_n(summary, length);
    for (char *newline = clause; (newline = strchr(newline, '\n'));)
        *newline = ' ';
    *clause = (char)tolower((unsigned char)*clause);
    return clause;
}

static void print_head(const struct command_line *line)
{
    AUTO_FREE char *name = page_name(line->usage), *clause = first_clause(line->summary);

    printf(".TH %s 1 \"\" \"Berth " BERTH_VERSION "\" \"Berth's manual\"\n.nh\n.ad l\n", name);
    printf(".SH NAME\n%s \\-\n", name);
    print_line(clause);
    puts(".SH SYNOPSIS");
    print_line(line->usage);
    puts(".SH DESCRIPTION");
    print_block(line->summary);
}

static void print_option(const struct command_line *line, const struct option_row *row)
{
    AUTO_FREE char *spelling = help_spell(row);
    AUTO(strv) variables = options_variables(line, row);
    AUTO_FREE char *list = strv_join(&variables, " or ");
    AUTO_FREE char *text =
        variables.count ? str_format("%s (or set %s)", row->help, list) : str_copy(row->help);

    print_item(spelling, text);
}

/* Those whose `apply` is this. */
static void print_others(const struct command_line *line, option_fn *apply, const char *title)
{
    AUTO(buf) list = {0};

    options_each (row, line) {
        if (row->apply != apply)
            continue;

        AUTO_FREE char *spelling =
            help_spell(&(struct option_row){row->name, (char)(*row->name ? 0 : row->letter)});
        buf_separate(&list, ", ");
        buf_add_str(&list, spelling);
    }
    if (!list.length)
        return;
    printf(".SS %s\n", title);
    print_line(list.data);
}

void help_print_man(const struct command_line *line)
{
    print_head(line);
    puts(".SH OPTIONS");
    options_each (row, line)
        if (help_shows(row))
            print_option(line, row);
    print_item("--help[=man|words]",
               "show the help, this page's source, or the words that a shell completes");
    print_item("--version", "show the version");
    print_others(line, options_no_effect, "Accepted, with no effect here");
    print_others(line, NULL, "Not supported, and refused");
    puts(".SH EXAMPLES");
    print_block(line->examples);
    puts(".SH SEE ALSO");
    puts(str_after(line->usage, "berth COMMAND")
             ? "Each command's page, such as\n.BR berth\\-up (1),"
             : ".BR berth (1),");
    puts("and the manual in share/doc/berth.");
}
