/* `sacctmgr dump`: the book as lines of "KIND - 'NAME':KEY=VALUE:...", which `load` reads. */
#include <inttypes.h>
#include <stdio.h>

#include "base/str.h"
#include "cli/output/column.h"
#include "cli/output/limits.h"
#include "cli/sacctmgr/verbs.h"
#include "cli/say.h"
#include "conf/words.h"

static void print_text(FILE *out, const char *key, const char *value)
{
    char quote = value && strchr(value, '\'') ? '"' : '\'';
    AUTO_FREE char *printable = str_printable(value ?: "");

    /* The format has no way to write a text that holds both kinds of quote. */
    column_hide_delimiter(printable, strlen(printable), (char[]){quote, '\0'});
    if (*printable)
        fprintf(out, ":%s=%c%s%c", key, quote, printable, quote);
}

static void print_list(FILE *out, const char *key, const struct strv *list)
{
    AUTO_FREE char *text = strv_join(list, ",");

    print_text(out, key, text);
}

static void print_number(FILE *out, const char *key, int64_t number)
{
    if (number)
        fprintf(out, ":%s=%" PRId64, key, number);
}

static void print_limits(FILE *out, const struct limits *limits)
{
    for (enum limit_kind kind = 0; kind < LIMIT_KIND_COUNT; kind++) {
        AUTO_FREE char *text = limits_format(limits, kind, NULL);

        print_text(out, limit_names[kind], text);
    }
    fputc('\n', out);
}

static void print_qos(FILE *out, const struct qos *qos)
{
    fprintf(out, "QOS - '%s'", qos->name);
    print_text(out, "Description", qos->description);
    print_text(out, "Flags", qos->deny_on_limit ? "DenyOnLimit" : NULL);
    print_number(out, "GraceTime", qos->grace_s);
    print_list(out, "Preempt", &qos->preempts);
    print_text(out, "PreemptMode",
               qos->preempt_mode ? preempt_mode_names[qos->preempt_mode] : NULL);
    print_number(out, "Priority", qos->priority);
    if (qos->usage_percent != 100)
        fprintf(out, ":UsageFactor=%g", (double)qos->usage_percent / 100);
    print_limits(out, &qos->limits);
}

static void print_association(FILE *out, const struct entry *entry)
{
    const struct association *own = entry->association;
    const struct user *user = entry->user;

    if (user) {
        fprintf(out, "User - '%s'", user->name);
        print_text(out, "DefaultAccount", user->default_account);
        print_text(out, "AdminLevel", user->level ? admin_level_names[user->level] : NULL);
    } else if (own->parent) {
        fprintf(out, "Account - '%s'", own->account);
        print_text(out, "Description", own->description);
        print_text(out, "Organization", own->organization);
    } else {
        fprintf(out, "Cluster - '%s'", entry->holding->cluster);
    }
    print_text(out, "DefaultQOS", own->default_qos);
    if (own->parents_shares)
        fputs(":Fairshare=parent", out);
    else
        fprintf(out, ":Fairshare=%" PRId64, own->shares);
    print_number(out, "Priority", own->priority);
    print_list(out, "QOS", &own->qos);
    print_limits(out, &own->limits);
}

static void print_book(FILE *out, const struct holding *holding)
{
    AUTO(entries) tree = entries_of_tree(holding, NULL);
    const char *parent = NULL;

    vec_each (qos, &holding->book.qos)
        print_qos(out, qos);
    vec_each (entry, &tree) {
        const char *holder = entry->user ? entry->name : entry->association->parent;

        if (!str_equal(holder, parent))
            fprintf(out, "Parent - '%s'\n", parent = holder);
        print_association(out, entry);
    }
}

static int write_book(const char *path, const struct holding *holding, struct error *err)
{
    FILE *out = fopen(path, "we");

    if (!out)
        return error_sys(err, "cannot create %s", path);
    print_book(out, holding);
    return ferror(out) | fclose(out) ? error_sys(err, "cannot write %s", path) : 0;
}

int sacctmgr_dump(struct sacctmgr *sacctmgr, char *const *args)
{
    AUTO(holding) holding = {0};
    AUTO(terms) terms = {0};
    AUTO(error) err = {0};

    if (sacctmgr_load_book(sacctmgr, &holding, &err) < 0)
        return say_error("%s", err.text);

    AUTO_FREE char *path = str_format("%s.cfg", holding.cluster);
    for (; *args; args++)
        terms_add(&terms, *args);
    vec_each (term, &terms) {
        const char *cluster = *term->value ? term->value : term->key;

        if (*term->value && term_is(term, "File", 1))
            str_set(&path, term->value);
        else if (!word_is(cluster, holding.cluster))
            return say_error("there is no cluster '%s'; write `dump %s File=PATH`", cluster,
                             holding.cluster);
    }
    return write_book(path, &holding, &err) < 0 ? say_error("%s", err.text) : 0;
}
