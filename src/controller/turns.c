#include "controller/turns.h"

#include "model/bounds.h"
#include "os/clock.h"

enum {
    TURN_US = USER_TURN_MS * 1000
};

struct turn {
    struct asker asker;
    int64_t spent_us;
    struct ints waiting; /* oldest first */
};

static struct turn *turn_of(struct turns *turns, struct asker asker)
{
    vec_each (turn, &turns->all)
        if (turn->asker.peer == asker.peer && turn->asker.uid == asker.uid)
            return turn;

    struct turn *turn = vec_push(&turns->all);
    turn->asker = asker;
    return turn;
}

static void serve(struct turns *turns, struct turn *turn, int64_t id)
{
    int64_t start_us = clock_steady_us();

    turns->serve(turns->owner, id);
    turn->spent_us += clock_steady_us() - start_us;
}

/* While it is active, the loop looks for events without waiting for any. */
static void on_hurry(uv_idle_t *hurry)
{
    (void)hurry;
}

void turns_take(struct turns *turns, struct asker asker, int64_t id)
{
    struct turn *turn = turn_of(turns, asker);

    if (!turn->waiting.count && turn->spent_us < TURN_US) {
        serve(turns, turn, id);
        return;
    }
    *vec_push(&turn->waiting) = id;
    uv_idle_start(&turns->hurry, on_hurry);
}

/* What is spent beyond a turn is made up for in the next rounds, which are quick if nobody asks. */
static void on_round_end(uv_check_t *round_end)
{
    struct turns *turns = round_end->data;

    for (size_t i = turns->all.count; i > 0; i--) {
        struct turn *turn = &turns->all.items[i - 1];

        turn->spent_us -= MIN(turn->spent_us, TURN_US);
        for (; turn->waiting.count && turn->spent_us < TURN_US; vec_remove(&turn->waiting, 0))
            serve(turns, turn, turn->waiting.items[0]);
        if (!turn->waiting.count && turn->spent_us < TURN_US) {
            ints_done(&turn->waiting);
            vec_remove(&turns->all, i - 1);
        }
    }
    if (!turns->all.count)
        uv_idle_stop(&turns->hurry);
}

void turns_start(struct turns *turns, uv_loop_t *loop)
{
    uv_idle_init(loop, &turns->hurry);
    uv_check_init(loop, &turns->round_end);
    turns->round_end.data = turns;
    uv_check_start(&turns->round_end, on_round_end);
}

void turns_done(struct turns *turns)
{
    vec_each (turn, &turns->all)
        ints_done(&turn->waiting);
    vec_free(&turns->all);
}
