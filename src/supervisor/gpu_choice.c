#include "supervisor/gpu_choice.h"

#include "base/str.h"

static bool is_near(const struct gpu_request *request, size_t place, size_t task)
{
    const struct bitmap *cpus = request->gpus.items[place].cpus;

    bitmap_each (cpu, &request->task_cpus->items[task])
        if (bitmap_has(cpus, cpu))
            return true;
    return !bitmap_count(cpus);
}

static bool has_near_gpu(const struct gpu_request *request, size_t task)
{
    for (size_t place = 0; place < request->gpus.count; place++)
        if (is_near(request, place, task))
            return true;
    return false;
}

/* The task that a GPU goes to when those of its type are shared out evenly. */
static size_t owner_by_type(const struct gpu_request *request, size_t place)
{
    size_t before = 0, all = 1;

    for (size_t other = 0; other < request->gpus.count; other++) {
        if (other != place &&
            str_equal(request->gpus.items[other].type, request->gpus.items[place].type)) {
            before += other < place;
            all++;
        }
    }
    return before * request->task_cpus->count / all;
}

static bool is_for(const struct gpu_request *request, size_t place, size_t task)
{
    const struct binding *binding = request->binding;

    switch (binding->kind) {
    case BIND_MAP:
    case BIND_MASK:
        return bitmap_has(binding_entry(binding, (int64_t)task), request->gpus.items[place].id);
    case BIND_CLOSEST:
        return is_near(request, place, task) || !has_near_gpu(request, task);
    case BIND_PER_TASK:
        return task ==
               (request->mixed ? owner_by_type(request, place) : place / (size_t)binding->count);
    default:
        return true;
    }
}

/* The first near GPU that has room, or else a far one. When all are full, it starts again. */
static size_t pick_single(const struct gpu_request *request, const int64_t *loads, size_t task)
{
    size_t best = 0;
    int64_t least = INT64_MAX;

    for (size_t place = 0; place < request->gpus.count; place++) {
        int64_t cost = loads[place] / request->binding->count * 2 + !is_near(request, place, task);

        if (cost < least) {
            least = cost;
            best = place;
        }
    }
    return best;
}

struct bitmaps gpu_choose(const struct gpu_request *request)
{
    AUTO_FREE int64_t *loads = mem_zeroed(request->gpus.count * sizeof *loads);
    struct bitmaps sets = {0};

    for (size_t task = 0; task < request->task_cpus->count; task++) {
        struct bitmap *own = vec_push(&sets);

        if (request->binding->kind == BIND_SINGLE) {
            size_t place = pick_single(request, loads, task);

            loads[place]++;
            bitmap_set(own, (int)place);
            continue;
        }
        for (size_t place = 0; place < request->gpus.count; place++)
            if (is_for(request, place, task))
                bitmap_set(own, (int)place);
    }
    return sets;
}
