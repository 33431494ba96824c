/* Whole nodes, set aside for a time. Other jobs may use them until then, if they will have ended.
 */
#include <errno.h>
#include <inttypes.h>

#include "base/str.h"
#include "core/accounts.h"
#include "core/scheduler.h"

#define INVALID "Requested reservation is invalid\n"
#define BUSY "Requested nodes are busy\n"

enum {
    RESERVATIONS_MAX = 1000,
    TURNS_COMPARED = 400, /* of one that comes again: a year's, if it is daily */
};

const struct node_reservation *reservation_find(const struct core *core, const char *name)
{
    vec_each (reservation, &core->reservations.all)
        if (name && str_equal(reservation->name, name))
            return reservation;
    return NULL;
}

static bool has_node(const struct node_reservation *reservation, const char *node)
{
    size_t index = vec_search(name, &reservation->nodes, strverscmp(*name, node) >= 0);

    return index < reservation->nodes.count && str_equal(reservation->nodes.items[index], node);
}

const struct node_reservation *reservations_in_the_way(const struct bid *bid,
                                                       const struct live_node *node)
{
    const struct node_reservation *own = reservation_find(bid->core, bid->spec->reservation);

    vec_each (other, &bid->core->reservations.all)
        if (other != own && !(own && own->maintenance) && has_node(other, node->node.name) &&
            reservation_next_ms(other, bid->from_ms) < bid->until_ms)
            return other;
    return NULL;
}

bool reservations_allow(const struct bid *bid, const struct live_node *node)
{
    const struct node_reservation *own = reservation_find(bid->core, bid->spec->reservation);

    if (bid->spec->reservation && !(own && has_node(own, node->node.name) &&
                                    reservation_next_ms(own, bid->from_ms) <= bid->from_ms))
        return false;
    return !reservations_in_the_way(bid, node);
}

static int64_t length_ms(const struct node_reservation *reservation)
{
    return reservation->end_ms - reservation->start_ms;
}

void reservations_add_times(const struct core *core, int64_t from_ms, struct ints *times)
{
    vec_each (reservation, &core->reservations.all) {
        int64_t start_ms = reservation_next_ms(reservation, from_ms);

        if (start_ms == INT64_MAX)
            continue;
        if (start_ms > from_ms)
            *vec_push(times) = start_ms;
        *vec_push(times) = start_ms + length_ms(reservation);
    }
}

static void save(struct core *core)
{
    reservation_list_done(&core->changes.reservations);
    core->changes.reservations = reservation_list_copy(&core->reservations);
    core->changes.has_reservations = true;
    core->walk_is_stale = true;
    core->reservations_due_ms = 0;
}

static void drop(struct core *core, const struct node_reservation *reservation)
{
    size_t index = (size_t)(reservation - core->reservations.all.items);

    node_reservation_done(&core->reservations.all.items[index]);
    vec_remove(&core->reservations.all, index);
    save(core);
}

static void end_its_jobs(struct core *core, const struct node_reservation *reservation,
                         int64_t now_ms)
{
    AUTO(live_jobs) started = core_started_jobs(core);

    vec_each (job, &started)
        if (job_is_unsettled(&(*job)->job) &&
            str_equal((*job)->job.spec.reservation, reservation->name))
            job_end(core, *job, STATE_TIMEOUT, now_ms);
}

int64_t reservations_tick(struct core *core, int64_t now_ms)
{
    AUTO(ints) times = {0};

    if (!core->reservations.all.count || now_ms < core->reservations_due_ms)
        return core->reservations.all.count ? core->reservations_due_ms : 0;
    for (size_t i = core->reservations.all.count; i > 0; i--) {
        struct node_reservation *reservation = &core->reservations.all.items[i - 1];
        int64_t next_ms = reservation_next_ms(reservation, now_ms);

        if (reservation->end_ms > now_ms)
            continue;
        end_its_jobs(core, reservation, now_ms);
        if (next_ms == INT64_MAX) {
            drop(core, reservation);
            continue;
        }
        reservation->end_ms = next_ms + length_ms(reservation);
        reservation->start_ms = next_ms;
        save(core);
    }
    reservations_add_times(core, now_ms, &times);
    ints_sort_unique(&times);
    core->walk_is_stale = true;
    return core->reservations_due_ms = times.count ? times.items[0] : 0;
}

