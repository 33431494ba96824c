/*
 * What packaging/completion offers: "WORD<tab>DESCRIPTION" for each option and subcommand. An
 * option that needs a value ends in `=`, and a subcommand's own are written as "show job".
 */
#include <ctype.h>
#include <stdio.h>

#include "base/str.h"
#include "cli/help.h"

/* A placeholder is in capitals, or has brackets or a `=`. */
static bool is_literal(const char *word)
{
    return isalpha((unsigned char)*word) && islower((unsigned char)word[1]) && !strpbrk(word, "[=");
}

/* `entry` is a line of the summary, such as "add user|qos NAMES   what that does". */
static void print_subcommand(const char *entry)
{
    const char *gap = strstr(entry, "  ") ?: strchr(entry, '\0');
    AUTO_FREE char *usage = str_copy_n(entry, (size_t)(gap - entry));
    AUTO(strv) words = {0}, choices = {0};

    strv_split(&words, usage, " ");
    if (words.count > 1 && is_literal(words.items[1]))
        strv_split(&choices, words.items[1], "|");
    gap += strspn(gap, " ");
    printf("%s\t%s\n", words.items[0], choices.count ? "" : gap);
    vec_each (choice, &choices)
        printf("%s %s\t%s\n", words.items[0], *choice, gap);
}

void help_print_words(const struct command_line *line)
{
    AUTO(strv) lines = {0};

    strv_split(&lines, line->summary, "\n");
    vec_each (each, &lines)
        if (str_after(*each, "  ") && islower((unsigned char)(*each)[2]))
            print_subcommand(*each + 2);
    options_each (row, line) {
        if (!help_shows(row))
            continue;
        if (*row->name)
            printf("--%s%s\t%s\n", row->name, row->value && *row->value != '[' ? "=" : "",
                   row->help);
        if (row->letter)
            printf("-%c\t%s\n", row->letter, row->help);
    }
    puts("--help\tshow the help\n--version\tshow the version");
}
