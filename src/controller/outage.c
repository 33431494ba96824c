#include "controller/outage.h"

#include <errno.h>

#include "base/log.h"
#include "base/str.h"
#include "controller/agents.h"
#include "controller/clients.h"
#include "controller/gate.h"
#include "core/halt.h"

static const bool changes_nothing[MSG_COUNT] = {
    [MSG_WAIT] = true,         [MSG_WAIT_STEP] = true,      [MSG_STAT_STEP] = true,
    [MSG_SHOW_SCRIPT] = true,  [MSG_EXPLAIN_JOB] = true,    [MSG_GET_STANDINGS] = true,
    [MSG_GET_BOOK] = true,     [MSG_LIST_JOBS] = true,      [MSG_GET_RESERVATIONS] = true,
    [MSG_LIST_HISTORY] = true, [MSG_LIST_NODES] = true,     [MSG_LIST_REGISTRY] = true,
    [MSG_SHOW_CONFIG] = true,  [MSG_GET_STATISTICS] = true, [MSG_GET_BOARD] = true,
    [MSG_ANONYMOUS] = true,    [MSG_PAGE_NODES] = true,
};

/* Gives the one before, for the caller to free. */
static struct core *renew_core(struct controller *controller, struct snapshot *snapshot)
{
    struct core *before = controller->core;
    AUTO(config) config = config_copy(core_config(before));

    controller->core = controller_new_core(controller, &config, snapshot);
    return before;
}

void outage_begin(struct controller *controller, const char *cause, struct snapshot *snapshot)
{
    AUTO_FREE char *reason =
        str_format("The controller cannot save its state: %.*s", (int)strcspn(cause, "\n"), cause);

    log_error("cannot commit, so nothing can change until that is put right: %s", cause);
    controller->outage = (struct outage){str_copy(cause), !snapshot};
    if (snapshot) {
        struct core *before = renew_core(controller, snapshot);

        halt_follow_nodes(controller->core, before);
        core_free(before);
    }
    halt_core(controller->core, reason, controller_now_ms(controller));
    clients_start_over(controller->clients);
}

void outage_end(struct controller *controller, struct snapshot *snapshot)
{
    log_info("commits work again");
    free(TAKE(controller->outage).cause);
    core_free(renew_core(controller, snapshot));
    agents_start_over(controller->agents);
    controller_settle(controller);
}

bool outage_spares(enum message_type type)
{
    return changes_nothing[type];
}

int outage_check(const struct controller *controller, enum message_type type, struct error *err)
{
    const struct outage *outage = &controller->outage;
    const char *shortage = gate_shortage(controller->gate);

    if (outage->is_blind && outage_spares(type)) /* as if we were down, which waiters sit out */
        return error_set(err, ECONNREFUSED, "it can neither save nor read its state: %s",
                         outage->cause);
    if (outage->cause && !outage_spares(type))
        return error_set(err, EROFS,
                         "Unable to save the controller's state\n%s\nNothing was changed. Running "
                         "jobs go on, and so will the rest once an admin has put that right.",
                         outage->cause);
    if (shortage && type == MSG_SUBMIT)
        return error_set(err, ENOSPC,
                         "The controller's disk is full\n%s\nJobs can still be cancelled. New "
                         "ones are taken again once an admin has made room.",
                         shortage);
    return 0;
}
