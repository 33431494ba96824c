#include "cli/term.h"

#include "base/str.h"
#include "conf/words.h"

void terms_add(struct terms *terms, const char *pair)
{
    size_t length = strcspn(pair, "=");
    const char *value = pair + length + (pair[length] == '=');
    bool is_signed = length && strchr("+-", pair[length - 1]);
    size_t size = strlen(value);
    bool is_quoted = size > 1 && strchr("'\"", *value) && value[size - 1] == *value;

    *vec_push(terms) = (struct term){
        str_copy_n(pair, length - is_signed),
        (char)(is_signed ? pair[length - 1] : '\0'),
        is_quoted ? str_copy_n(value + 1, size - 2) : str_copy(value),
    };
}

bool term_abbreviates(const char *text, const char *name, size_t shortest)
{
    return strlen(text) >= shortest && strncasecmp(name, text, strlen(text)) == 0;
}

bool term_is(const struct term *term, const char *name, size_t shortest)
{
    return term_abbreviates(term->key, name, shortest);
}

struct strv term_items(const struct term *term, bool lower)
{
    AUTO_FREE char *value = lower ? word_lower(term->value) : str_copy(term->value);
    struct strv items = {0};

    strv_split(&items, value, ",");
    return items;
}

void terms_done(struct terms *terms)
{
    vec_each (term, terms) {
        free(term->key);
        free(term->value);
    }
    vec_free(terms);
}
