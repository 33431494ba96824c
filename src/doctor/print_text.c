/* Findings as a compiler gives them. What comes from files cannot drive the terminal. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/str.h"
#include "doctor/print.h"

#define MARGIN "       "

enum {
    WIDTH = 100
};

struct palette {
    const char *severity[SEVERITY_COUNT], *bold, *fix, *plain;
};

struct printer {
    struct site *site;
    const struct palette *ink;
};

static const struct palette *choose_palette(void)
{
    static const struct palette colour = {{"\033[1;31m", "\033[1;35m", "\033[1;36m"},
                                          "\033[1m",
                                          "\033[32m",
                                          "\033[m"},
                                none = {{"", "", ""}, "", "", ""};
    const char *refusal = getenv("NO_COLOR");

    if (!isatty(STDOUT_FILENO) || (refusal && *refusal) || str_equal(getenv("TERM"), "dumb"))
        return &none;
    return &colour;
}

/* A tab becomes one blank, so that what is printed below the line stays in step. */
static void put_n(const char *text, size_t length)
{
    AUTO_FREE char *copy = str_copy_n(text, length);

    for (char *tab = copy; (tab = strchr(tab, '\t'));)
        *tab = ' ';

    AUTO_FREE char *printable = str_printable(copy);
    fputs(printable, stdout);
}

static void put(const char *text)
{
    put_n(text, strlen(text));
}

static void put_line(const char *text)
{
    put_n(text, strcspn(text, "\r\n"));
}

static void print_verbatim(const struct printer *printer, const char *text)
{
    AUTO(strv) lines = {0};

    strv_split(&lines, text, "\r\n");
    vec_each (line, &lines) {
        printf(MARGIN "    %s", printer->ink->fix);
        put(*line);
        printf("%s\n", printer->ink->plain);
    }
}

/* The first line is wrapped, and the others are for copying. */
static void print_paragraph(const struct printer *printer, const char *label, const char *text)
{
    const size_t room = WIDTH - strlen(MARGIN);
    size_t used = 0;

    printf("%*s ", (int)strlen(MARGIN) - 1, label);
    for (size_t length; (length = strcspn(text, " \n"));
         text += length + strspn(text + length, " ")) {
        bool wraps = used && used + 1 + length > room;

        fputs(wraps ? "\n" MARGIN : used ? " " : "", stdout);
        used = wraps || !used ? length : used + 1 + length;
        put_n(text, length);
    }
    putchar('\n');
    print_verbatim(printer, text);
}

static void print_place(const struct diagnosis *diagnosis)
{
    put(diagnosis->file ?: "this machine");
    if (diagnosis->line)
        printf(":%" PRId64, diagnosis->line);
    fputs(": ", stdout);
}

static void print_source(const struct printer *printer, const struct diagnosis *diagnosis)
{
    const struct page *page = pages_get(&printer->site->pages, diagnosis->file);
    struct span line = page_line(page, diagnosis->line), pair, value;

    if (line.start == line.end)
        return;
    printf("%6" PRId64 " | ", diagnosis->line);
    put_line(page->text.data + line.start);
    putchar('\n');
    if (!diagnosis->pair || !page_find_pair(page, diagnosis->pair, &pair, &value))
        return;
    printf(MARGIN "| %*s%s^", (int)(pair.start - line.start), "",
           printer->ink->severity[diagnosis->severity]);
    for (size_t i = pair.start + 1; i < pair.end; i++)
        putchar('~');
    printf("%s\n", printer->ink->plain);
}

static void print_changes(const struct printer *printer, const struct diagnosis *diagnosis)
{
    AUTO(changes) changes = edits_changes(&diagnosis->edits);

    vec_each (change, &changes) {
        fputs(MARGIN, stdout);
        put(strrchr(change->page->path, '/') + 1);
        if (!change->old_count)
            puts(change->page->exists ? ", at its end:" : ", a new file:");
        else
            printf(", line %" PRId64 "%s\n", change->line,
                   change->text.length ? ":" : ": remove it");
        print_verbatim(printer, buf_text(&change->text));
    }
}

static void print_diagnosis(const struct printer *printer, const struct diagnosis *diagnosis)
{
    const struct palette *ink = printer->ink;

    fputs(ink->bold, stdout);
    print_place(diagnosis);
    printf("%s%s:%s%s ", ink->severity[diagnosis->severity], severity_names[diagnosis->severity],
           ink->plain, ink->bold);
    put(diagnosis->what);
    printf("%s [%s]\n", ink->plain, code_names[diagnosis->code]);
    if (diagnosis->line)
        print_source(printer, diagnosis);
    if (diagnosis->effect)
        print_paragraph(printer, "why:", diagnosis->effect);
    if (diagnosis->advice)
        print_paragraph(printer, "fix:", diagnosis->advice);
    print_changes(printer, diagnosis);
    putchar('\n');
}

/* Returns how many there are. */
static size_t print_unsupported(const struct printer *printer)
{
    AUTO_FREE char *waiver = findings_waiver(&printer->site->findings);
    size_t count = 0;

    printf("%sReady to move?%s\n", printer->ink->bold, printer->ink->plain);
    vec_each (diagnosis, &printer->site->diagnoses) {
        if (diagnosis->code == CODE_NOT_SUPPORTED) {
            fputs("  ", stdout);
            print_place(diagnosis);
            put(diagnosis->what);
            putchar('\n');
            count++;
        }
    }
    if (!count)
        puts("  Berth supports every key in these files.");
    if (waiver)
        printf(
            "  To start Berth without what it lacks, add this line to slurm.conf. Slurm takes it "
            "for a comment.\n    %s\n",
            waiver);
    putchar('\n');
    return count;
}

static void print_basis(const struct site *site)
{
    if (site->release)
        printf("Judged for Slurm " RELEASE_FORMAT, RELEASE_PARTS(site->release));
    else
        fputs("Judged for no particular Slurm (see --slurm-version)", stdout);
    if (site->here)
        printf(", on the node %s.\n", site->here->name);
    else
        puts(", by the files alone.");
    vec_each (remark, &site->remarks) {
        put(*remark);
        putchar('\n');
    }
}

static void print_summary(const struct site *site, size_t unsupported)
{
    int64_t nodes = (int64_t)site->config.nodes.count;

    put(site->config.path);
    printf(": %" PRId64 " node%s, %" PRId64 " GPU%s", nodes, str_plural(nodes), site->gpus,
           str_plural(site->gpus));
    for (enum severity severity = 0; severity < SEVERITY_COUNT; severity++) {
        size_t count = diagnoses_count(&site->diagnoses, severity) -
                       (severity == SEVERITY_NOTE ? unsupported : 0);

        printf("%s %zu %s%s", severity ? "," : ";", count, severity_names[severity],
               str_plural((int64_t)count));
    }
    puts(".");
    print_basis(site);
}

void print_text(struct site *site)
{
    const struct printer printer = {site, choose_palette()};

    vec_each (diagnosis, &site->diagnoses)
        if (diagnosis->code != CODE_NOT_SUPPORTED)
            print_diagnosis(&printer, diagnosis);
    print_summary(site, print_unsupported(&printer));
}
