/* The lines of each of sreport's reports. */
#pragma once

#include "cli/output/row.h"
#include "client/use.h"

struct report_line {
    char *account; /* in TopUsage with Group: several, with commas */
    bool is_user;
    int64_t uid;
    int depth;
    struct tallies unit_ms;
    int64_t rank; /* a higher one comes first, where the report sorts */
};

struct report_lines {
    VEC_OF(struct report_line);
};

/* What the lines are made from. */
struct report_source {
    struct view view;
    struct book book;
    struct uses uses;
    struct strv accounts; /* only these, if there are any; likewise the users */
    struct ints uids;
    const char *ranked_by; /* a resource */
    int64_t top_count;
    bool grouped; /* a user has one line, for all accounts */
};

typedef struct report_lines report_fn(const struct report_source *source);
report_fn report_accounts_by_user, report_users_by_account, report_top_users, report_whole_cluster;

void report_lines_done(struct report_lines *lines);
void report_source_done(struct report_source *source);
