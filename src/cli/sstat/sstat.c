/* `sstat`: what running steps have used so far, straight from their supervisors. */
#include <errno.h>
#include <inttypes.h>

#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output/selection.h"
#include "cli/sacct/report.h"
#include "cli/say.h"
#include "cli/setters.h"
#include "cli/sstat/columns.h"
#include "client/client.h"
#include "model/hostlist.h"

#define PID_FIELDS "JobID,Nodelist,Pids"
#define TRES_FIELDS(way)                                                                       \
    ",TRESUsage" way "Ave,TRESUsage" way "Max,TRESUsage" way "MaxNode,TRESUsage" way "MaxTask" \
    ",TRESUsage" way "Min,TRESUsage" way "MinNode,TRESUsage" way "MinTask,TRESUsage" way "Tot"
#define USUAL_FIELDS                                                                             \
    "JobID,MaxVMSize,MaxVMSizeNode,MaxVMSizeTask,AveVMSize,MaxRSS,MaxRSSNode,MaxRSSTask,AveRSS," \
    "MaxPages,MaxPagesNode,MaxPagesTask,AvePages,MinCPU,MinCPUNode,MinCPUTask,AveCPU,NTasks,"    \
    "AveCPUFreq,ReqCPUFreqMin,ReqCPUFreqMax,ReqCPUFreqGov,ConsumedEnergy,MaxDiskRead,"           \
    "MaxDiskReadNode,MaxDiskReadTask,AveDiskRead,MaxDiskWrite,MaxDiskWriteNode,"                 \
    "MaxDiskWriteTask,AveDiskWrite" TRES_FIELDS("In") TRES_FIELDS("Out")

struct sstat_request {
    VEC(struct job_pick) targets;
    struct sacct_report report;
    bool all_steps;
    bool by_pid;
    bool list_fields;
    bool no_convert;
    bool no_header;
};

static void sstat_request_done(struct sstat_request *request)
{
    vec_each (target, &request->targets)
        job_pick_done(target);
    vec_free(&request->targets);
    sacct_report_done(&request->report);
}

static int add_targets(void *owner, const char *list, struct error *err)
{
    struct sstat_request *request = owner;
    AUTO(strv) items = {0};

    job_ref_split(&items, list);
    vec_each (item, &items)
        if (!job_pick_parse(vec_push(&request->targets), *item))
            return error_set(err, ERANGE,
                             "Bad job/step specified: %s\nGive JOB or JOB.STEP, as in 12 or "
                             "12.batch.",
                             *item);
    return 0;
}

FLAG_SETTER(sstat_request, all_steps)
FLAG_SETTER(sstat_request, by_pid)
FLAG_SETTER(sstat_request, list_fields)
FLAG_SETTER(sstat_request, no_convert)
FLAG_SETTER(sstat_request, no_header)
SETTER(sstat_request, parsable,
       (request->report.delimiter = "|", request->report.delimit_last = true))
SETTER(sstat_request, parsable2,
       (request->report.delimiter = "|", request->report.delimit_last = false))
CHECKED_SETTER(sstat_request, fields, sacct_report_add_fields(&request->report, value, err))

// clang-format off
static const struct option_row rows[] = {
    {"allsteps",   'a', NULL,     set_all_steps,   "every running step of a job, instead of its first"},
    {"fields",     0,   "FIELDS", set_fields},
    {"format",     'o', "FIELDS", set_fields,      "the fields to show, each as NAME or NAME%WIDTH"},
    {"helpformat", 'e', NULL,     set_list_fields, "list the fields"},
    {"jobs",       'j', "IDS",    add_targets,     "these jobs, or steps as JOB.STEP"},
    {"noconvert",  0,   NULL,     set_no_convert,  "give sizes in bytes"},
    {"noheader",   'n', NULL,     set_no_header,   "print no header"},
    {"parsable",   'p', NULL,     set_parsable,    "put | after each field"},
    {"parsable2",  'P', NULL,     set_parsable2,   "put | between fields"},
    {"pidformat",  'i', NULL,     set_by_pid,      "a line for each node, with its processes"},
    {"verbose",    'v', NULL,     options_no_effect},
    {0},
};
// clang-format on

static const struct command_line command_line = {
    .usage = "sstat [OPTION]... [JOB[.STEP]]...",
    .summary =
        "Show what your running steps have used so far. For those that have ended, use sacct.",
    .examples = "  sstat -a -j 12 -o JobID,MaxRSS,AveCPU\n"
                "  sstat -i 12.batch\n",
    .rows = rows,
};

static int read_command_line(struct sstat_request *request, int argc, char **argv,
                             struct error *err)
{
    AUTO(strv) operands = {0};

