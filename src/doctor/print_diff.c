#include <inttypes.h>
#include <stdio.h>

#include "base/str.h"
#include "doctor/print.h"
#include "os/file.h"

enum {
    CONTEXT_LINES = 3
};

/* `patch` refuses to change a file through a link. */
static char *real_path_of(const struct page *page)
{
    AUTO_FREE char *dir = file_parent(page->path);
    AUTO_FREE char *real_dir = realpath(dir, NULL);

    return realpath(page->path, NULL)
               ?: str_format("%s%s", real_dir ?: dir, strrchr(page->path, '/'));
}

/* The deepest folder that holds slurm.conf and every changed file, with a slash at its end. */
static char *common_dir(const struct site *site, const struct changes *changes)
{
    char *common = realpath(site->config.path, NULL) ?: str_copy(site->config.path);

    strrchr(common, '/')[1] = '\0';
    vec_each (change, changes) {
        if (change > changes->items && change->page == change[-1].page)
            continue;

        AUTO_FREE char *path = real_path_of(change->page);
        while (!str_after(path, common)) {
            common[strlen(common) - 1] = '\0';
            strrchr(common, '/')[1] = '\0';
        }
    }
    return common;
}

/* Returns how many there were. */
static int64_t add_lines(struct buf *hunk, char sign, const char *text, size_t length)
{
    int64_t count = 0;

    for (const char *end = text + length, *next; text < end; text = next, count++) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));

        next = newline ? newline + 1 : end;
        buf_add_char(hunk, sign);
        buf_add(hunk, text, (size_t)(next - text));
        if (!newline)
            buf_add_str(hunk, "\n\\ No newline at end of file\n");
    }
    return count;
}

/* From line `first` up to, but not with, line `end`. */
static int64_t add_old(struct buf *hunk, char sign, const struct page *page, int64_t first,
                       int64_t end)
{
    size_t start = page_line(page, first).start;

    return add_lines(hunk, sign, buf_text(&page->text) + start, page_line(page, end).start - start);
}

static void move_text(struct buf *to, struct buf *from)
{
    buf_add_str(to, buf_text(from));
    buf_done(from);
}

/* Returns the change after its last. `growth` is how many lines the file has gained so far. */
static const struct change *print_hunk(const struct change *change, const struct change *end,
                                       int64_t *growth)
{
    const struct page *page = change->page;
    int64_t first = MAX(change->line - CONTEXT_LINES, 1), next = first, old = 0, gained = 0;
    AUTO(buf) hunk = {0}, added = {0};

    for (;
         change < end && change->page == page && change->line <= next + 2 * (int64_t)CONTEXT_LINES;
         change++) {
        if (change->line > next)
            move_text(&hunk, &added);
        old += add_old(&hunk, ' ', page, next, change->line);
        next = change->line + change->old_count;
        old += add_old(&hunk, '-', page, change->line, next);
        gained += add_lines(&added, '+', buf_text(&change->text), change->text.length) -
                  change->old_count;
    }
    move_text(&hunk, &added);
    old += add_old(&hunk, ' ', page, next, next + CONTEXT_LINES);
    /* An empty range is named by the line before it. */
    printf("@@ -%" PRId64 ",%" PRId64 " +%" PRId64 ",%" PRId64 " @@\n%s", first - !old, old,
           first + *growth - !(old + gained), old + gained, buf_text(&hunk));
    *growth += gained;
    return change;
}

static void print_files(const struct changes *changes, const char *dir)
{
    for (const struct change *change = changes->items, *end = change + changes->count;
         change < end;) {
        const struct page *page = change->page;
        AUTO_FREE char *path = real_path_of(page);
        const char *name = str_after(path, dir);
        int64_t growth = 0;

        /* The tab tells where a name with blanks in it ends. */
        const char *tab = strchr(name, ' ') ? "\t" : "";
        if (page->exists)
            printf("--- a/%s%s\n", name, tab);
        else
            puts("--- /dev/null");
        printf("+++ b/%s%s\n", name, tab);
        while (change < end && change->page == page)
            change = print_hunk(change, end, &growth);
    }
}

void print_diff(const struct site *site)
{
    AUTO(edits) edits = {0};
    size_t by_hand = 0, later = 0;

    vec_each (diagnosis, &site->diagnoses) {
        if (!diagnosis->edits.count || diagnosis->edits.is_incomplete)
            by_hand += diagnosis->severity != SEVERITY_NOTE;
        else
            later += !edits_merge(&edits, &diagnosis->edits);
    }

    AUTO(changes) changes = edits_changes(&edits);
    if (changes.count) {
        AUTO_FREE char *dir = common_dir(site, &changes);

        print_files(&changes, dir);
        fflush(stdout);
        fprintf(stderr, "Read the diff, and apply it with: patch -p1 -d %s\n", dir);
        if (strstr(dir, "/conf-cache/"))
            fputs("These files are a copy of the controller's, so apply it there.\n", stderr);
    }
    if (later)
        fprintf(stderr, "Other fixes touch the same values; run this again afterwards.\n");
    if (by_hand)
        fprintf(stderr,
                "The diff leaves %zu finding%s to you; run this without --fix to read on.\n",
                by_hand, str_plural((int64_t)by_hand));
}
