/* The input is some command lines, which are run in turn on one stage. */
#include "commands.h"
#include "fuzz.h"
#include "stage.h"

static void run(const char *input, size_t length)
{
    AUTO(strv) lines = {0};

    strv_split(&lines, input, "\n");
    stage_open(NULL);
    vec_each (line, &lines) {
        commands_run_line(*line);
        stage_pass_time(30);
    }
    stage_close();
}

static void add_words(struct strv *words)
{
    fuzz_add_options(words, job_option_rows);
}

const struct fuzzer options_fuzzer = {
    "options", run,
    "now+ now- weeks days hours tomorrow UNLIMITED += -= afterok: after: aftercorr: singleton ? % "
    "gpu: gpumem: shard: gres/gpu= cpu= mem= billing= map_cpu: mask_gpu: single: plane= n[1-3] "
    "high ib&big TimeLimit= EndTime= StartTime= Deadline= NumNodes= NumCPUs= NumTasks= Nice= "
    "Priority= MinMemoryNode= ArrayTaskThrottle= Weight= Gres= Duration= NodeCnt= Flags=DAILY "
    "GrpTRES= GrpTRESMins= MaxTRESMins= MaxWall= FairShare= UsageFactor= GraceTime= RawUsage= "
    "9999-12-31T23:59:59 K M G T P",
    add_words};
