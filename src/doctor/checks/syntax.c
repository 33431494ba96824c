/* What Berth's parser forgives and Slurm's does not. */
#include <ctype.h>
#include <inttypes.h>

#include "doctor/checks.h"
#include "model/units.h"

#define MARK "\ufeff"

static void report_mark(struct site *site, const struct page *page, int64_t line)
{
    size_t start = page_line(page, line).start;
    struct diagnosis *diagnosis =
        diagnose(&site->diagnoses, CODE_INVALID_LINE, SEVERITY_ERROR, NULL,
                 "the line starts with a byte-order mark, which editors do not show");

    diagnosis_place(diagnosis, page->path, line);
    diagnosis_explain(diagnosis, "Slurm cannot parse the line, and does not start.");
    diagnosis_advise(diagnosis, "Save the file as UTF-8 without one.");
    edits_add(&diagnosis->edits, &(struct edit){page, {start, start + strlen(MARK)}, ""});
}

static void check_encoding(struct site *site, const char *path)
{
    const struct page *page = pages_get(&site->pages, path);

    if (page->has_bare_cr) {
        struct diagnosis *diagnosis = diagnose(&site->diagnoses, CODE_INVALID_LINE, SEVERITY_ERROR,
                                               NULL, "lines end with a carriage return alone");

        diagnosis_place(diagnosis, path, 0);
        diagnosis_explain(diagnosis, "Slurm takes them all for one line.");
        diagnosis_advise(diagnosis, "Convert the file with `tr '\\r' '\\n'`.");
    }
    /* Files that were joined have one in the middle. */
    for (int64_t line = 1; line <= page_line_count(page); line++)
        if (str_after(page->text.data + page_line(page, line).start, MARK))
            report_mark(site, page, line);
}

/* Quotes let a list have blanks, and Slurm takes those for part of the names. */
static void check_blanks(struct site *site, const struct pair *pair)
{
    if (!strchr(pair->value, ' ') ||
        words_find(WORDS("Gres", "GresTypes", "TaskPlugin"), pair->key) < 0)
        return;

    AUTO(strv) items = {0};
    strv_split(&items, pair->value, ", ");

    AUTO_FREE char *list = strv_join(&items, ",");
    struct diagnosis *diagnosis = diagnose(&site->diagnoses, CODE_INVALID_LINE, SEVERITY_ERROR,
                                           pair, "the list in %s= has a blank", pair->key);
    diagnosis_explain(diagnosis, "Slurm takes it for part of a name. It drops a resource of such a "
                                 "name, and does not start without a plugin.");
    diagnosis_advise(diagnosis, "Part the names with commas alone.");
    fix_value(fix_for(site, diagnosis), pair, list);
}

static void check_unit_of(struct site *site, const struct pair *pair)
{
    int64_t mib;

    if (words_find(WORDS("RealMemory", "MemSpecLimit", "TmpDisk", "DefMemPerCPU", "DefMemPerGPU",
                         "DefMemPerNode", "MaxMemPerCPU", "MaxMemPerNode"),
                   pair->key) < 0 ||
        !strpbrk(pair->value, "MmGgTt") || !isdigit((unsigned char)*pair->value) ||
        !units_parse_mib(pair->value, &mib))
        return;

    AUTO_FREE char *plain = str_format("%" PRId64, mib);
    struct diagnosis *diagnosis = diagnose(&site->diagnoses, CODE_INVALID_LINE, SEVERITY_ERROR,
                                           pair, "%s=%s has a unit", pair->key, pair->value);
    diagnosis_explain(diagnosis, "Slurm wants a plain number of MiB here, and does not start.");
    diagnosis_advise(diagnosis, "Write the number.");
    fix_value(fix_for(site, diagnosis), pair, plain);
}

/* The first key tells Slurm which others may follow. */
static void check_first_key(struct site *site, const struct statement *statement)
{
    const struct pair *first =
        statement_find(statement, "NodeName") ?: statement_find(statement, "Name");

    if (!first || word_is(statement->items->key, first->key))
        return;

    struct diagnosis *diagnosis =
        diagnose(&site->diagnoses, CODE_INVALID_LINE, SEVERITY_ERROR, first,
                 "%s= is not the first key of its line", first->key);
    struct fix fix = fix_for(site, diagnosis);
    diagnosis_explain(diagnosis,
                      "slurmd cannot parse the line, and stops on every node that reads it.");
    if (word_is(first->key, "Name") && statement_find(statement, "AutoDetect")) {
        diagnosis_advise(diagnosis,
                         "Give AutoDetect= a line of its own, or start this one with NodeName=.");
        return;
    }
    diagnosis_advise(diagnosis, "Move it to the front.");
    fix_prepend(fix, statement, first->key, first->value);
    fix_remove(fix, statement, first);
}

/* `older_key` will do as well. */
static void check_required(struct site *site, const char *key, const char *older_key,
                           const char *what)
{
    if (!site->is_complete || site_find(site, SLURM_CONF, key) ||
        (older_key && site_find(site, SLURM_CONF, older_key)))
        return;

    struct diagnosis *diagnosis =
        diagnose(&site->diagnoses, CODE_MISSING_KEY, SEVERITY_ERROR, NULL, "there is no %s=", key);
    diagnosis_place(diagnosis, site->paths[SLURM_CONF], 0);
    diagnosis_explain(diagnosis, "Slurm has no default for it, and does not start.");
    diagnosis_advise(diagnosis, "Add it, with %s.", what);
}

void check_syntax(struct site *site)
{
    vec_each (path, &site->files.paths)
        check_encoding(site, *path);
    vec_each (statement, &site->files.slurm) {
        vec_each (pair, statement) {
            check_unit_of(site, pair);
            check_blanks(site, pair);
        }
    }
    check_required(site, "ClusterName", NULL, "a short name in lower case");
    check_required(site, "SlurmctldHost", "ControlMachine", "the controller's host name");
    vec_each (statement, &site->files.gres)
        check_first_key(site, statement);
}
