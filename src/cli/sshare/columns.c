#include "cli/sshare/columns.h"

#include <inttypes.h>

#include "base/str.h"
#include "cli/output/limits.h"

#define LINE ((const struct share_line *)row->item)
#define SHARE (LINE->share)

static char *fraction(int64_t number)
{
    return str_format("%f", (double)number / FRACTION_ONE);
}

static char *raw_shares(const struct row *row)
{
    if (SHARE->parents_shares)
        return str_copy("parent");
    return SHARE->depth ? str_of_int(SHARE->shares) : NULL;
}

static char *level(const struct row *row)
{
    if (!SHARE->depth || SHARE->parents_shares)
        return NULL;
    return SHARE->level < 0 ? str_copy("inf") : fraction(SHARE->level);
}

static char *minutes_limit(const struct row *row)
{
    const struct association *association =
        SHARE->is_user ? book_association(LINE->book, SHARE->account, SHARE->uid)
                       : book_account(LINE->book, SHARE->account);

    return association ? limits_format(&association->limits, LIMIT_GRP_TRES_MINS, NULL) : NULL;
}

static char *minutes_used(const struct row *row)
{
    AUTO(strv) names = {0}, items = {0};

    strv_split(&names, "cpu mem node billing gres/gpu", " ");
    vec_each (tally, &SHARE->used_minutes)
        if (!strv_contains(&names, tally->name))
            strv_add(&names, tally->name);
    vec_each (name, &names)
        strv_addf(&items, "%s=%" PRId64, *name, tallies_get(&SHARE->used_minutes, *name));
    return strv_join(&items, ",");
}

TEXT_CELL(account, str_format("%*s%s", LINE->indent, "", SHARE->account))
TEXT_CELL(cluster, str_copy(row->view->cluster.name))
TEXT_CELL(user, SHARE->is_user ? str_copy(names_user(&row->view->names, SHARE->uid)) : NULL)
TEXT_CELL(norm_shares, fraction(SHARE->depth ? SHARE->norm_shares : 0))
TEXT_CELL(norm_usage, SHARE->depth ? fraction(SHARE->norm_usage) : NULL)
TEXT_CELL(effective_usage, fraction(SHARE->depth ? SHARE->effective_usage : FRACTION_ONE))
TEXT_CELL(fair_share, SHARE->is_user ? fraction(SHARE->fair_share) : NULL)
NUMBER_CELL(raw_usage, SHARE->usage_s)

// clang-format off
#define COLUMN(title, column_width, ...) {title, 0, title, __VA_ARGS__, .width = (column_width)}

const struct column sshare_columns[] = {
    COLUMN("Account",      -20, account),
    COLUMN("Cluster",      10,  cluster),
    COLUMN("EffectvUsage", 13,  effective_usage),
    COLUMN("FairShare",    10,  fair_share),
    COLUMN("GrpTRESMins",  30,  minutes_limit),
    COLUMN("GrpTRESRaw",   30,  minutes_used),
    COLUMN("LevelFS",      10,  level),
    COLUMN("NormShares",   11,  norm_shares),
    COLUMN("NormUsage",    11,  norm_usage),
    COLUMN("Partition",    12,  NULL),
    COLUMN("RawShares",    10,  raw_shares),
    COLUMN("RawUsage",     11,  .number = raw_usage),
    COLUMN("User",         10,  user),
    {0},
};
// clang-format on
