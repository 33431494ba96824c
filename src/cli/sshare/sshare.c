/* sshare: each account's and user's shares, use and fair-share factor. */
#include <unistd.h>

#include "cli/clusters.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/sacct/report.h"
#include "cli/say.h"
#include "cli/sshare/columns.h"

#define USUAL_FIELDS "Account,User,RawShares,NormShares,RawUsage,EffectvUsage,FairShare"
#define LONG_FIELDS                                                                        \
    "Account,User,RawShares,NormShares,RawUsage,NormUsage,EffectvUsage,FairShare,LevelFS," \
    "GrpTRESMins,GrpTRESRaw"

struct sshare {
    struct report_style style;
    struct strv accounts;
    struct ints uids;
    char *format;
    char *clusters;
    bool all_users;
    bool only_users;
    bool long_form;
    bool lists_fields;
    struct view view;
    struct standings standings;
    struct book book;
};

static void sshare_done(struct sshare *sshare)
{
    strv_done(&sshare->accounts);
    ints_done(&sshare->uids);
    free(sshare->format);
    free(sshare->clusters);
    view_done(&sshare->view);
    standings_done(&sshare->standings);
    book_done(&sshare->book);
}

REPORT_STYLE_SETTERS(sshare)
TEXT_SETTER(sshare, format)
TEXT_SETTER(sshare, clusters)
FLAG_SETTER(sshare, all_users)
FLAG_SETTER(sshare, only_users)
FLAG_SETTER(sshare, long_form)
FLAG_SETTER(sshare, lists_fields)
SETTER(sshare, accounts, strv_split(&request->accounts, value, ","))
CHECKED_SETTER(sshare, users, names_add_uids(&request->uids, value, err))

// clang-format off
static const struct option_row rows[] = {
    {"accounts",   'A', "NAMES",   set_accounts,     "only these accounts"},
    {"all",        'a', NULL,      set_all_users,    "every user, and not only you"},
    {"clusters",   'M', "NAME",    set_clusters,     "this cluster's name"},
    {"format",     'o', "COLUMNS", set_format,       "choose the columns: NAME[%WIDTH],..."},
    {"helpformat", 'e', NULL,      set_lists_fields, "list the columns"},
    {"long",       'l', NULL,      set_long_form,    "show more columns"},
    REPORT_STYLE_OPTIONS,
    {"users",      'u', "NAMES",   set_users,        "only these users"},
    {"Users",      'U', NULL,      set_only_users,   "leave out the accounts' own lines"},
    {"partition",  'm', NULL,      options_no_effect},
    {"verbose",    'v', NULL,      options_no_effect},
    {"json", 0, "[PARSER]"},
    {"yaml", 0, "[PARSER]"},
    {0},
};
// clang-format on

static const struct command_line command_line = {
    .usage = "sshare [OPTION]...",
    .summary = "Show the shares of accounts and users, what they have used lately, and the\n"
               "fair-share factor that follows. A higher one is served sooner.",
    .examples = "  sshare -a\n"
                "  sshare -U -o account,fairshare,grptresraw%60\n",
    .rows = rows,
};

static bool is_wanted(const struct sshare *sshare, const struct share_standing *share)
{
    if (sshare->accounts.count && !strv_contains_any_case(&sshare->accounts, share->account))
        return false;
    if (!share->is_user)
        return !sshare->only_users;
    return sshare->all_users ||
           (sshare->uids.count ? ints_contain(&sshare->uids, share->uid) : share->uid == geteuid());
}

/* A line is indented by how many of those above it are shown. */
static void print(struct sshare *sshare, const struct sacct_report *report)
{
    AUTO(ints) depths = {0};

    sacct_report_open(report, &sshare->style);
    vec_each (share, &sshare->standings.shares) {
        while (depths.count && depths.items[depths.count - 1] >= share->depth)
            vec_remove(&depths, depths.count - 1);
        if (!is_wanted(sshare, share))
            continue;

        struct share_line line = {share, &sshare->book, (int)depths.count};
        sacct_report_print_row(report, &(struct row){&sshare->view, .item = &line});
        *vec_push(&depths) = share->depth;
    }
}

static int load(struct sshare *sshare, struct error *err)
{
    AUTO(client) client = client_open(NULL);
    struct cluster_status *cluster = &sshare->view.cluster;

    if (clusters_load_outline(&client, cluster, err) < 0 ||
        (sshare->clusters && clusters_check(sshare->clusters, cluster->name, err) < 0) ||
        client_call(&client, MSG_GET_BOOK, NULL, MSG_BOOK, &sshare->book, err) < 0)
        return -1;
    return client_call(&client, MSG_GET_STANDINGS, &(struct standings_query){0}, MSG_STANDINGS,
                       &sshare->standings, err);
}

int sshare_main(int argc, char **argv)
{
    AUTO(sshare) sshare = {.view = view_open()};
    AUTO(strv) operands = {0};
    AUTO(error) err = {0};

    if (options_parse(&command_line, argc, argv, &sshare, &operands, &err) < 0) {
        options_complain(&err);
        return 1;
    }
    if (operands.count)
        return say_error("Unrecognized option: %s", operands.items[0]);

    AUTO(sacct_report) report = sacct_report_new(sshare_columns, &sshare.style);
    if (sshare.lists_fields) {
        sacct_report_print_field_names(&report);
        return 0;
    }
    if (sacct_report_add_fields(&report,
                                sshare.format
                                    ?: sshare.long_form ? LONG_FIELDS
                                                        : USUAL_FIELDS,
                                &err) < 0 ||
        load(&sshare, &err) < 0)
        return say_error("%s", err.text);
    print(&sshare, &report);
    return 0;
}
