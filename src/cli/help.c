#include "cli/help.h"

#include <errno.h>
#include <stdio.h>

#include "base/buf.h"
#include "base/str.h"

enum {
    TEXT_COLUMN = 32
};

bool help_shows(const struct option_row *row)
{
    return row->apply && row->apply != options_no_effect && row->help;
}

char *help_spell(const struct option_row *row)
{
    struct buf text = {0};

    if (row->letter)
        buf_printf(&text, "-%c", row->letter);
    if (*row->name)
        buf_printf(&text, "%s--%s", row->letter ? ", " : "", row->name);
    if (row->value && *row->value == '[')
        buf_printf(&text, "[%s%s", *row->name ? "=" : "", row->value + 1);
    else if (row->value)
        buf_printf(&text, "%c%s", *row->name ? '=' : ' ', row->value);
    return buf_take(&text);
}

static void print_row(const struct option_row *row)
{
    AUTO_FREE char *spelling = help_spell(row);
    int width = printf("  %s%s", row->letter ? "" : "    ", spelling);

    if (width > TEXT_COLUMN - 2) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", TEXT_COLUMN - width, "", row->help);
}

static void print_text(const struct command_line *line)
{
    printf("Usage: %s\n%s\n\n", line->usage, line->summary);
    options_each (row, line)
        if (help_shows(row))
            print_row(row);
    print_row(&(struct option_row){.name = "help", .help = "show this help"});
    print_row(&(struct option_row){.name = "version", .help = "show the version"});
    printf("\nExamples:\n%s", line->examples);
}

int help_print(const struct command_line *line, const char *form, struct error *err)
{
    if (!form)
        print_text(line);
    else if (str_equal(form, "man"))
        help_print_man(line);
    else if (str_equal(form, "words"))
        help_print_words(line);
    else
        return error_set(err, EINVAL, "--help takes no value, or man or words, and not '%s'", form);
    return 0;
}
