#include "cli/srun/launch.h"

#include "streams/handover.h"

static int launch_part(struct part *part, struct streams *streams, const struct run_request *run,
                       const struct programs *programs, struct error *err)
{
    AUTO(run_request) own = run_request_copy(run);

    for (size_t i = 0; programs->path && i < part->ready.ranks.count; i++) {
        struct task_setup *task = vec_push(&own.tasks);

        task->args = programs_command(programs, part->ready.ranks.items[i]);
        strv_add_all(&task->args, run->payload.args.items + 1);
    }
    if (!part->is_relayed)
        return handover_run(part->link.fd, streams, &part->ready, &own, &(struct ints){0}, err);
    streams_add_node(streams, &part->ready, part->stdio);
    link_send(&part->link, MSG_RUN, &own);
    return 0;
}

int launch_parts(struct parts *parts, struct streams *streams, const struct run_request *run,
                 const struct programs *programs, struct error *err)
{
    const struct step_ready *ready = &parts->items[0].ready;
    int result = programs->path ? programs_check(programs, ready->task_count, err) : 0;

    result = result ?: streams_open_shared(streams, ready, err);
    vec_each (part, parts) {
        if (result == 0)
            result = launch_part(part, streams, run, programs, err);
        else
            link_send(&part->link, MSG_ERROR, &(struct refusal){err->code, err->text});
    }
    return result;
}
