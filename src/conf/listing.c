#include "conf/listing.h"

#include <ctype.h>

#include "base/str.h"
#include "base/version.h"

/*
 * What the files give for each key of the table, by its place there. A waived value is not in
 * force.
 */
static void collect_written(struct buf *values, const struct key_table *table,
                            const struct statements *statements)
{
    vec_each (statement, statements) {
        if (table == &cluster_keys && keys_of_statement(statement) != table)
            continue;
        vec_each (pair, statement) {
            const struct key *key = keys_find(table, pair->key);

            if (!key || !*pair->value || key_verdict(key, pair->value) == VERDICT_UNSUPPORTED)
                continue;

            struct buf *value = &values[key - table->keys];
            if (!key->repeats)
                buf_done(value);
            buf_separate(value, ",");
            buf_add_str(value, pair->value);
        }
    }
}

static void list_key(struct config *config, const struct key *key, const char *written)
{
    const struct value_type *type = key->type;
    AUTO_FREE char *value = type && type->show
                                ? type->show(type, (const char *)&config->settings + key->offset)
                                : str_copy(written ?: key->preset);

    if (value && key->unit && isdigit((unsigned char)*value))
        strv_addf(&config->listing, "%s=%s %s", key->name, value, key->unit);
    else if (value || type)
        strv_addf(&config->listing, "%s=%s", key->name, value ?: "(null)");
}

static void list_table(struct config *config, const struct key_table *table,
                       const struct statements *statements)
{
    size_t count = 0;

    keys_each (key, table)
        count++;

    AUTO_FREE struct buf *written = mem_zeroed(count * sizeof *written);
    collect_written(written, table, statements);
    for (size_t i = 0; i < count; i++) {
        if (!table->keys[i].is_secret)
            list_key(config, &table->keys[i], written[i].data);
        buf_done(&written[i]);
    }
}

static int compare_keys(const void *left, const void *right)
{
    const char *a = *(char *const *)left, *b = *(char *const *)right;
    size_t a_length = strcspn(a, "="), b_length = strcspn(b, "=");

    return strncasecmp(a, b, MIN(a_length, b_length)) ?: (int)a_length - (int)b_length;
}

/* An unknown key is left out too, as it may be a misspelt secret. */
static void add_statement(struct buf *text, const struct statement *statement)
{
    const struct key_table *table = keys_of_statement(statement);
    AUTO(buf) line = {0};

    vec_each (pair, statement) {
        const struct key *key = keys_find(table, pair->key);

        if (key && !key->is_secret) {
            AUTO_FREE char *written =
                pair_format(word_is(key->name, pair->key) ? key->name : pair->key, pair->value);

            buf_separate(&line, " ");
            buf_add_str(&line, written);
        }
    }
    if (line.length)
        buf_printf(text, "%s\n", line.data);
}

/* Tools read these from the file, so they are there even if the admin's has left them out. */
static void add_implied(struct buf *text, const struct config *config,
                        const struct statements *slurm)
{
    const struct partition *first = config->partitions.items;
    bool has_name = false, has_types = false;

    vec_each (statement, slurm) {
        has_name |= statement_find(statement, "ClusterName") != NULL;
        has_types |= statement_find(statement, "GresTypes") != NULL;
    }

    AUTO_FREE char *types = strv_join(&config->settings.gres_types, ",");
    if (!has_name)
        buf_printf(text, "ClusterName=%s\n", config->settings.cluster);
    if (!has_types)
        buf_printf(text, "GresTypes=%s\n", types);
    if (!first->where)
        buf_printf(text, "PartitionName=%s Nodes=ALL Default=YES\n", first->name);
}

void listing_fill(struct config *config, const struct statements *slurm,
                  const struct statements *cgroup, const struct strv *waivers)
{
    struct strv *listing = &config->listing;
    struct buf text = {0};

    list_table(config, &cluster_keys, slurm);
    list_table(config, &cgroup_keys, cgroup);
    strv_addf(listing, "SLURM_CONF=%s", config->path ?: "(null)");
    strv_add(listing, "SLURM_VERSION=" SLURM_VERSION);
    qsort(listing->items, listing->count, sizeof *listing->items, compare_keys);

    vec_each (waiver, waivers)
        buf_printf(&text, "#berth: waive %s\n", keys_find_anywhere(*waiver)->name);
    vec_each (statement, slurm)
        add_statement(&text, statement);
    add_implied(&text, config, slurm);
    config->text = buf_take(&text);
}
