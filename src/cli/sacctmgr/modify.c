/* `sacctmgr modify`. */
#include "cli/sacctmgr/settings.h"
#include "cli/say.h"

static int modify_all(struct edit *edit, const void *order, struct error *err)
{
    const struct clause *clause = order;
    AUTO(entries) chosen = {0};

    if (entries_choose(&chosen, &edit->holding, clause, err) < 0)
        return -1;
    vec_each (entry, &chosen) {
        if (clause->entity == ENTITY_ACCOUNT && entry->user)
            continue;
        if (!edit->summary.length)
            buf_printf(&edit->summary, " Modified %s%s...\n", entity_names[clause->entity],
                       entry->qos ? "" : "s");
        edit_note(edit, entry);
        if (settings_apply(edit, clause->entity, entry, &clause->settings, err) < 0)
            return -1;
    }
    return 0;
}

int sacctmgr_modify(struct sacctmgr *sacctmgr, char *const *args)
{
    AUTO(clause) clause = {0};
    AUTO(error) err = {0};

    if (clause_parse(&clause, args, false, &err) < 0)
        return say_error("%s", err.text);
    if (clause.entity == ENTITY_ASSOCIATION || clause.entity == ENTITY_TRES)
        return say_error("only an account, a user, a QOS or the cluster can be modified");
    if (!clause.settings.count)
        return say_error("You didn't give me anything to set\nAdd `set KEY=VALUE`.");
    return edit_run(sacctmgr, modify_all, &clause, "Nothing modified");
}
