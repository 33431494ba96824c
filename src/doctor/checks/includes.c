/* Slurm wants Include at the very start of a line, and takes the next word for the file's name. */
#include "doctor/checks.h"
#include "os/file.h"

/* The Include lines that Slurm would need in the statement's place; none if there is no way. */
static struct strv plain_lines(const struct site *site, const struct statement *statement)
{
    AUTO_FREE char *dir = file_parent(site->paths[SLURM_CONF]);
    AUTO_FREE char *prefix = str_format("%s/", dir);
    AUTO(strv) lines = {0};

    for (size_t i = statement->count > 1; i < statement->count; i++) {
        const char *value = statement->items[i].value;
        const char *name = str_after(value, prefix) ?: value + (*value == '"');
        AUTO_FREE char *bare = str_copy_n(name, strcspn(name, "\""));

        if (strpbrk(bare, BLANKS "*?[#"))
            return (struct strv){0};
        strv_addf(&lines, "Include %s", bare);
    }
    return TAKE(lines);
}

static void rewrite(struct site *site, struct diagnosis *diagnosis,
                    const struct statement *statement, const struct page *page)
{
    const char *written = statement->items->value;
    struct span line = page_line(page, statement->items->at.line);
    const char *word = strcasestr(page->text.data + line.start, "include");
    const char *after = word ? word + strlen("include") : "";
    const char *end = str_after(after + strspn(after, BLANKS), written);
    AUTO(strv) lines = plain_lines(site, statement);
    AUTO_FREE char *text = strv_join(&lines, page_line_end(page));

    if (lines.count && end)
        edits_add(&diagnosis->edits,
                  &(struct edit){page, {line.start, (size_t)(end - page->text.data)}, text});
}

static const char *fault_of_name(const char *written)
{
    if (strpbrk(written, "*?["))
        return "a wildcard";
    if (strchr(written, '"'))
        return "quotes";
    return strpbrk(written, BLANKS) ? "a blank" : NULL;
}

static void check_include(struct site *site, const struct statement *statement)
{
    const struct pair *pair = statement->items;
    const struct page *page = pages_get(&site->pages, pair->at.file);
    const char *fault = fault_of_name(pair->value);
    bool is_indented = strspn(buf_text(&page->text) + page_line(page, pair->at.line).start, BLANKS);
    struct diagnosis *diagnosis;

    if (is_indented) {
        diagnosis = diagnose(&site->diagnoses, CODE_INVALID_LINE, SEVERITY_ERROR, pair,
                             "Include is not at the start of its line");
        diagnosis_explain(diagnosis, "Slurm cannot parse the line, and does not start.");
    } else if (fault) {
        diagnosis = diagnose(&site->diagnoses, CODE_INVALID_LINE, SEVERITY_ERROR, pair,
                             "the name after Include has %s", fault);
        diagnosis_explain(diagnosis,
                          "Slurm looks for a file that is named just as the first word is written. "
                          "Each of its programs waits a minute for that, and then stops.");
    } else {
        return;
    }
    diagnosis_advise(diagnosis, "Give each file a line that starts with Include, and a name with "
                                "no wildcard, quotes or blanks.");
    rewrite(site, diagnosis, statement, page);
}

void check_includes(struct site *site)
{
    vec_each (statement, &site->files.includes)
        check_include(site, statement);
}
