/* The input is a batch script, with #SBATCH and #PBS lines. */
#include "base/buf.h"
#include "cli/line.h"
#include "cli/sbatch/directives.h"
#include "commands.h"
#include "fuzz.h"
#include "stage.h"

/* With a backslash before each byte, the words of a line are read as they were. */
static void check_quoting(const char *line)
{
    AUTO(strv) words = {0}, again = {0};
    AUTO(buf) quoted = {0};

    if (line_split(line, &words, NULL) < 0)
        return;
    vec_each (word, &words) {
        buf_add_str(&quoted, " \"");
        for (const char *c = *word; *c; c++)
            buf_printf(&quoted, "\\%c", *c);
        buf_add_char(&quoted, '"');
    }
    assert(line_split(buf_text(&quoted), &again, NULL) == 0);
    assert_same_strings(&words, &again);
}

static void run(const char *input, size_t length)
{
    AUTO(job_options) options = {0};
    AUTO(error) err = {0};

    check_quoting(input);
    if (commands_might_exit(input))
        return;
    if (directives_apply(input, "script", &options, &err) < 0 ||
        directives_apply_foreign(input, "script", &options, &err) < 0) {
        assert(strstr(err.text, "\nscript:")); /* it says where */
        return;
    }
    stage_open(NULL);
    commands_submit(&options, FOR_SBATCH, &(struct strv){(char *[]){"sbatch", NULL}, 1});
    stage_close();
}

static void add_words(struct strv *words)
{
    fuzz_add_options(words, job_option_rows);
    strv_add(words, "\n#PBS -l ");
}

const struct fuzzer directives_fuzzer = {
    "directives", run,
    "\n#SBATCH \n#SLURM \n#PBS \n#BSUB hetjob \" ' \\ nodes= :ppn= select= :ncpus= :ngpus= "
    "walltime= mem= gb depend= afterok: now+ gpu: K M G T P",
    add_words};
