/* Words, whose letter case never matters. Lists of them are NULL-terminated. */
#pragma once

#include "base/mem.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

bool word_is(const char *word, const char *other);
char *word_lower(const char *word);
/* The word's place in the list, which may be NULL, or -1. */
int words_find(const char *const *words, const char *word);
/* "a, b or c". */
char *words_format(const char *const *words);

/* The search for what a misspelt word was meant to be. Set `typed`, and offer candidates. */
struct spelling {
    const char *typed;
    const char *nearest; /* NULL until something has been offered */
    size_t edits;
};

void spelling_offer(struct spelling *spelling, const char *candidate);
/* Whether `nearest` is near enough to be what was meant. */
bool spelling_is_close(const struct spelling *spelling);
