/* The input's first byte chooses a use, such as `squeue -o`, and the rest is the format. */
#include "base/str.h"
#include "cli/output/table.h"
#include "cli/output/times.h"
#include "cli/sacct/columns.h"
#include "cli/sinfo/columns.h"
#include "cli/squeue/columns.h"
#include "commands.h"
#include "fuzz.h"
#include "model/pattern.h"
#include "stage.h"

static const char *const uses[] = {
    ['a'] = "squeue -t all -o",  ['b'] = "squeue -t all -O", ['c'] = "squeue -S",
    ['d'] = "squeue -s -o",      ['e'] = "squeue -s -O",     ['f'] = "sinfo -o",
    ['g'] = "sinfo -O",          ['h'] = "sinfo -S",         ['i'] = "sacct -o",
    ['j'] = "sacct -P -o",       ['k'] = "sprio -o",         ['l'] = "sshare -a -o",
    ['m'] = "sacctmgr show qos",
};

static const char *const scene[] = {
    "sbatch -N2 --gres=gpu:2 --mem=1G -t 10 -J 'a name' --comment=\"\x1b[2J\"",
    "srun --jobid=1 -n3",
    "sbatch --gres=shard:2 --array=1-9:2%2",
    "sbatch --dependency=afterok:1 --deadline=now+1days -p main,high",
    "salloc -n1",
    "scancel 1_1 5",
    "scontrol update NodeName=n3 State=DRAIN Reason=why",
};

static void set_scene(void)
{
    stage_open(NULL);
    for (size_t i = 0; i < COUNT_OF(scene); i++)
        commands_run_line(scene[i]);
}

/* A format that has no line break gives one line, in which a field with a width has that width. */
static void check_header(const char *format)
{
    AUTO(table) table = table_from_letters(squeue_job_columns, format);
    AUTO(buf) line = {0};
    size_t length = 1;

    table_add_line(&table, NULL, &line);
    vec_each (field, &table.fields)
        length += strlen(field->suffix) +
                  (field->column ? (size_t)field->width ?: strlen(field->column->header) : 0);
    assert(line.length == length && (strchr(format, '\n') || !memchr(line.data, '\n', length - 1)));
}

static void check_pattern(const char *pattern)
{
    struct job job = {7, .spec.name = "%j/..", .array = {5, .task = 2}};
    AUTO_FREE char *path =
        pattern_expand(pattern, "/dir", &(struct pattern_values){&job, "alice", 1, 3, "n1"});

    assert(*path == '/');
}

static void run(const char *input, size_t length)
{
    size_t choice = (unsigned char)*input;
    const char *use = choice < COUNT_OF(uses) ? uses[choice] : NULL, *format = input + !!choice;
    AUTO(strv) words = {0};

    if (!use) {
        check_header(format);
        check_pattern(format);
        free(times_format_stamp(INT64_C(1700000000000), format, 0));
        return;
    }
    set_scene();
    strv_split(&words, use, " ");
    strv_addf(&words, "%s%s", str_after(use, "sacctmgr") ? "format=" : "", format);
    commands_run(&words);
    stage_close();
}

static void add_words(struct strv *words)
{
    const struct column *tables[] = {squeue_job_columns, squeue_step_columns, sinfo_columns,
                                     sacct_columns};

    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct column *column = tables[i]; column->header; column++)
            strv_addf(words, ",%s", column->name ?: column->header);
}

const struct fuzzer formats_fuzzer = {"formats", run, "% %. %- %all all :. relative \\", add_words};
