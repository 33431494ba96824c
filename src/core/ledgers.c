/*
 * What jobs hold and have used. There is a ledger for each user, account and QOS, and all totals
 * are sums over those. Use grows and decays continuously, so it is written only when a job starts
 * or ends.
 */
#include <errno.h>
#include <math.h>

#include "base/str.h"
#include "core/accounts.h"

static int compare_keys(const struct ledger *a, const struct ledger *b)
{
    if (a->uid != b->uid)
        return a->uid < b->uid ? -1 : 1;
    return strcmp(a->account, b->account) ?: strcmp(a->qos, b->qos) ?: strcmp(a->partition_qos, b->partition_qos);
}

static struct live_ledger *find_or_add(struct core *core, const struct ledger *key, bool *added)
{
    size_t index = vec_search(each, &core->ledgers, compare_keys(&(*each)->saved, key) >= 0);

    *added = index == core->ledgers.count || compare_keys(&core->ledgers.items[index]->saved, key);
    if (*added) {
        *vec_insert(&core->ledgers, index) = mem_zeroed(sizeof(struct live_ledger));
        core->ledgers.items[index]->saved = ledger_copy(key);
    }
    return core->ledgers.items[index];
}

static bool link_one(const struct core *core, struct live_ledger *ledger)
{
    const struct association *association =
        book_association_of(core, ledger->saved.uid, ledger->saved.account);

    ledger->qos = book_qos(&core->book, ledger->saved.qos);
    ledger->partition_qos = book_qos(&core->book, ledger->saved.partition_qos);
    vec_each (node, &core->shares) {
        if (node->is_user && node->association == association && node->uid == ledger->saved.uid) {
            ledger->node = (size_t)(node - core->shares.items);
            return true;
        }
    }
    return false;
}

void ledgers_link(struct core *core)
{
    AUTO(ints) loose = {0};

    vec_each (ledger, &core->ledgers)
        if (!book_association_of(core, (*ledger)->saved.uid, (*ledger)->saved.account))
            *vec_push(&loose) = (*ledger)->saved.uid;
    ints_sort_unique(&loose);
    vec_free(&core->shares);
    core->shares = share_tree_of(&core->book, &loose);
    vec_each (ledger, &core->ledgers)
        link_one(core, *ledger);
    core->ranked_ms = 0;
}

void ledgers_restore(struct core *core, struct ledger *saved)
{
    saved->account = saved->account ?: str_copy("");
    saved->partition_qos = saved->partition_qos ?: str_copy("");
    find_or_add(core, saved, &(bool){false});
}

/* Names that the book lacks are only labels, and get no ledger of their own. */
struct live_ledger *ledger_of(struct core *core, int64_t uid, const struct job_spec *spec,
                              const struct live_partition *partition)
{
    const struct association *association = book_association_of(core, uid, spec->account);
    struct ledger key = {uid, association ? association->account : "",
                         book_qos(&core->book, spec->qos) ? spec->qos : NORMAL_QOS,
                         (partition ? partition->config->policy.qos : NULL) ?: ""};
    bool added;
    struct live_ledger *ledger = find_or_add(core, &key, &added);

    if (added && !link_one(core, ledger))
        ledgers_link(core);
    return ledger;
}

double ledger_used_ms(const struct core *core, const struct live_ledger *ledger, const char *tres,
                      int64_t now_ms)
{
    double half_life_ms = (double)core->config.settings.policy.priorities.half_life_ms;
    double used = (double)tallies_get(&ledger->saved.used, tres);
    double rate = (double)tallies_get(&ledger->running, tres);
    double passed_ms = (double)MAX(now_ms - ledger->saved.used_ms, 0);

    if (half_life_ms <= 0)
        return used + rate * passed_ms;

    double lost = -expm1(-passed_ms / half_life_ms * M_LN2);
    return used * (1 - lost) + rate * half_life_ms / M_LN2 * lost;
}

static void bring_up_to_date(struct core *core, struct live_ledger *ledger, int64_t now_ms)
{
    vec_each (tally, &ledger->running)
        if (tally->count && !tallies_get(&ledger->saved.used, tally->name))
            tallies_add(&ledger->saved.used, tally->name, 1); /* so that it has a place */
    vec_each (tally, &ledger->saved.used)
        tally->count = (int64_t)MIN(ledger_used_ms(core, ledger, tally->name, now_ms) + 0.5, 9e18);
    ledger->saved.used_ms = now_ms;
}

static void save(struct core *core, const struct live_ledger *ledger)
{
    vec_each (row, &core->changes.ledgers) {
        if (compare_keys(row, &ledger->saved) == 0) {
            ledger_done(row);
            *row = ledger_copy(&ledger->saved);
            return;
        }
    }
    *vec_push(&core->changes.ledgers) = ledger_copy(&ledger->saved);
}

static double weigh(const struct tallies *tallies, const struct tallies *weights, bool by_max)
{
    double total = 0;

    vec_each (weight, weights) {
        double part =
            (double)tallies_get(tallies, weight->name) * (double)weight->count / WEIGHT_ONE;

        total = by_max ? MAX(total, part) : total + part;
    }
    return MIN(total, 1e9);
}

static bool has_weights(const struct live_partition *partition)
{
    return partition && partition->config->policy.billing.count;
}

