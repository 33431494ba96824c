#include "cli/sacctmgr/clause.h"

#include <errno.h>

#include "base/str.h"
#include "conf/words.h"

const char *const entity_names[] = {"account", "association", "cluster", "qos",
                                    "tres",    "user",        NULL};

static int find_entity(const char *word, enum entity *entity, struct error *err)
{
    for (*entity = 0; entity_names[*entity]; ++*entity) {
        AUTO_FREE char *plural = str_format("%ss", entity_names[*entity]);

        if (term_abbreviates(word, plural, *entity == ENTITY_CLUSTER ? 2 : 1) ||
            word_is(word, "acct"))
            return 0;
    }

    AUTO_FREE char *names = words_format(entity_names);
    return error_set(err, ENOTSUP, "'%s' is not an entity that Berth has; write %s", word, names);
}

/* No deleted row is kept, so WithDeleted adds none, and there are no coordinators to add. */
static bool read_flag(struct clause *clause, const char *word)
{
    if (term_abbreviates(word, "WithAssociations", 5))
        clause->with_associations = true;
    else if (term_abbreviates(word, "WithSubAccounts", 5))
        clause->with_subaccounts = true;
    else if (term_abbreviates(word, "WOPLimits", 4) || term_abbreviates(word, "WOLimits", 3))
        clause->without_inherited = true;
    else if (word_is(word, "tree"))
        clause->tree = true;
    else
        return term_abbreviates(word, "WithDeleted", 5) ||
               term_abbreviates(word, "WithCoordinators", 5);
    return true;
}

static void add_names(struct clause *clause, const struct term *term)
{
    AUTO(strv) names = term_items(term, clause->entity != ENTITY_USER);

    strv_add_all(&clause->names, names.items);
}

static void read_pair(struct clause *clause, const char *pair, bool is_setting, bool adds)
{
    AUTO(terms) one = {0};
    AUTO_FREE char *plural = str_format("%ss", entity_names[clause->entity]);

    terms_add(&one, pair);

    bool names = term_is(one.items, "Names", 1) ||
                 (term_is(one.items, plural, 3) && (adds || clause->entity != ENTITY_ASSOCIATION));
    if (names && (adds || !is_setting))
        add_names(clause, one.items);
    else if (term_is(one.items, "Format", 2))
        str_move(&clause->format, str_format("%s,%s", clause->format ?: "", one.items->value));
    else
        terms_add(is_setting ? &clause->settings : &clause->conditions, pair);
}

int clause_parse(struct clause *clause, char *const *args, bool adds, struct error *err)
{
    bool sets = adds;

    if (!*args)
        return error_set(err, EINVAL, "say of what, such as account, user or qos");
    if (find_entity(*args, &clause->entity, err) < 0)
        return -1;
    while (*++args) {
        if (word_is(*args, "set") || word_is(*args, "where"))
            sets = adds || word_is(*args, "set");
        else if (strchr(*args, '='))
            read_pair(clause, *args, sets, adds);
        else if (sets && !adds)
            return error_set(err, EINVAL, "'%s' follows `set`, so it should be KEY=VALUE", *args);
        else if (adds || !read_flag(clause, *args))
            add_names(clause, &(struct term){.value = *args});
    }
    return 0;
}

void clause_done(struct clause *clause)
{
    strv_done(&clause->names);
    terms_done(&clause->conditions);
    terms_done(&clause->settings);
    free(clause->format);
}
