#include "streams/route.h"

#include "base/str.h"
#include "model/pattern.h"

static char *expand(const char *mode, const char *dir, const struct step_ready *ready,
                    const char *node, int64_t node_index, int64_t rank)
{
    return pattern_expand(mode, dir,
                          &(struct pattern_values){.job = &ready->job,
                                                   .user = ready->user,
                                                   .step_id = ready->key.id,
                                                   .task = rank,
                                                   .node = node,
                                                   .node_index = node_index});
}

static bool is_same_for_all(const char *mode, const struct step_ready *ready)
{
    AUTO_FREE char *one = expand(mode, "/", ready, "a", 0, 0);
    AUTO_FREE char *other = expand(mode, "/", ready, "b", 1, 1);

    return str_equal(one, other);
}

enum route route_of(const char *mode, const struct step_ready *ready, int64_t rank)
{
    int64_t only_rank;

    if (!mode || strcasecmp(mode, "all") == 0)
        return ROUTE_SRUN;
    if (str_to_int(mode, 0, ready->task_count - 1, &only_rank))
        return rank == only_rank ? ROUTE_SRUN : ROUTE_NOWHERE;
    if (strcasecmp(mode, "none") == 0 || str_equal(mode, "/dev/null"))
        return ROUTE_NOWHERE;
    return is_same_for_all(mode, ready) ? ROUTE_SHARED_FILE : ROUTE_NODE_FILE;
}

char *route_path(const char *mode, const char *dir, const struct step_ready *ready, int64_t rank)
{
    return expand(mode, dir, ready, ready->node, ready->node_index, rank);
}