/* In thousandths. */
static int64_t billing_of(const struct core *core, const struct live_partition *partition,
                          const struct tallies *tallies)
{
    if (!has_weights(partition))
        return tallies_get(tallies, "cpu") * SHARE_UNIT;
    return (int64_t)(weigh(tallies, &partition->config->policy.billing,
                           core->config.settings.policy.priorities.bill_by_max) *
                         SHARE_UNIT +
                     0.5);
}

struct tallies ledger_bill(const struct core *core, const struct live_partition *partition,
                           struct tallies tallies)
{
    tallies_add(&tallies, "billing", billing_of(core, partition, &tallies) / SHARE_UNIT);
    return tallies;
}

/* In thousandths of a GPU. CPUs only break ties. */
static int64_t gpu_use_of(const struct grants *grants)
{
    int64_t use = grants_cpus(grants);

    vec_each (grant, grants)
        use += grant_share(grant) ? grant_share(grant)->parts * SHARE_UNIT / GPU_PARTS
                                  : (int64_t)grant->gpus.count * SHARE_UNIT;
    return use;
}

static const struct live_partition *partition_of(const struct core *core,
                                                 const struct live_job *job)
{
    if (job->job.partition)
        return partition_find(core, job->job.partition);
    return job->partitions.count ? job->partitions.items[0] : NULL;
}

void ledger_count_submitted(struct core *core, struct live_job *job)
{
    if (job->charged.count)
        return; /* it stays where it started */
    if (job->ledger)
        job->ledger->submitted_jobs -= job->counted;
    job->counted =
        state_is_final(job->job.state) ? 0 : MAX(spans_count(&job->job.array.waiting), 1);
    job->ledger = job->counted
                      ? ledger_of(core, job->job.uid, &job->job.spec, partition_of(core, job))
                      : NULL;
    if (job->ledger)
        job->ledger->submitted_jobs += job->counted;
}

/* Wakes it only if it is in the wrong ledger. */
void ledger_recount(struct core *core, struct slot *slot)
{
    if (slot->awake) {
        ledger_count_submitted(core, slot->awake);
        return;
    }

    struct live_job view;
    roster_peek(slot, &view);
    live_job_find_partitions(core, &view);

    bool stays =
        view.ledger == ledger_of(core, view.job.uid, &view.job.spec, partition_of(core, &view));
    vec_free(&view.partitions);
    if (stays)
        return;
    ledger_count_submitted(core, roster_wake(core, slot));
    roster_rest(core, slot->awake);
}

void ledger_resume(struct core *core, struct live_job *job)
{
    ledger_count_submitted(core, job);

    const struct live_partition *partition = partition_of(core, job);
    struct live_ledger *ledger = ledger_of(core, job->job.uid, &job->job.spec, partition);
    job->charged = ledger_bill(core, partition, tallies_of_grants(&job->job.grants));

    int64_t use = core->config.settings.policy.priorities.by_gpu_time && !has_weights(partition)
                      ? gpu_use_of(&job->job.grants)
                      : billing_of(core, partition, &job->charged);
    tallies_add(&job->charged, SHARE_TALLY,
                use * (ledger->qos ? ledger->qos->usage_percent : 100) / 100);
    tallies_add_all(&ledger->running, &job->charged, 1);
    ledger->running_jobs++;
}

void ledger_start(struct core *core, struct live_job *job, int64_t now_ms)
{
    struct live_ledger *ledger =
        ledger_of(core, job->job.uid, &job->job.spec, partition_of(core, job));

    bring_up_to_date(core, ledger, now_ms);
    ledger_resume(core, job);
    job->job.billing = tallies_get(&job->charged, "billing");
    save(core, ledger);
}

void ledger_stop(struct core *core, struct live_job *job, int64_t now_ms)
{
    struct live_ledger *ledger = job->ledger;

    /* The job may have ended long ago, while the controller was down. */
    bring_up_to_date(core, ledger, MAX(MIN(job->job.end_ms, now_ms), ledger->saved.used_ms));
    tallies_add_all(&ledger->running, &job->charged, -1);
    tallies_done(&job->charged);
    ledger->running_jobs--;
    save(core, ledger);
}

bool ledger_is_under(const struct core *core, const struct live_ledger *ledger,
                     const struct association *association)
{
    size_t at = ledger->node;

    while (at && core->shares.items[at].association != association)
        at = core->shares.items[at].parent;
    return core->shares.items[at].association == association;
}

int core_reset_usage(struct core *core, struct caller caller, const struct usage_reset *reset,
                     int64_t now_ms, struct error *err)
{
    const struct association *account = book_account(&core->book, reset->account);

    if (core_check_operator(core, caller, err) < 0)
        return -1;
    if (reset->account && !account)
        return error_set(err, ENOENT, "there is no account '%s'", reset->account);
    vec_each (each, &core->ledgers) {
        struct live_ledger *ledger = *each;

        if ((reset->one_user && ledger->saved.uid != reset->uid) ||
            (reset->account && !ledger_is_under(core, ledger, account)) ||
            (reset->qos && !str_equal(reset->qos, ledger->saved.qos) &&
             !str_equal(reset->qos, ledger->saved.partition_qos)))
            continue;
        tallies_done(&ledger->saved.used);
        ledger->saved.used_ms = now_ms;
        save(core, ledger);
    }
    queue_rebuild(core, now_ms);
    return 0;
}

void ledgers_free(struct core *core)
{
    vec_each (ledger, &core->ledgers) {
        ledger_done(&(*ledger)->saved);
        tallies_done(&(*ledger)->running);
        free(*ledger);
    }
    vec_free(&core->ledgers);
    vec_free(&core->shares);
}
