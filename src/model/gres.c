#include "model/gres.h"

#include <errno.h>
#include <string.h>

#include "base/str.h"

#define INVALID_GRES "Invalid generic resource (gres) specification\n"

enum {
    TYPES_MAX = 64
};

static void add(struct gpu_asks *asks, const char *type, int64_t count)
{
    vec_each (ask, asks) {
        if (ask->type ? gpu_ask_accepts(ask, type) : !type) {
            ask->count += count;
            return;
        }
    }
    if (!count)
        return;
    *vec_push(asks) = (struct gpu_ask){str_copy(type), count};

    struct gpu_ask *last = &asks->items[asks->count - 1];
    if (asks->count > 1 && !last[-1].type) {
        struct gpu_ask untyped = last[-1];

        last[-1] = *last;
        *last = untyped;
    }
}

/* Parses "COUNT", "TYPE" or "TYPE:COUNT". */
static bool add_type_and_count(struct gpu_asks *asks, const char *text)
{
    const char *colon = strchr(text, ':');
    AUTO_FREE char *type = NULL;
    int64_t count = 1;

    if (colon) {
        type = str_copy_n(text, (size_t)(colon - text));
        if (!*type || !str_to_int(colon + 1, 0, GPUS_MAX, &count))
            return false;
    } else if (text[strspn(text, "-.0123456789")]) {
        type = str_copy(text);
    } else if (!str_to_int(text, 0, GPUS_MAX, &count)) {
        return false;
    }
    add(asks, type, count);
    return true;
}

static int parse_gres_item(struct gpu_asks *asks, const char *item, struct error *err)
{
    const char *name = str_after(item, "gres/") ?: str_after(item, "gres:") ?: item;
    const char *rest = str_after(name, "gpu:");

    if (!rest && !str_equal(name, "gpu"))
        return error_set(err, EINVAL,
                         INVALID_GRES "there is no resource '%.*s'; the only one is gpu",
                         (int)strcspn(name, ":"), name);
    if (!add_type_and_count(asks, rest ?: "1"))
        return error_set(err, EINVAL, INVALID_GRES "'%s' should be gpu[:TYPE][:COUNT], as in gpu:1",
                         item);
    return 0;
}

static int parse_gpus_item(struct gpu_asks *asks, const char *item, struct error *err)
{
    if (!add_type_and_count(asks, item))
        return error_set(err, EINVAL, INVALID_GRES "'%s' should be [TYPE:]COUNT, as in 1 or a100:2",
                         item);
    return 0;
}

typedef int parse_item_fn(struct gpu_asks *asks, const char *item, struct error *err);

static int parse_list(struct gpu_asks *asks, const char *text, parse_item_fn *parse_item,
                      struct error *err)
{
    AUTO(strv) items = {0};

    strv_split(&items, text ?: "", ",");
    if (items.count > TYPES_MAX)
        return error_set(err, EINVAL, INVALID_GRES "a request can list at most %d types",
                         TYPES_MAX);
    vec_each (item, &items)
        if (parse_item(asks, *item, err) < 0)
            return -1;
    return 0;
}

/* On one node, every option that names GPUs names the same ones. Keeps the more specific. */
static int merge(struct gpu_asks *asks, struct gpu_asks *other, struct error *err)
{
    if (!other->count)
        return 0;
    if (asks->count && gpu_asks_total(asks) != gpu_asks_total(other))
        return error_set(err, EINVAL,
                         INVALID_GRES "--gres, --gpus and --gpus-per-node ask for different "
                                      "numbers of GPUs; give only one of them");
    if (!asks->count || !asks->items[0].type) {
        gpu_asks_done(asks);
        *asks = TAKE(*other);
    }
    vec_each (ask, other) {
        bool found = !ask->type;

        vec_each (kept, asks)
            found |= gpu_ask_accepts(ask, kept->type) && kept->count >= ask->count;
        if (!found)
            return error_set(err, EINVAL,
                             INVALID_GRES "--gres, --gpus and --gpus-per-node ask for different "
                                          "types of GPU; give only one of them");
    }
    return 0;
}

int gpu_asks_parse(struct gpu_asks *asks, const struct demand *demand, struct error *err)
{
    AUTO(gpu_asks) gres = {0}, per_job = {0}, per_node = {0};
    bool no_gres = demand->gres && strcasecmp(demand->gres, "none") == 0;

    if (parse_list(&gres, no_gres ? NULL : demand->gres, parse_gres_item, err) < 0 ||
        parse_list(&per_job, demand->gpus, parse_gpus_item, err) < 0 ||
        parse_list(&per_node, demand->gpus_per_node, parse_gpus_item, err) < 0 ||
        merge(&gres, &per_job, err) < 0 || merge(&gres, &per_node, err) < 0)
        return -1;
    *asks = TAKE(gres);
    return 0;
}

int64_t gpu_asks_total(const struct gpu_asks *asks)
{
    int64_t total = 0;

    vec_each (ask, asks)
        total += ask->count;
    return total;
}

void gpu_asks_done(struct gpu_asks *asks)
{
    vec_each (ask, asks)
        free(ask->type);
    vec_free(asks);
}

bool gres_given(const struct demand *demand)
{
    return demand->gres || demand->gpus || demand->gpus_per_node;
}

bool gpu_ask_accepts(const struct gpu_ask *ask, const char *type)
{
    return !ask->type || (type && strcasecmp(ask->type, type) == 0);
}
