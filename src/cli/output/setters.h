/* Defines `set_MEMBER`, the option_fn of an option that only fills a member of `struct NOUN`. */
#pragma once

#include "base/error.h"
#include "base/str.h"

#define TEXT_SETTER(noun, member) SETTER(noun, member, str_set(&request->member, value))
#define FLAG_SETTER(noun, member) SETTER(noun, member, request->member = true)

/* `statement` cannot fail, and sees `request` and `value`. */
#define SETTER(noun, member, statement)                                         \
    static int set_##member(void *target, const char *value, struct error *err) \
    {                                                                           \
        struct noun *request = target;                                          \
        (void)value, (void)err;                                                 \
        statement;                                                              \
        return 0;                                                               \
    }

/* For an option that asks for what always holds here, such as that no partition is hidden. */
static inline int already_so(void *target, const char *value, struct error *err)
{
    (void)target, (void)value, (void)err;
    return 0;
}
