#include "conf/findings.h"

#include <inttypes.h>

#include "base/str.h"
#include "base/strv.h"

char *finding_format(const struct finding *finding)
{
    if (!finding->line)
        return str_format("%s: %s", finding->file, finding->text);
    return str_format("%s:%" PRId64 ": %s", finding->file, finding->line, finding->text);
}

char *findings_waiver(const struct findings *findings)
{
    AUTO(strv) keys = {0};

    vec_each (finding, findings)
        if (finding->kind == FINDING_UNSUPPORTED && !strv_contains(&keys, finding->key))
            strv_add(&keys, finding->key);

    AUTO_FREE char *list = strv_join(&keys, ",");
    return keys.count ? str_format("#berth: waive %s", list) : NULL;
}

static int compare_ranks(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;

    return (a->rank > b->rank) - (a->rank < b->rank);
}

void findings_sort(struct findings *findings)
{
    if (findings->count)
        qsort(findings->items, findings->count, sizeof *findings->items, compare_ranks);
}

void findings_done(struct findings *findings)
{
    vec_each (finding, findings) {
        free(finding->file);
        free(finding->text);
        free(finding->detail);
    }
    vec_free(findings);
}
