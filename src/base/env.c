#include "base/env.h"

#include "base/str.h"

static const char *value_in(const char *entry, const char *name)
{
    for (; *name; name++, entry++)
        if (*entry != *name)
            return NULL;
    return *entry == '=' ? entry + 1 : NULL;
}

static char *name_of(const char *entry)
{
    return str_copy_n(entry, strcspn(entry, "="));
}

const char *env_get(const struct strv *env, const char *name)
{
    vec_each (entry, env)
        if (value_in(*entry, name))
            return value_in(*entry, name);
    return NULL;
}

void env_set(struct strv *env, const char *name, const char *value)
{
    env_move(env, name, str_copy(value));
}

void env_move(struct strv *env, const char *name, char *value)
{
    for (size_t i = env->count; i > 0; i--) {
        if (value_in(env->items[i - 1], name)) {
            free(env->items[i - 1]);
            vec_remove(env, i - 1);
        }
    }
    if (value)
        strv_addf(env, "%s=%s", name, value);
    free(value);
}

void env_apply(struct strv *env, const char *change)
{
    AUTO_FREE char *name = name_of(change);

    env_set(env, name, value_in(change, name));
}

void env_offer(struct strv *env, const char *entry)
{
    AUTO_FREE char *name = name_of(entry);

    if (!env_get(env, name))
        strv_add(env, entry);
}

void env_unpack(struct strv *env, const char *bytes, size_t length)
{
    for (size_t at = 0; at < length;) {
        AUTO_FREE char *entry = str_copy_n(bytes + at, strnlen(bytes + at, length - at));

        if (*entry != '=' && strchr(entry, '='))
            env_apply(env, entry);
        at += strlen(entry) + 1;
    }
}