static bool admits(const struct core *core, const struct node_reservation *reservation, int64_t uid,
                   const char *account)
{
    const struct association *association = book_association_of(core, uid, account);
    bool in_account = !reservation->accounts.count;

    for (; association; association = book_parent(&core->book, association))
        in_account |= strv_contains(&reservation->accounts, association->account);
    return in_account && (!reservation->uids.count || ints_contain(&reservation->uids, uid));
}

int reservations_admit(const struct core *core, int64_t uid, const struct job_spec *spec,
                       struct error *err)
{
    const struct node_reservation *reservation = reservation_find(core, spec->reservation);

    if (!spec->reservation)
        return 0;
    if (!reservation)
        return error_set(err, ENOENT, INVALID "there is no reservation '%s'", spec->reservation);
    if (!admits(core, reservation, uid, spec->account))
        return error_set(err, EPERM,
                         "Access denied to requested reservation\n"
                         "`scontrol show reservation %s` says whom it is for",
                         reservation->name);
    return 0;
}

static bool overlap(const struct node_reservation *a, const struct node_reservation *b)
{
    for (int64_t turn = 0; turn < (a->period_ms ? TURNS_COMPARED : 1); turn++)
        if (reservation_next_ms(b, a->start_ms + turn * a->period_ms) <
            a->end_ms + turn * a->period_ms)
            return true;
    return false;
}

static int check_node(const struct core *core, const struct node_reservation *wanted,
                      const struct live_node *node, struct error *err)
{
    vec_each (other, &core->reservations.all)
        if (!wanted->maintenance && !other->maintenance && !str_equal(other->name, wanted->name) &&
            has_node(other, node->node.name) && overlap(wanted, other))
            return error_set(
                err, EBUSY,
                "Requested reservation overlaps with another reservation\n%s has %s then",
                other->name, node->node.name);
    vec_each (each, &node->jobs) {
        const struct job *job = &(*each)->job;

        if (!wanted->ignore_jobs && job_is_unsettled(job) &&
            !str_equal(job->spec.reservation, wanted->name) &&
            (job_deadline_ms(job) ?: INT64_MAX) > wanted->start_ms)
            return error_set(err, EBUSY,
                             BUSY "job %" PRId64 " may still be running on %s then; start later, "
                                  "or add Flags=IGNORE_JOBS",
                             job->id, node->node.name);
    }
    return 0;
}

static int choose_nodes(const struct core *core, struct node_reservation *wanted, struct error *err)
{
    const struct live_partition *partition = partition_find(core, wanted->partition);
    bool among_all = !wanted->partition && (!wanted->node_count || !partition);

    if (!among_all && !partition)
        return error_set(err, EINVAL,
                         "Invalid partition name specified\nthere is no partition '%s'",
                         wanted->partition);
    vec_each (node, among_all ? &core->nodes : &partition->nodes)
        if (!wanted->node_count ||
            ((int64_t)wanted->nodes.count < wanted->node_count && node_takes_jobs(core, *node) &&
             check_node(core, wanted, *node, NULL) == 0))
            strv_add(&wanted->nodes, (*node)->node.name);
    if ((int64_t)wanted->nodes.count < MAX(wanted->node_count, 1))
        return error_set(err, EBUSY, BUSY "only %zu will be free then", wanted->nodes.count);
    return 0;
}

