/*
 * Whom a joined host may speak for. Its root can say anything about who is asking, so this is all
 * that stands between one host and the rest. core_check_admin() refuses every such caller.
 */
#include <errno.h>
#include <inttypes.h>

#include "base/str.h"
#include "core/members.h"
#include "core/state.h"

#define DENIED "Access/permission denied\n"

/* The owner of a personal cluster is its only user, and elsewhere simply has no powers. */
static bool is_ordinary(const struct core *core, int64_t uid)
{
    return uid > 0 && uid < UINT32_MAX &&
           (uid == core->owner_uid || !ints_contain(&core->config.admin_uids, uid));
}

/* An array's id with no tasks is all of them, wherever they are. */
static bool names_only(const struct job_ref *ref, const struct job *job)
{
    if (!ref->tasks.count)
        return ref->id == job->id && job->array.id != job->id;
    return ref->id == job->array.id && spans_are_valid(&ref->tasks) &&
           spans_count(&ref->tasks) == 1 && spans_have(&ref->tasks, job->array.task);
}

static const struct job *job_named(const struct live_node *node, const struct job_ref *ref)
{
    vec_each (job, &node->jobs)
        if (names_only(ref, &(*job)->job))
            return &(*job)->job;
    return NULL;
}

/* For choice, one that runs in the caller's group. */
static const struct job *job_of_user(const struct live_node *node, const struct caller *caller)
{
    const struct job *found = NULL;

    vec_each (job, &node->jobs)
        if ((*job)->job.uid == caller->uid && (!found || (*job)->job.gid == caller->gid))
            found = &(*job)->job;
    return found;
}

static int vouch_on_login(const struct core *core, const struct caller *caller, struct error *err)
{
    if (is_ordinary(core, caller->uid) && caller->gid > 0 && caller->gid < UINT32_MAX)
        return 0;
    return error_set(err, EPERM,
                     DENIED "the login host %s speaks only for ordinary users, and not for root, "
                            "its group or SlurmUser; they must use the controller's host",
                     caller->host);
}

static int vouch_on_compute(const struct core *core, struct caller *caller,
                            const struct job_ref *about, struct error *err)
{
    const struct live_node *node = node_find(core, caller->host) ?: &(struct live_node){0};
    bool ordinary = is_ordinary(core, caller->uid);
    const struct job *job = ordinary ? job_of_user(node, caller) : job_named(node, about);

    if (job) {
        caller->uid = job->uid;
        caller->gid = job->gid; /* any other might be one that the user is not in */
        caller->groups = (struct ints){0};
        return 0;
    }
    if (ordinary)
        return error_set(err, EPERM,
                         DENIED "the compute node %s speaks only for users who have a job on it, "
                                "and user %" PRId64 " has none; use a login host",
                         caller->host, caller->uid);
    return error_set(err, EPERM,
                     DENIED "on the compute node %s, root and SlurmUser can act only on that node "
                            "and on the jobs that are live on it; use the controller's host, or "
                            "submit as an ordinary user from a login host",
                     caller->host);
}

int core_vouch(const struct core *core, struct caller *caller, const struct job_ref *about,
               struct error *err)
{
    if (!caller->host)
        return 0;

    const struct member *member = core_member(core, caller->host);
    if (!member)
        return error_set(err, EPERM, DENIED "the key of %s has been revoked", caller->host);
    return member->role == ROLE_LOGIN ? vouch_on_login(core, caller, err)
                                      : vouch_on_compute(core, caller, about, err);
}

static bool is_only_about(const struct node_update *update, const char *name)
{
    return update->nodes.count == 1 && str_equal(update->nodes.items[0], name) &&
           !update->sets_features && !update->sets_weight && !update->sets_gres;
}

/* So that a HealthCheckProgram can take its node out of service, and put it back. */
int core_update_own_node(struct core *core, struct caller caller, const struct node_update *update,
                         int64_t now_ms, struct error *err)
{
    const struct member *member = core_member(core, caller.host);
    struct live_node *node = node_find(core, caller.host);
    struct caller as_admin = {caller.uid, caller.gid};

    if (!member || member->role != ROLE_COMPUTE || !node || !is_only_about(update, caller.host))
        return core_check_admin(core, caller, err);
    if (update->gpu ? update->change != NODE_DRAIN
                    : node->verdict.reason && !node->verdict.self_imposed)
        return error_set(err, EPERM,
                         DENIED "%s cannot overrule what an admin or the controller has decided "
                                "about it; use the controller's host",
                         caller.host);
    if (core_update_nodes(core, as_admin, update, now_ms, err) < 0)
        return -1;
    node->verdict.self_imposed |= !update->gpu;
    core_save_node(core, node);
    return 0;
}
