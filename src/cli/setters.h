/*
 * Each of these defines `set_NAME`, an option_fn whose target is a `struct NOUN`. The code that is
 * given to them sees the target as `request`, beside `value` and `err`.
 */
#pragma once

#include "base/error.h"
#include "base/str.h"

#define TEXT_SETTER(noun, member) SETTER(noun, member, str_set(&request->member, value))
#define FLAG_SETTER(noun, member) SETTER(noun, member, request->member = true)

/* `effect` is an expression that cannot fail. */
#define SETTER(noun, name, effect) CHECKED_SETTER(noun, name, ((effect), 0))

/* `result` is 0 or -1. */
#define CHECKED_SETTER(noun, name, result)                                    \
    static int set_##name(void *target, const char *value, struct error *err) \
    {                                                                         \
        struct noun *request = target;                                        \
        (void)value, (void)err;                                               \
        return result;                                                        \
    }

/* For an option that asks for what always holds here, such as a line for each array task. */
static inline int already_so(void *target, const char *value, struct error *err)
{
    (void)target, (void)value, (void)err;
    return 0;
}
