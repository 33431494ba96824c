#include "cli/sreport/request.h"

#include <errno.h>

#include "cli/moment.h"
#include "cli/options.h"
#include "cli/term.h"
#include "conf/words.h"

enum {
    HALF_A_DAY_MS = 12 * 3600 * 1000,
    TOP_COUNT = 10,
};

static int choose_unit(struct sreport_request *request, const char *text, struct error *err)
{
    request->unit = time_unit_find(text);
    if (!request->unit)
        return error_set(err, ERANGE,
                         "unknown time format %s\nWrite Seconds, Minutes, Hours, "
                         "Percent, SecPer, MinPer or HourPer.",
                         text);
    return 0;
}

static int choose_tres(struct sreport_request *request, const char *text, struct error *err)
{
    strv_done(&request->tres);
    request->tres = term_items(&(struct term){.value = (char *)text}, true);
    vec_each (name, &request->tres)
        if (!tally_name_is_known(*name) && !str_equal(*name, "all"))
            return error_set(err, ERANGE,
                             "No valid TRES given: %s\n`sacctmgr show tres` lists them.", *name);
    return 0;
}

REPORT_STYLE_SETTERS(sreport_request)
TEXT_SETTER(sreport_request, clusters)
CHECKED_SETTER(sreport_request, unit, choose_unit(request, value, err))
CHECKED_SETTER(sreport_request, tres, choose_tres(request, value, err))

// clang-format off
static const struct report_kind kinds[] = {
    {"cluster", "AccountUtilizationByUser", report_accounts_by_user, "Cluster/Account/User Utilization",
     "Cluster,Account,Login,Proper", "Used"},
    {"cluster", "Utilization", report_whole_cluster, "Cluster Utilization",
     "Cluster", "Allocated,Down,PlannedDown,Idle,Planned,Reported"},
    {"cluster", "UserUtilizationByAccount", report_users_by_account, "Cluster/User/Account Utilization",
     "Cluster,Login,Proper,Account", "Used"},
    {"user", "TopUsage", report_top_users, NULL, "Cluster,Login,Proper,Account", "Used"},
};

static const struct option_row rows[] = {
    {"cluster",      'M', "NAME",  set_clusters, "this cluster's name", "SLURM_CLUSTERS"},
    REPORT_STYLE_OPTIONS,
    {"",             't', "UNIT",  set_unit,     "Seconds, Minutes, Hours, Percent, or SecPer, MinPer, HourPer for both"},
    {"tres",         'T', "NAMES", set_tres,     "report these, such as gres/gpu, instead of CPUs; or ALL", "SREPORT_TRES"},
    {"all_clusters", 'a', NULL,    options_no_effect},
    {"federation",   0,   NULL,    options_no_effect},
    {"local",        0,   NULL,    options_no_effect},
    {"quiet",        'Q', NULL,    options_no_effect},
    {"verbose",      'v', NULL,    options_no_effect},
    {"sort",         's', "KEY"},
    {0},
};
// clang-format on

static const struct command_line command_line = {
    .usage = "sreport [OPTION]... REPORT [KEY=VALUE]...",
    .summary = "Report what was used in a period, by default yesterday. The reports are:\n\n"
               "  cluster AccountUtilizationByUser [Tree]\n"
               "  cluster UserUtilizationByAccount\n"
               "  cluster Utilization\n"
               "  user TopUsage [Group] [TopCount=N]\n\n"
               "Each takes Start=, End=, Accounts=, Users= and Format=.",
    .examples = "  sreport -T gres/gpu -t hours cluster AccountUtilizationByUser start=now-30days "
                "end=now\n",
    .rows = rows,
};

static int find_kind(struct sreport_request *request, const struct terms *words, struct error *err)
{
    for (size_t i = 0; words->count >= 2 && i < COUNT_OF(kinds); i++) {
        if (term_is(&words->items[0], kinds[i].family, 1) &&
            term_is(&words->items[1], kinds[i].name, 2)) {
            request->kind = &kinds[i];
            return 0;
        }
    }
    return error_set(
        err, ERANGE,
        "Not valid report\nBerth has `cluster AccountUtilizationByUser`, "
        "`cluster UserUtilizationByAccount`, `cluster Utilization` and `user TopUsage`.");
}

static int read_moment(const struct term *term, int64_t now_ms, int64_t *at_ms, struct error *err)
{
    if (word_is(term->value, "now"))
        *at_ms = now_ms; /* not cut to the second, so that it has all that has just ended */
    else if (!moment_parse(term->value, now_ms, at_ms))
        return error_set(err, ERANGE,
                         "Invalid time specification: %s\nWrite it like 2030-01-20, "
                         "2030-01-20T12:00 or now-7days.",
                         term->value);
    return 0;
}

static int read_term(struct sreport_request *request, const struct term *term, struct error *err)
{
    struct report_source *source = &request->source;
    AUTO(strv) items = term_items(term, true);

    if (term_is(term, "Start", 1))
        return read_moment(term, source->view.now_ms, &request->period.start_ms, err);
    if (term_is(term, "End", 1))
        return read_moment(term, source->view.now_ms, &request->period.end_ms, err);
    if (term_is(term, "Users", 1))
        return names_add_uids(&source->uids, term->value, err);
    if (term_is(term, "Accounts", 1))
        strv_add_all(&source->accounts, items.items);
    else if (term_is(term, "Clusters", 1))
        str_set(&request->clusters, term->value);
    else if (term_is(term, "Format", 1))
        str_set(&request->format, term->value);
    else if (term_is(term, "Group", 1))
        source->grouped = true;
    else if (term_is(term, "Tree", 4))
        request->tree = true;
    else if (!term_is(term, "TopCount", 2) ||
             !str_to_int(term->value, 1, INT32_MAX, &source->top_count))
        return error_set(err, ERANGE, "Unknown condition: %s=%s", term->key, term->value);
    return 0;
}

static struct period yesterday(int64_t now_ms)
{
    struct period period = {0};

    moment_parse("00:00", now_ms, &period.end_ms);
    moment_parse("00:00", period.end_ms - HALF_A_DAY_MS, &period.start_ms);
    return period;
}

int sreport_request_parse(struct sreport_request *request, int argc, char **argv, struct error *err)
{
    int64_t now_ms = request->source.view.now_ms;
    struct period *period = &request->period;
    AUTO(strv) operands = {0};
    AUTO(terms) words = {0};

    request->unit = time_unit_find("Minutes");
    request->source.top_count = TOP_COUNT;
    *period = yesterday(now_ms);
    if (options_from_environment(&command_line, request, err) < 0 ||
        options_parse(&command_line, argc, argv, request, &operands, err) < 0)
        return -1;
    vec_each (operand, &operands)
        terms_add(&words, *operand);
    if (find_kind(request, &words, err) < 0)
        return -1;
    for (size_t i = 2; i < words.count; i++)
        if (read_term(request, &words.items[i], err) < 0)
            return -1;
    period->end_ms = MIN(period->end_ms, now_ms);
    if (period->end_ms <= period->start_ms)
        return error_set(err, ERANGE,
                         "the period ends before it starts\nUnless End= says "
                         "otherwise, such as End=now, it ends at the last midnight.");
    return 0;
}

void sreport_request_done(struct sreport_request *request)
{
    report_source_done(&request->source);
    strv_done(&request->tres);
    free(request->format);
    free(request->clusters);
}
