#include "cli/scontrol/words.h"

#include <stdio.h>
#include <string.h>

#include "base/str.h"
#include "conf/words.h"

const struct word *word_find(const struct word *words, const char *text)
{
    const struct word *found = NULL;

    for (const struct word *word = words; *text && word->name; word++) {
        if (strncasecmp(word->name, text, strlen(text)) != 0)
            continue;
        if (found && !str_after(word->name, found->name))
            return NULL;
        found = found ?: word;
    }
    return found;
}

char *word_suggest(const struct word *words, const char *text)
{
    struct spelling spelling = {text};

    for (const struct word *word = words; word->name; word++)
        if (word->run)
            spelling_offer(&spelling, word->name);
    return spelling_is_close(&spelling) ? str_format("\nDid you mean %s?", spelling.nearest)
                                        : str_copy("");
}

bool word_abbreviates(const char *text, size_t length, const char *word, size_t shortest)
{
    return length >= shortest && strncasecmp(word, text, length) == 0;
}

int scontrol_fail(const char *format, ...)
{
    AUTO_FREE char *message = STR_FORMAT_ARGS(format);
    AUTO(strv) lines = {0};

    fflush(stdout);
    strv_split(&lines, message, "\n");
    vec_each (line, &lines) {
        AUTO_FREE char *printable = str_printable(*line);

        fprintf(stderr, "%s\n", printable);
    }
    return 1;
}

int scontrol_not_found(const char *entity, const char *name)
{
    printf("%s %s not found\n", entity, name);
    return 1;
}

int scontrol_load_cluster(struct scontrol *scontrol, const struct node_query *query,
                          const char *context)
{
    AUTO(error) err = {0};

    if (view_load_nodes(&scontrol->view, &scontrol->client, query, &err) == 0)
        return 0;
    scontrol_fail("%s error: %s", context, err.text);
    return -1;
}
