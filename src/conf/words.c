#include "conf/words.h"

#include <ctype.h>

#include "base/buf.h"
#include "base/str.h"

enum {
    CASE_BIT = 'a' ^ 'A',
    COMPARED_MAX = 48, /* letters; no key is longer */
};

bool word_is(const char *word, const char *other)
{
    /* Most calls search a table, and end at the first letter. */
    return word && other && (*word | CASE_BIT) == (*other | CASE_BIT) &&
           strcasecmp(word, other) == 0;
}

char *word_lower(const char *word)
{
    char *lower = str_copy(word);

    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return lower;
}

int words_find(const char *const *words, const char *word)
{
    for (int i = 0; words && words[i]; i++)
        if (word_is(words[i], word))
            return i;
    return -1;
}

char *words_format(const char *const *words)
{
    struct buf text = {0};

    for (; *words; words++) {
        buf_separate(&text, words[1] ? ", " : " or ");
        buf_add_str(&text, *words);
    }
    return buf_take(&text);
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* How many letters must be added, dropped, changed or swapped with a neighbour. */
static size_t edits_between(const char *a, const char *b)
{
    size_t rows = strnlen(a, COMPARED_MAX), columns = strnlen(b, COMPARED_MAX);
    size_t edits[COMPARED_MAX + 1][COMPARED_MAX + 1];

    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                edits[i][j] = i + j;
                continue;
            }

            size_t best = edits[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);
            best = MIN(best, MIN(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    }
    return edits[rows][columns];
}

void spelling_offer(struct spelling *spelling, const char *candidate)
{
    size_t edits = edits_between(spelling->typed, candidate);

    if (!spelling->nearest || edits < spelling->edits) {
        spelling->nearest = candidate;
        spelling->edits = edits;
    }
}

bool spelling_is_close(const struct spelling *spelling)
{
    return spelling->nearest && spelling->edits <= 1 + strlen(spelling->nearest) / 4;
}
