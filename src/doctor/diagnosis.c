#include "doctor/diagnosis.h"

#include "base/str.h"

#define CODE_NAME(constant, name) name,
const char *const code_names[] = {CODES(CODE_NAME)};
const char *const severity_names[] = {"error", "warning", "note"};

struct diagnosis *diagnose(struct diagnoses *all, enum code code, enum severity severity,
                           const struct pair *pair, const char *format, ...)
{
    struct diagnosis *diagnosis = vec_push(all);

    *diagnosis = (struct diagnosis){code, severity, .pair = pair, .what = STR_FORMAT_ARGS(format),
                                    .serial = all->count};
    if (pair)
        diagnosis_place(diagnosis, pair->at.file, pair->at.line);
    return diagnosis;
}

void diagnosis_place(struct diagnosis *diagnosis, const char *file, int64_t line)
{
    str_set(&diagnosis->file, file);
    diagnosis->line = line;
}

static void add_text(char **text, const char *more)
{
    str_move(text, str_format("%s%s%s", *text ?: "", *text && *more != '\n' ? " " : "", more));
}

void diagnosis_explain(struct diagnosis *diagnosis, const char *format, ...)
{
    AUTO_FREE char *more = STR_FORMAT_ARGS(format);

    add_text(&diagnosis->effect, more);
}

void diagnosis_advise(struct diagnosis *diagnosis, const char *format, ...)
{
    AUTO_FREE char *more = STR_FORMAT_ARGS(format);

    add_text(&diagnosis->advice, more);
}

void diagnosis_pass_on(struct diagnosis *diagnosis, const char *problem)
{
    AUTO(strv) lines = {0};

    strv_split(&lines, problem + strcspn(problem, "\n"), "\n");
    vec_each (line, &lines)
        add_text(&diagnosis->advice, *line);
    if (!lines.count)
        add_text(&diagnosis->advice, "See what `berth gpus` and the vendor's own tool say.");
}

size_t diagnoses_count(const struct diagnoses *all, enum severity severity)
{
    size_t count = 0;

    vec_each (diagnosis, all)
        count += diagnosis->severity == severity;
    return count;
}

static int compare(const void *left, const void *right)
{
    const struct diagnosis *a = left, *b = right;

    return (int)a->severity - (int)b->severity ?: strcmp(a->file ?: "", b->file ?: "")
           ?: (int)(a->line - b->line) ?: (int)a->serial - (int)b->serial;
}

void diagnoses_sort(struct diagnoses *all)
{
    vec_sort(all, compare);
}

void diagnoses_done(struct diagnoses *all)
{
    vec_each (diagnosis, all) {
        free(diagnosis->file);
        free(diagnosis->what);
        free(diagnosis->effect);
        free(diagnosis->advice);
        edits_done(&diagnosis->edits);
    }
    vec_free(all);
}
