#include "proto/srun.h"

#include <errno.h>

#include "proto/codec.h"

// clang-format off
SCHEMA(contact,
    FIELD(contact, socket),
    FIELD(contact, host),
    FIELD(contact, port),
    FIELD(contact, hub_key),
    FIELD(contact, relay_key),
    FIELD(contact, mpi));

SCHEMA(step_ready,
    RECORD_FIELD(step_ready, job, job),
    RECORD_FIELD(step_ready, key, step_key),
    RECORD_FIELD(step_ready, settings, settings),
    FIELD(step_ready, user),
    FIELD(step_ready, node),
    FIELD(step_ready, node_index),
    FIELD(step_ready, ranks),
    FIELD(step_ready, node_count),
    FIELD(step_ready, task_count));

SCHEMA(relay_order,
    RECORD_FIELD(relay_order, contact, contact),
    ENUM_FIELD(relay_order, mpi, mpi_kind_names),
    FIELD(relay_order, nodes),
    FIELD(relay_order, rank_nodes));

SCHEMA(terminal_size,
    FIELD(terminal_size, rows),
    FIELD(terminal_size, columns));

SCHEMA(terminal,
    RECORD_FIELD(terminal, size, terminal_size),
    FIELD(terminal, input_modes),
    FIELD(terminal, output_modes),
    FIELD(terminal, local_modes),
    FIELD(terminal, keys));

SCHEMA(stream_spec,
    FIELD(stream_spec, input),
    FIELD(stream_spec, output),
    FIELD(stream_spec, errors),
    FIELD(stream_spec, append),
    FIELD(stream_spec, label),
    FIELD(stream_spec, unbuffered),
    FIELD(stream_spec, pty),
    RECORD_FIELD(stream_spec, terminal, terminal));

SCHEMA(task_setup,
    FIELD(task_setup, args),
    FIELD(task_setup, variables));

SCHEMA(run_request,
    RECORD_FIELD(run_request, payload, payload),
    FIELD(run_request, work_dir),
    FIELD(run_request, task_prolog),
    FIELD(run_request, task_epilog),
    RECORD_FIELD(run_request, streams, stream_spec),
    LIST_FIELD(run_request, tasks, task_setup));

SCHEMA(task_report,
    FIELD(task_report, task),
    RECORD_FIELD(task_report, exit, exit_status));

SCHEMA(notice,
    FIELD(notice, text));

SCHEMA(barrier,
    FIELD(barrier, name),
    FIELD(barrier, nodes),
    FIELD(barrier, data),
    FIELD(barrier, broken));

SCHEMA(fetch,
    FIELD(fetch, asker),
    FIELD(fetch, rank),
    FIELD(fetch, data));
// clang-format on

int contact_parse(struct contact *contact, const char *text, struct error *err)
{
    AUTO(contact) parsed = {0};

    if (codec_from_text(&contact_schema, text, &parsed, NULL) < 0 || !parsed.socket ||
        *parsed.socket != '@')
        return error_set(err, EINVAL, "its address is malformed");
    *contact = TAKE(parsed);
    return 0;
}

char *contact_format(const struct contact *contact)
{
    return codec_to_text(&contact_schema, contact);
}