static int check_terms(const struct node_reservation *wanted, int64_t now_ms, struct error *err)
{
    if (!node_name_is_valid(wanted->name))
        return error_set(err, EINVAL,
                         INVALID "its name can have letters, digits, `.`, `_` and `-`");
    if (!wanted->uids.count && !wanted->accounts.count)
        return error_set(err, EINVAL, INVALID "say whom it is for, with Users= or Accounts=");
    if (wanted->start_ms < 0 || wanted->end_ms <= MAX(wanted->start_ms, now_ms) ||
        wanted->end_ms > INT64_MAX / 4 || wanted->period_ms < 0 || wanted->period_ms > INT32_MAX ||
        (wanted->period_ms && wanted->period_ms < length_ms(wanted)))
        return error_set(
            err, EINVAL,
            "Invalid time specified\nit has to end after it starts, in the future, and "
            "before it comes again");
    return 0;
}

static int complete(const struct core *core, struct node_reservation *wanted, int64_t now_ms,
                    struct error *err)
{
    const char *owner = wanted->users.count      ? wanted->users.items[0]
                        : wanted->accounts.count ? wanted->accounts.items[0]
                                                 : "reservation";

    for (int number = 1; !wanted->name; number++) {
        wanted->name = str_format("%s_%d", owner, number);
        if (reservation_find(core, wanted->name))
            free(TAKE(wanted->name));
    }
    if (check_terms(wanted, now_ms, err) < 0 ||
        (!wanted->nodes.count && choose_nodes(core, wanted, err) < 0))
        return -1;
    vec_each (name, &wanted->nodes) {
        if (!node_find(core, *name))
            return error_set(err, ENOENT, "Invalid node name specified\nthere is no node '%s'",
                             *name);
        if (check_node(core, wanted, node_find(core, *name), err) < 0)
            return -1;
    }
    strv_sort_naturally(&wanted->nodes);
    wanted->node_count = (int64_t)wanted->nodes.count;
    return 0;
}

static int delete_unused(struct core *core, const struct node_reservation *reservation,
                         struct error *err)
{
    AUTO(live_jobs) started = core_started_jobs(core);

    vec_each (job, &started)
        if (job_is_unsettled(&(*job)->job) &&
            str_equal((*job)->job.spec.reservation, reservation->name))
            return error_set(err, EBUSY,
                             "Requested reservation is in use\njob %" PRId64 " runs in it",
                             (*job)->job.id);
    drop(core, reservation);
    return 0;
}

int core_change_reservation(struct core *core, struct caller caller,
                            struct reservation_request *request, int64_t now_ms, struct error *err)
{
    struct node_reservation *wanted = &request->reservation;
    const struct node_reservation *old = reservation_find(core, wanted->name);

    if (core_check_operator(core, caller, err) < 0)
        return -1;
    if (request->change == RESERVATION_CREATE && old)
        return error_set(err, EEXIST, "Duplicate reservation name");
    if (request->change != RESERVATION_CREATE && !old)
        return error_set(err, ENOENT, INVALID "there is no reservation '%s'", wanted->name ?: "");
    if (request->change == RESERVATION_DELETE)
        return delete_unused(core, old, err);
    if (!old && core->reservations.all.count >= RESERVATIONS_MAX)
        return error_set(err, ENOSPC, "there can be at most %d reservations", RESERVATIONS_MAX);
    if (complete(core, wanted, now_ms, err) < 0)
        return -1;
    if (old)
        drop(core, old);
    *vec_push(&core->reservations.all) = node_reservation_copy(wanted);
    save(core);
    return 0;
}

struct reservation_list core_list_reservations(const struct core *core, struct caller caller)
{
    bool sees_all = core_may_see(core, caller, PRIVATE_RESERVATIONS);
    struct reservation_list list = {0};

    vec_each (reservation, &core->reservations.all)
        if (sees_all || admits(core, reservation, caller.uid, NULL))
            *vec_push(&list.all) = node_reservation_copy(reservation);
    return list;
}

void reservations_show(const struct core *core, struct node_status *status, int64_t now_ms)
{
    vec_each (reservation, &core->reservations.all) {
        if (reservation_next_ms(reservation, now_ms) <= now_ms &&
            has_node(reservation, status->node.name)) {
            status->reserved = true;
            status->in_maintenance |= reservation->maintenance;
        }
    }
}
