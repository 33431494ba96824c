#include "controller/claims.h"

void claim_done(struct claim *claim)
{
    caller_done(&claim->caller);
}

void claims_done(struct claims *claims)
{
    vec_each (claim, claims)
        claim_done(claim);
    vec_free(claims);
}

static void drop_at(struct claims *claims, size_t index)
{
    claim_done(&claims->items[index]);
    vec_remove(claims, index);
}

static bool is_within(struct claimed part, struct claimed whole)
{
    return part.job_id == whole.job_id &&
           (!whole.is_step || (part.is_step && part.step_id == whole.step_id));
}

static bool is_held_by(const struct claim *claim, int64_t peer, int64_t connection)
{
    return claim->peer == peer && claim->connection == connection;
}

void claims_add(struct claims *claims, const struct claim *claim)
{
    for (size_t i = claims->count; i-- > 0;) {
        const struct claim *old = &claims->items[i];

        if (is_held_by(old, claim->peer, claim->connection) ||
            (is_within(old->what, claim->what) && is_within(claim->what, old->what)))
            drop_at(claims, i);
    }

    struct claim *copy = vec_push(claims);
    *copy = *claim;
    copy->caller = caller_copy(claim->caller);
}

bool claims_take(struct claims *claims, int64_t peer, int64_t connection, struct claim *taken)
{
    vec_each (claim, claims) {
        if (is_held_by(claim, peer, connection)) {
            *taken = *claim;
            vec_remove(claims, (size_t)(claim - claims->items));
            return true;
        }
    }
    return false;
}

void claims_drop(struct claims *claims, struct claimed what)
{
    for (size_t i = claims->count; i-- > 0;)
        if (is_within(claims->items[i].what, what))
            drop_at(claims, i);
}

void claims_drop_peer(struct claims *claims, int64_t peer)
{
    for (size_t i = claims->count; i-- > 0;)
        if (claims->items[i].peer == peer)
            drop_at(claims, i);
}
