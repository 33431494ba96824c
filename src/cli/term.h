/* The KEY=VALUE words of sacctmgr, sreport and reservations. */
#pragma once

#include "base/strv.h"

/* KEY=VALUE, KEY+=VALUE or KEY-=VALUE. */
struct term {
    char *key;
    char sign; /* '+', '-' or 0 */
    char *value;
};

struct terms {
    VEC_OF(struct term);
};

/* The value loses its quotes. */
void terms_add(struct terms *terms, const char *pair);
/* Whether `text` is `name`, or at least `shortest` of its first letters, in any case. */
bool term_abbreviates(const char *text, const char *name, size_t shortest);
/* The same of its key. */
bool term_is(const struct term *term, const char *name, size_t shortest);
/* The value's items. Accounts and QOS are named in lower case. */
struct strv term_items(const struct term *term, bool lower);
void terms_done(struct terms *terms);