    if (options_parse(&command_line, argc, argv, request, &operands, err) < 0)
        return -1;
    vec_each (operand, &operands)
        if (add_targets(request, *operand, err) < 0)
            return -1;
    if (!request->targets.count && !request->list_fields)
        return error_set(err, ERANGE, "You didn't give me any jobs to stat.\nName one with -j.");
    if (request->report.fields.count)
        return 0;
    return sacct_report_add_fields(&request->report, request->by_pid ? PID_FIELDS : USUAL_FIELDS,
                                   err);
}

static void print_usage(const struct sstat_request *request, struct row row,
                        const struct step_usage *answer)
{
    bool by_node = request->by_pid || sacct_report_has(&request->report, "Pids");
    struct step step = *row.step;
    AUTO(usage) sum = {0};

    row.step = &step;
    vec_each (report, &answer->nodes) {
        usage_add(&sum, &report->usage);
        step.end.usage = by_node ? report->usage : sum;
        row.report = by_node ? report : NULL;
        if (by_node || report == &answer->nodes.items[answer->nodes.count - 1])
            sacct_report_print_row(&request->report, &row);
    }
}

/* Returns the exit status. */
static int show_step(const struct sstat_request *request, struct client *client,
                     const struct row *row)
{
    AUTO_FREE char *name = step_key_format(&row->step->key);
    AUTO(step_usage) answer = {0};
    AUTO(error) err = {0};

    if (client_call(client, MSG_STAT_STEP, &row->step->key, MSG_STEP_USAGE, &answer, &err) < 0)
        return say_error("StepId=%s: %s", name, err.text) && err.code != EALREADY;
    print_usage(request, *row, &answer);
    if (!answer.silent.count)
        return 0;

    AUTO_FREE char *silent = hostlist_compress(&answer.silent);
    return say_error("StepId=%s: no answer from %s, whose tasks are left out", name, silent);
}

static bool is_running(const struct step *step)
{
    return step->state != STATE_PENDING && !state_is_final(step->state);
}

/* With no step named it is srun's first, or else the script. */
static struct rows choose_steps(const struct sstat_request *request, const struct job_pick *target,
                                const struct row *job_row)
{
    AUTO(rows) steps = rows_of_steps(job_row);
    struct rows chosen = {0};

    vec_each (row, &steps)
        if (is_running(row->step) && (!target->one_step || row->step->key.id == target->step_id))
            *vec_push(&chosen) = *row;
    if (request->all_steps || chosen.count < 2)
        return chosen;
    chosen.items[0] = chosen.items[chosen.items[0].step->key.id == STEP_BATCH];
    chosen.count = 1;
    return chosen;
}

static bool is_meant(const struct job_ref *ref, const struct job *job)
{
    if (!ref->tasks.count)
        return job->id == ref->id;
    return job->array.id == ref->id && !job->array.waiting.count &&
           spans_have(&ref->tasks, job->array.task);
}

/* As in Slurm, having nothing to show is no failure. */
static void report_nothing(const struct job_pick *target, bool is_known)
{
    AUTO_FREE char *step =
        step_key_format(&(struct step_key){target->job.id, .id = target->step_id});

    if (!is_known)
        say_error("couldn't get steps for job %" PRId64, target->job.id);
    else if (target->one_step)
        say_error("StepId=%s not found running.", step);
    else
        say_error("No steps running for job %" PRId64, target->job.id);
}

static int show_target(const struct sstat_request *request, struct client *client,
                       const struct job_pick *target)
{
    struct job_query query = {.filter.ids = {(int64_t[]){target->job.id}, 1}, .with_steps = true};
    AUTO(view) view = view_open();
    AUTO(error) err = {0};
    int status = 0;
    size_t shown = 0;

    if (client_list(client, MSG_LIST_JOBS, &query, &view.page, &err) < 0)
        return say_error("couldn't get steps for job %" PRId64 ": %s", target->job.id, err.text);
    view.sizes.as_is = request->no_convert;
    vec_each (job, &view.page.jobs) {
        if (!is_meant(&target->job, job))
            continue;

        AUTO(rows) steps = choose_steps(request, target, &(struct row){&view, job});
        vec_each (row, &steps)
            status |= show_step(request, client, row);
        shown += steps.count;
    }
    if (!shown)
        report_nothing(target, view.page.jobs.count);
    return status;
}

int sstat_main(int argc, char **argv)
{
    AUTO(sstat_request) request = {.report.columns = sstat_columns};
    AUTO(client) client = client_open(NULL);
    AUTO(error) err = {0};
    int status = 0;

    if (read_command_line(&request, argc, argv, &err) < 0) {
        options_complain(&err);
        return 1;
    }
    if (request.list_fields) {
        sacct_report_print_field_names(&request.report);
        return 0;
    }
    if (!request.no_header)
        sacct_report_print_header(&request.report);
    vec_each (target, &request.targets)
        status |= show_target(&request, &client, target);
    return status;
}
