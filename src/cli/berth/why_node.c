#include <inttypes.h>

#include "base/str.h"
#include "cli/berth/why.h"
#include "cli/output/node_state.h"
#include "cli/output/times.h"

static char *stamp(const struct view *view, int64_t at_ms)
{
    return times_format_stamp(at_ms, view->time_form, view->now_ms);
}

static void print_state(const struct view *view, const struct node_status *status)
{
    AUTO_FREE char *state = node_state_word(node_state_of(status), false);
    AUTO_FREE char *since = stamp(view, status->down_ms);
    const struct node_verdict *verdict = &status->verdict;
    const char *name = status->node.name;

    why_print("Node %s is %s.", name, state);
    if (status->down_reason)
        why_print("It starts no jobs%s%s: %s.", status->down_ms ? " since " : "",
                  status->down_ms ? since : "", status->down_reason);
    if (!status->responding)
        why_print("Its agent %s; start it there, or read its log.",
                  status->node.spool_id ? "does not answer" : "has never joined");
    if ((verdict->drained || verdict->down) && !verdict->self_imposed)
        why_print("`scontrol update NodeName=%s State=RESUME` puts it back in service.", name);
}

static void print_use(const struct node_status *status)
{
    const struct inventory *inventory = &status->node.inventory;
    int usable = 0;

    vec_each (gpu, &inventory->gpus)
        usable += !gpu->problem;
    why_print("Jobs have %d of its %" PRId64 " CPUs, %" PRId64 " of its %" PRId64
              " MiB of memory and %d of its %d usable GPU%s%s.",
              bitmap_count(&status->used_cpus), inventory->cpus, status->used_mem_mib,
              inventory->mem_mib, bitmap_count(&status->used_gpus), usable, str_plural(usable),
              status->shares.count ? ", and shares of others" : "");
}

static void print_gpus(const struct node *node)
{
    const struct inventory *inventory = &node->inventory;

    if (node->surveying && !inventory->gpus.count && node->no_gpus)
        why_print("It is still looking for its GPUs: %s.", node->no_gpus);
    else if (node->surveying)
        why_print("It is still looking for its GPUs.");
    else if (!inventory->gpus.count && node->no_gpus)
        why_print("It has no GPUs: %s.", node->no_gpus);
    vec_each (gpu, &inventory->gpus) {
        const char *place = gpu->pci ?: gpu->file;

        if (gpu->problem)
            why_print("GPU %td%s%s is not available: %s.", gpu - inventory->gpus.items,
                      place ? " at " : "", place ?: "", gpu->problem);
    }
    vec_each (gpu, &inventory->left_out)
        why_print("The GPU at %s is left out: %s.", gpu->pci ?: gpu->file ?: "no known place",
                  gpu->problem ?: "no file lists it");
    vec_each (item, &inventory->gres)
        if (item->problem && !gres_is_shared(item->name))
            why_print("A %s is not available: %s.", item->name, item->problem);
    vec_each (note, &inventory->notes)
        why_print("Note: %s", *note);
}

static void print_reservation(const struct view *view, const struct node_reservation *reservation)
{
    AUTO_FREE char *start = stamp(view, reservation->start_ms),
                   *end = stamp(view, reservation->end_ms);

    why_print("It is reserved as %s%s from %s until %s%s.", reservation->name,
              reservation->maintenance ? ", for maintenance," : "", start, end,
              reservation->start_ms > view->now_ms
                  ? "; until then it starts only jobs whose time limit ends before"
                  : "");
}

int why_node(struct client *client, struct view *view, const struct node_status *status,
             struct error *err)
{
    AUTO(reservation_list) reservations = {0};

    if (client_call(client, MSG_GET_RESERVATIONS, NULL, MSG_RESERVATIONS, &reservations, err) < 0)
        return -1;
    print_state(view, status);
    vec_each (reservation, &reservations.all)
        if (strv_contains(&reservation->nodes, status->node.name))
            print_reservation(view, reservation);
    if (status->node.spool_id)
        print_use(status);
    print_gpus(&status->node);
    why_print_fence(&status->node);
    return 0;
}
