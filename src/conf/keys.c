#include "conf/keys.h"

#include "base/bitmap.h"
#include "base/str.h"
#include "conf/words.h"

const struct key_table *const key_tables[] = {
    &cluster_keys,  &node_keys, &down_nodes_keys, &node_set_keys, &partition_keys,
    &frontend_keys, &gres_keys, &cgroup_keys,     NULL,
};

const struct key *keys_find(const struct key_table *table, const char *name)
{
    keys_each (key, table)
        if (word_is(key->name, name))
            return key->same_as ? keys_find(table, key->same_as) : key;
    return NULL;
}

static const struct key_table *table_with(const char *name)
{
    const struct key_table *const *table = key_tables;

    while (*table && !keys_find(*table, name))
        table++;
    return *table;
}

const struct key *keys_find_anywhere(const char *name)
{
    const struct key_table *table = table_with(name);

    return table ? keys_find(table, name) : NULL;
}

const struct key_table *keys_of_statement(const struct statement *statement)
{
    for (const struct key_table *const *table = key_tables; *table; table++)
        if (word_is((*table)->head, statement->items[0].key))
            return *table;
    return &cluster_keys;
}

static bool is_refused(const struct key *key, const char *word)
{
    AUTO_FREE char *name = str_copy_n(word, strcspn(word, "="));
    const char *number = word;

    if (key->verdict == VERDICT_UNSUPPORTED)
        return words_find(key->idle, word) < 0;
    if (key->least_of)
        number = word_is(name, key->least_of) ? str_after(word + strlen(name), "=") : NULL;
    return words_find(key->refused, name) >= 0 ||
           (key->least && number && str_to_int(number, 0, key->least - 1, &(int64_t){0}));
}

/* The words of the value that Berth does not support, with commas between; NULL if it has none. */
static char *unsupported_words(const struct key *key, const char *value)
{
    AUTO(strv) words = {0};
    AUTO(buf) found = {0};

    strv_split(&words, value, ",");
    vec_each (word, &words) {
        if (is_refused(key, *word)) {
            buf_separate(&found, ",");
            buf_add_str(&found, *word);
        }
    }
    return found.length ? buf_take(&found) : NULL;
}

enum verdict key_verdict(const struct key *key, const char *value)
{
    AUTO_FREE char *unsupported = unsupported_words(key, value);

    if (unsupported)
        return VERDICT_UNSUPPORTED;
    return key->verdict == VERDICT_HONOURED ? VERDICT_HONOURED : VERDICT_NO_EFFECT;
}

static void report_unknown(const struct key_table *table, const struct pair *pair,
                           struct report *report)
{
    const struct key_table *home = table_with(pair->key);
    struct spelling spelling = {pair->key};

    if (home && home->head) {
        report_error(report, pair->at,
                     "%s does not belong here; it goes on a line of %s that starts with %s=",
                     pair->key, home->file, home->head);
        return;
    }
    if (home) {
        report_error(report, pair->at, "%s does not belong here; it goes on its own line of %s",
                     pair->key, home->file);
        return;
    }
    keys_each (key, table)
        spelling_offer(&spelling, key->name);
    for (const struct key_table *const *other = key_tables; *other; other++)
        if (table == &cluster_keys && (*other)->head)
            spelling_offer(&spelling, (*other)->head);
    if (spelling_is_close(&spelling))
        report_error(report, pair->at, "unknown key %s; did you mean %s?", pair->key,
                     spelling.nearest);
    else
        report_error(report, pair->at, "unknown key %s; remove it (the nearest valid key is %s)",
                     pair->key, spelling.nearest);
    report_tag(report, TOPIC_UNKNOWN_KEY, pair,
               spelling_is_close(&spelling) ? spelling.nearest : NULL);
}

/* The value less its refused words, so that a waiver drops only those. */
static char *supported_part(const struct key *key, const char *value)
{
    AUTO(strv) words = {0};
    struct buf rest = {0};

    strv_split(&words, value, ",");
    vec_each (word, &words) {
        if (key_verdict(key, *word) != VERDICT_UNSUPPORTED) {
            buf_separate(&rest, ",");
            buf_add_str(&rest, *word);
        }
    }
    return buf_take(&rest);
}

static bool apply_pair(const struct key *key, const struct pair *pair, void *record,
                       struct report *report)
{
    AUTO_FREE char *unsupported = unsupported_words(key, pair->value);
    AUTO_FREE char *value = unsupported ? supported_part(key, pair->value) : str_copy(pair->value);
    AUTO(error) err = {0};

    if (key->warning && *pair->value && words_find(key->quiet, pair->value) < 0) {
        report_warning(report, pair->at, "%s %s", key->name, key->warning);
        report_tag(report, TOPIC_ONLY_BERTH, NULL, NULL);
    }
    if (unsupported) {
        AUTO_FREE char *what = pair_format(key->name, unsupported);

        report_unsupported(report, pair->at, key->name, what, key->refusal ?: key->reason);
    }
    if (!key->type || (unsupported && !*value) ||
        value_read(key->type, (char *)record + key->offset, value, &err) == 0)
        return true;
    report_error(report, pair->at, "%s=%s is not valid; %s", key->name, pair->value, err.text);
    /* Since 23.11, Slurm takes a relative path for a prolog or an epilog. */
    if (key->type == &value_paths)
        report_tag(report, TOPIC_ONLY_BERTH, NULL, NULL);
    return false;
}

/* For a key that the line has already given. */
static bool check_repeat(const struct key *key, struct origin at, struct report *report)
{
    bool starts_line =
        words_find(WORDS("NodeName", "PartitionName", "NodeSet", "DownNodes", "Name"), key->name) >=
        0;

    if (starts_line)
        report_error(report, at,
                     "%s= comes twice in one line; start a new line, or remove the \\ that ends "
                     "the one above",
                     key->name);
    if (!starts_line && !key->repeats) {
        report_warning(report, at, "%s= comes twice in one line, and the later wins; remove one",
                       key->name);
        report_tag(report, TOPIC_OVERRIDDEN, NULL, NULL);
    }
    return !starts_line;
}

bool keys_apply(const struct key_table *table, const struct statement *statement, void *record,
                struct report *report)
{
    AUTO(bitmap) seen = {0};
    bool is_valid = true;

    vec_each (pair, statement) {
        const struct key *key = keys_find(table, pair->key);

        if (report_is_full(report))
            return false;
        if (!key) {
            report_unknown(table, pair, report);
            /* The first key tells what kind of line it is, so the rest cannot be judged. */
            if (pair == statement->items)
                return false;
            is_valid = false;
            continue;
        }
        if (bitmap_has(&seen, (int)(key - table->keys)) && !check_repeat(key, pair->at, report))
            return false;
        bitmap_set(&seen, (int)(key - table->keys));
        is_valid &= apply_pair(key, pair, record, report);
    }
    return is_valid;
}
