#include "model/step.h"

#include <inttypes.h>

#include "base/str.h"

// clang-format off
SCHEMA(step_key,
    FIELD(step_key, job_id),
    FIELD(step_key, attempt),
    FIELD(step_key, id));

SCHEMA(exit_status,
    FIELD(exit_status, code),
    FIELD(exit_status, signal));

SCHEMA(step_end,
    ENUM_FIELD(step_end, state, state_names),
    FIELD(step_end, at_ms),
    RECORD_FIELD(step_end, exit, exit_status),
    FIELD(step_end, failure),
    FIELD(step_end, drains),
    RECORD_FIELD(step_end, usage, usage));

SCHEMA(step_spec,
    FIELD(step_spec, name),
    RECORD_FIELD(step_spec, demand, demand),
    FIELD(step_spec, time_limit_min),
    FIELD(step_spec, exact),
    FIELD(step_spec, overlap),
    SECRET_FIELD(step_spec, srun));

SCHEMA(step,
    RECORD_FIELD(step, key, step_key),
    RECORD_FIELD(step, spec, step_spec),
    ENUM_FIELD(step, state, state_names),
    LIST_FIELD(step, grants, grant),
    FIELD(step, live_on),
    FIELD(step, start_ms),
    RECORD_FIELD(step, end, step_end));

SCHEMA(step_report,
    RECORD_FIELD(step_report, key, step_key),
    RECORD_FIELD(step_report, end, step_end),
    FIELD(step_report, told_ms));

SCHEMA(hindrance,
    RECORD_FIELD(hindrance, key, step_key),
    FIELD(hindrance, text));

SCHEMA(step_signal,
    RECORD_FIELD(step_signal, key, step_key),
    FIELD(step_signal, signal),
    FIELD(step_signal, tasks_only),
    ENUM_FIELD(step_signal, cause, state_names));

SCHEMA(step_terms,
    RECORD_FIELD(step_terms, key, step_key),
    FIELD(step_terms, left_ms),
    FIELD(step_terms, suspended));
// clang-format on

struct exit_status exit_status_worse(struct exit_status a, struct exit_status b)
{
    return (a.signal != b.signal ? a.signal > b.signal : a.code > b.code) ? a : b;
}

struct exit_status exit_status_higher(struct exit_status a, struct exit_status b)
{
    return (a.code != b.code ? a.code > b.code : a.signal > b.signal) ? a : b;
}

int exit_status_for_shell(struct exit_status exit)
{
    return (int)(exit.signal ? 128 + exit.signal : exit.code);
}

void step_list_done(struct step_list *steps)
{
    vec_each (step, steps)
        step_done(step);
    vec_free(steps);
}

bool step_key_equal(const struct step_key *a, const struct step_key *b)
{
    return a->job_id == b->job_id && a->attempt == b->attempt && a->id == b->id;
}

bool step_is_hook(const struct step_key *key)
{
    return key->id == STEP_PROLOG || key->id == STEP_EPILOG;
}

static const char *const id_names[] = {
    [-STEP_BATCH] = "batch",
    [-STEP_PROLOG] = "prolog",
    [-STEP_EPILOG] = "epilog",
};

char *step_id_format(int64_t id)
{
    return id < 0 && id >= STEP_EPILOG ? str_copy(id_names[-id]) : str_format("%" PRId64, id);
}

bool step_id_parse(const char *text, int64_t *id)
{
    for (*id = STEP_EPILOG; *id < 0; ++*id)
        if (str_equal(text, id_names[-*id]))
            return true;
    return str_to_int(text, 0, INT64_MAX, id);
}

char *step_key_format(const struct step_key *key)
{
    AUTO_FREE char *id = step_id_format(key->id);

    return str_format("%" PRId64 ".%s", key->job_id, id);
}
