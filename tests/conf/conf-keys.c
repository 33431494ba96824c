/* Prints docs/configuration-keys.md from the key tables. */
#include <inttypes.h>
#include <stdio.h>

#include "conf/keys.h"

static const char introduction[] =
    "# Configuration keys\n\n"
    "Every key that Berth knows, with its verdict. [Configuration](configuration.md) explains the\n"
    "verdicts. A key that is not supported has no effect while its value is empty.\n\n"
    "This page is generated from the tables in `src/conf`:\n"
    "`build/tests/conf-keys > docs/configuration-keys.md`.\n";

static const char *const verdict_names[] = {
    [VERDICT_HONOURED] = "honoured",
    [VERDICT_NO_EFFECT] = "no effect here",
    [VERDICT_UNSUPPORTED] = "not supported",
};

static void print_notes(const struct key *key)
{
    AUTO_FREE char *syntax = key->type ? value_syntax(key->type) : NULL;
    AUTO_FREE char *idle = key->idle ? words_format(key->idle) : NULL;
    AUTO_FREE char *refused = key->refused ? words_format(key->refused) : NULL;
    AUTO_FREE char *quiet = key->quiet ? words_format(key->quiet) : NULL;

    printf("%s.", key->reason);
    if (syntax)
        printf(" Takes %s.", syntax);
    if (idle)
        printf(" No effect with %s.", idle);
    if (refused)
        printf(" Not supported with %s: %s.", refused, key->refusal);
    if (key->least)
        printf(" Not supported with %s below %" PRId64 ": %s.", key->least_of ?: "a value",
               key->least, key->refusal);
    if (quiet)
        printf(" Draws a warning, except with %s.", quiet);
    else if (key->warning)
        printf(" Draws a warning.");
    if (key->is_secret)
        printf(" Never shown to users.");
}

static void print_table(const struct key_table *table)
{
    if (table->head)
        printf("\n## %s: %s lines\n", table->file, table->head);
    else
        printf("\n## %s\n", table->file);
    printf("\n| Key | Verdict | Notes |\n|---|---|---|\n");
    keys_each (key, table) {
        printf("| `%s` | %s | ", key->name, verdict_names[keys_find(table, key->name)->verdict]);
        if (key->same_as)
            printf("another name for `%s`.", key->same_as);
        else
            print_notes(key);
        printf(" |\n");
    }
}

int main(void)
{
    fputs(introduction, stdout);
    for (const struct key_table *const *table = key_tables; *table; table++)
        print_table(*table);
    return fflush(stdout) != 0;
}
