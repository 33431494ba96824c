#include "cli/sreport/reports.h"

#include "base/str.h"
#include "cli/sacctmgr/entries.h"

/* An account that the book does not have, or no longer has, stands directly under the root. */
static bool is_within(const struct book *book, const char *account, const char *ancestor)
{
    return str_equal(account, ancestor) || str_equal(ancestor, ROOT_ACCOUNT) ||
           book_is_within(book, book_account(book, account), ancestor);
}

static bool has_account(const struct report_source *source, const char *account)
{
    vec_each (wanted, &source->accounts)
        if (is_within(&source->book, account, *wanted))
            return true;
    return !source->accounts.count;
}

static bool has_user(const struct report_source *source, int64_t uid)
{
    return !source->uids.count || ints_contain(&source->uids, uid);
}

static struct report_line line_of(const struct use *use, int depth)
{
    struct report_line line = {str_copy(use->account), true, use->uid, depth};

    tallies_add_all(&line.unit_ms, &use->unit_ms, 1);
    return line;
}

static void add_account(struct report_lines *lines, const struct report_source *source,
                        const char *account, int depth)
{
    struct report_line total = {str_copy(account), .depth = depth};

    vec_each (use, &source->uses)
        if (is_within(&source->book, use->account, account))
            tallies_add_all(&total.unit_ms, &use->unit_ms, 1);
    if (total.unit_ms.count && !source->uids.count)
        *vec_push(lines) = TAKE(total);
    free(total.account);
    tallies_done(&total.unit_ms);
    vec_each (use, &source->uses)
        if (str_equal(use->account, account) && has_user(source, use->uid))
            *vec_push(lines) = line_of(use, depth + 1);
}

struct report_lines report_accounts_by_user(const struct report_source *source)
{
    struct holding holding = {source->book};
    AUTO(entries) tree = entries_of_tree(&holding, NULL);
    AUTO(strv) strays = {0};
    struct report_lines lines = {0};

    vec_each (entry, &tree)
        if (!entry->user && has_account(source, entry->name))
            add_account(&lines, source, entry->name, entry->depth);
    vec_each (use, &source->uses) {
        if (!book_account(&source->book, use->account) && !strv_contains(&strays, use->account) &&
            has_account(source, use->account)) {
            strv_add(&strays, use->account);
            add_account(&lines, source, use->account, 1);
        }
    }
    return lines;
}

static int compare_ranks(const void *left, const void *right)
{
    const struct report_line *a = left, *b = right;

    return COMPARE(b->rank, a->rank) ?: COMPARE(a->uid, b->uid) ?: strcmp(a->account, b->account);
}

struct report_lines report_users_by_account(const struct report_source *source)
{
    struct report_lines lines = {0};

    vec_each (use, &source->uses) {
        struct report_line *last = lines.count ? &lines.items[lines.count - 1] : NULL;

        if (!has_account(source, use->account) || !has_user(source, use->uid))
            continue;
        if (source->grouped && last && last->uid == use->uid) {
            str_move(&last->account, str_format("%s, %s", last->account, use->account));
            tallies_add_all(&last->unit_ms, &use->unit_ms, 1);
        } else {
            *vec_push(&lines) = line_of(use, 0);
        }
    }
    vec_each (line, &lines)
        line->rank = tallies_get(&line->unit_ms, source->ranked_by);
    vec_sort(&lines, compare_ranks);
    return lines;
}

static void report_line_done(struct report_line *line)
{
    free(line->account);
    tallies_done(&line->unit_ms);
}

struct report_lines report_top_users(const struct report_source *source)
{
    struct report_lines lines = report_users_by_account(source);

    while (lines.items && (int64_t)lines.count > source->top_count)
        report_line_done(&lines.items[--lines.count]);
    return lines;
}

struct report_lines report_whole_cluster(const struct report_source *source)
{
    struct report_lines lines = {0};
    struct report_line *total = vec_push(&lines);

    vec_each (use, &source->uses)
        if (has_account(source, use->account) && has_user(source, use->uid))
            tallies_add_all(&total->unit_ms, &use->unit_ms, 1);
    return lines;
}

void report_lines_done(struct report_lines *lines)
{
    vec_each (line, lines)
        report_line_done(line);
    vec_free(lines);
}

void report_source_done(struct report_source *source)
{
    view_done(&source->view);
    book_done(&source->book);
    uses_done(&source->uses);
    strv_done(&source->accounts);
    ints_done(&source->uids);
}
