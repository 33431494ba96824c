#include "model/request.h"

#include <inttypes.h>

#include "base/str.h"

static const char *const job_actions[] = {
    "hold", "hold_as_user", "release", "requeue", "requeue_and_hold", "suspend", "resume", NULL};
static const char *const node_changes[] = {"as_is", "drain", "down", "undrain", "resume", NULL};

// clang-format off
SCHEMA(submission,
    RECORD_FIELD(submission, spec, job_spec),
    RECORD_FIELD(submission, payload, payload),
    LIST_FIELD(submission, array, span),
    FIELD(submission, hold),
    FIELD(submission, retry));

SCHEMA(step_request,
    FIELD(step_request, job_id),
    RECORD_FIELD(step_request, spec, step_spec));

SCHEMA(job_ref,
    FIELD(job_ref, id),
    LIST_FIELD(job_ref, tasks, span));

SCHEMA(signal_request,
    RECORD_FIELD(signal_request, job, job_ref),
    FIELD(signal_request, one_step),
    FIELD(signal_request, step_id),
    FIELD(signal_request, signal),
    FIELD(signal_request, batch),
    FIELD(signal_request, full));

SCHEMA(job_order,
    RECORD_FIELD(job_order, job, job_ref),
    ENUM_FIELD(job_order, action, job_actions));

SCHEMA(job_update,
    RECORD_FIELD(job_update, job, job_ref),
    FIELD(job_update, members),
    RECORD_FIELD(job_update, spec, job_spec),
    FIELD(job_update, adds_time),
    FIELD(job_update, end_ms),
    FIELD(job_update, cpus));

SCHEMA(job_finish,
    FIELD(job_finish, job_id),
    RECORD_FIELD(job_finish, exit, exit_status));

SCHEMA(job_query,
    RECORD_FIELD(job_query, filter, job_filter),
    FIELD(job_query, with_steps),
    FIELD(job_query, with_forecasts),
    FIELD(job_query, with_attempts),
    FIELD(job_query, is_for_usage),
    FIELD(job_query, members),
    RECORD_FIELD(job_query, from, page_mark));

SCHEMA(node_update,
    FIELD(node_update, nodes),
    FIELD(node_update, gpu),
    ENUM_FIELD(node_update, change, node_changes),
    FIELD(node_update, reason),
    FIELD(node_update, sets_features),
    FIELD(node_update, features),
    FIELD(node_update, sets_weight),
    FIELD(node_update, weight),
    FIELD(node_update, sets_gres),
    LIST_FIELD(node_update, gres, gres_spec));
// clang-format on

bool job_ref_parse(struct job_ref *ref, const char *text)
{
    AUTO_FREE char *copy = str_copy(text);
    char *tasks = copy, *id = strsep(&tasks, "_");
    size_t length = tasks ? strlen(tasks) : 0;

    *ref = (struct job_ref){0};
    if (length > 2 && tasks[0] == '[' && tasks[length - 1] == ']') {
        tasks++;
        tasks[strcspn(tasks, "%]")] = '\0'; /* squeue shows the array's limit there */
    }
    return str_to_int(id, 1, INT64_MAX, &ref->id) &&
           (!tasks || str_equal(tasks, "*") || spans_parse(&ref->tasks, tasks));
}

char *job_ref_format(const struct job_ref *ref)
{
    AUTO_FREE char *tasks = spans_format(&ref->tasks);

    if (spans_count(&ref->tasks) > 1)
        return str_format("%" PRId64 "_[%s]", ref->id, tasks);
    return str_format("%" PRId64 "%s%s", ref->id, *tasks ? "_" : "", tasks);
}

void job_ref_split(struct strv *items, const char *list)
{
    while (*(list += strspn(list, ", "))) {
        const char *end = list;

        while (*end && !strchr(", ", *end))
            end = *end == '[' ? strchrnul(end, ']') : end + 1;
        *vec_push(items) = str_copy_n(list, (size_t)(end - list));
        list = end;
    }
}

struct job_ref job_ref_of(const struct job *job)
{
    return (struct job_ref){job->array.id ?: job->id, job_array_tasks(job)};
}
