/* Prints docs/job-options.md from the table of sbatch, srun and salloc. */
#include <stdio.h>

#include "base/str.h"
#include "cli/submit/job_options.h"

static const char introduction[] =
    "# Job options\n\n"
    "Every option of `sbatch`, `srun` and `salloc`, with its verdict. [Submitting](submitting.md)\n"
    "explains them. One that is not supported is refused by name, whether it comes as a flag, a\n"
    "variable or a directive. Each command also has `-h`, `--help`, `--usage`, `-V` and "
    "`--version`.\n\n"
    "This page is generated from the table in `src/cli/submit/job_rows.c`:\n"
    "`build/tests/job-options > docs/job-options.md`.\n";

enum verdict {
    HONOURED,
    NO_EFFECT,
    UNSUPPORTED,
    VERDICT_COUNT,
};

static const char *const headings[][2] = {
    [HONOURED] = {"Honoured", "Meaning"},
    [NO_EFFECT] = {"No effect here", "Why"},
    [UNSUPPORTED] = {"Not supported", "Advice"},
};

static enum verdict verdict_of(const struct option_row *row)
{
    return !row->apply ? UNSUPPORTED : row->apply == options_no_effect ? NO_EFFECT : HONOURED;
}

/* A bar would end the table's cell. */
static void print_text(const char *text)
{
    for (; *text; text++)
        printf("%s%c", *text == '|' ? "\\" : "", *text);
}

static void print_name(const struct option_row *row)
{
    bool optional = row->value && *row->value == '[';

    if (row->letter)
        printf("`-%c`, ", row->letter);
    printf("`--%s%s", row->name, optional ? "[=" : row->value ? "=" : "");
    print_text(row->value ? row->value + optional : "");
    printf("`");
}

static void print_commands(unsigned only)
{
    printf("%s%s%s%s", only ? "" : " all", only & FOR_SBATCH ? " sbatch" : "",
           only & FOR_SRUN ? " srun" : "", only & FOR_SALLOC ? " salloc" : "");
}

static void print_variables(const struct option_row *row)
{
    AUTO(strv) names = {0};

    strv_split(&names, row->variables ?: "", " ");
    vec_each (name, &names)
        printf(" `%s`", *name);
}

/* A row with no help belongs to the one before it: as another name, or for its variables. */
static void print_row(const struct option_row *row)
{
    const struct option_row *more = row[1].name && !row[1].help ? &row[1] : NULL;

    printf("| ");
    print_name(row);
    if (more && !str_equal(more->name, row->name))
        printf(", `--%s`", more->name);
    printf(" |");
    print_commands(row->only);
    printf(" | ");
    print_text(row->help);
    printf(" |");
    print_variables(row);
    if (more)
        print_variables(more);
    printf(" |\n");
}

int main(void)
{
    fputs(introduction, stdout);
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        printf("\n## %s\n\n| Option | Commands | %s | Variables |\n|---|---|---|---|\n",
               headings[verdict][0], headings[verdict][1]);
        for (const struct option_row *row = job_option_rows; row->name; row++)
            if (row->help && verdict_of(row) == verdict)
                print_row(row);
    }
    return fflush(stdout) != 0;
}
