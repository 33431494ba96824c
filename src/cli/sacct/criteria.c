#include "cli/sacct/criteria.h"

#include <errno.h>

#include "base/str.h"
#include "cli/sacct/cells.h"
#include "model/units.h"

int bounds_parse(struct bounds *bounds, const char *text, const char *what, struct error *err)
{
    AUTO_FREE char *copy = str_copy(text);
    char *most = copy;
    const char *least = strsep(&most, "-");
    struct bounds parsed;

    if (!units_parse_count(least, &parsed.least) ||
        !units_parse_count(most ?: least, &parsed.most) || parsed.most < MAX(parsed.least, 1))
        return error_set(err, ERANGE,
                         "Invalid numeric value \"%s\" for requested %s range.\n"
                         "Write it as 4 or as 2-8.",
                         text, what);
    *bounds = parsed;
    return 0;
}

static bool is_within(struct bounds bounds, int64_t number)
{
    return !bounds.most || (number >= bounds.least && number <= bounds.most);
}

static bool has_features(const struct strv *wanted, const struct job *job)
{
    AUTO(strv) named = {0};

    strv_split(&named, job->spec.demand.constraint ?: "", "&|,()[]*");
    vec_each (feature, wanted)
        if (!strv_contains(&named, *feature))
            return false;
    return true;
}

bool criteria_match(const struct criteria *criteria, const struct row *row)
{
    const struct job *job = row->job;
    struct bounds minutes = {criteria->minutes.least,
                             criteria->minutes.most ?: criteria->minutes.least};
    AUTO_FREE char *obstacle = cell_obstacle(row);

    return is_within(criteria->nodes, (int64_t)job->grants.count) &&
           is_within(criteria->cpus, grants_cpus(&job->grants)) &&
           (!minutes.least || is_within(minutes, job->spec.time_limit_min)) &&
           has_features(&criteria->features, job) &&
           (!criteria->reasons.count || strv_contains_any_case(&criteria->reasons, obstacle));
}

void criteria_done(struct criteria *criteria)
{
    strv_done(&criteria->features);
    strv_done(&criteria->reasons);
}
