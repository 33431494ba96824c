/* A list of strings that owns them. Unless empty, `items` is NULL-terminated, as exec wants. */
#pragma once

#include "base/vec.h"

struct strv {
    VEC_OF(char *);
};

void strv_add(struct strv *strv, const char *text);
void strv_addf(struct strv *strv, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds each string of a NULL-terminated array, which may itself be NULL. */
void strv_add_all(struct strv *strv, char *const *texts);
/* Adds the non-empty pieces of `text` that lie between any of the `separators`. */
void strv_split(struct strv *strv, const char *text, const char *separators);
bool strv_contains(const struct strv *strv, const char *text);
bool strv_contains_any_case(const struct strv *strv, const char *text);
char *strv_join(const struct strv *strv, const char *separator);
void strv_sort(struct strv *strv);
/* By the numbers in them too, so that n2 comes before n10. */
void strv_sort_naturally(struct strv *strv);
void strv_done(struct strv *strv);
