#include "model/gres.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "base/str.h"
#include "model/units.h"

enum {
    TYPES_MAX = 64
};

static bool is_of_type(const char *wanted, const char *type)
{
    return !wanted || (type && strcasecmp(wanted, type) == 0);
}

static void add(struct gpu_asks *asks, const char *type, int64_t count)
{
    vec_each (ask, asks) {
        if (ask->type ? is_of_type(ask->type, type) : !type) {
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

static const char *without_prefix(const char *item)
{
    return str_after(item, "gres/") ?: str_after(item, "gres:") ?: item;
}

static bool names_gpus(const char *item)
{
    return str_equal(item, "gpu") || str_after(item, "gpu:");
}

static int parse_gres_item(struct gpu_asks *asks, const char *item, struct error *err)
{
    const char *name = without_prefix(item);

    if (names_gpus(name) && !add_type_and_count(asks, str_after(name, "gpu:") ?: "1"))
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

int gpu_asks_merge(struct gpu_asks *asks, struct gpu_asks *other, struct error *err)
{
    if (!other->count)
        return 0;
    if (asks->count && gpu_asks_total(asks) != gpu_asks_total(other))
        return error_set(err, EINVAL,
                         INVALID_GRES "its options ask for different "
                                      "numbers of GPUs; give only one of them");
    if (!asks->count || !asks->items[0].type) {
        gpu_asks_done(asks);
        *asks = TAKE(*other);
    }
    vec_each (ask, other) {
        bool found = !ask->type;

        vec_each (kept, asks)
            found |= is_of_type(ask->type, kept->type) && kept->count >= ask->count;
        if (!found)
            return error_set(err, EINVAL,
                             INVALID_GRES "its options ask for different "
                                          "types of GPU; give only one of them");
    }
    return 0;
}

static const char *gres_list_of(const struct demand *demand)
{
    return demand->gres && strcasecmp(demand->gres, "none") == 0 ? NULL : demand->gres;
}

int gpu_asks_parse(struct gpu_asks *asks, const char *list, struct error *err)
{
    return parse_list(asks, list, parse_gpus_item, err);
}

int gpu_asks_parse_gres(struct gpu_asks *asks, const struct demand *demand, struct error *err)
{
    return parse_list(asks, gres_list_of(demand), parse_gres_item, err);
}

void gpu_asks_multiply(struct gpu_asks *asks, int64_t factor)
{
    vec_each (ask, asks)
        ask->count *= factor;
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
    return demand->gres || demand->gpus || demand->gpus_per_node || demand->gpus_per_socket ||
           demand->gpus_per_task;
}

/*
 * As gpu_type_of_model() would have it, without the allocation: this is the scheduler's inner loop.
 */
static bool is_of_model(const char *wanted, const char *model)
{
    for (; model && *model; model++, wanted++)
        if (tolower((unsigned char)*wanted) !=
            (isspace((unsigned char)*model) ? '_' : tolower((unsigned char)*model)))
            return false;
    return model && !*wanted;
}

bool gpu_ask_accepts(const struct gpu_ask *ask, const struct gpu *gpu)
{
    return is_of_type(ask->type, gpu->type) || is_of_model(ask->type, gpu->model) ||
           (gpu->problem && !gpu->model && strcasestr(ask->type, gpu->type ?: ""));
}

enum share_kind gres_share_kind(const char *name)
{
    for (enum share_kind kind = SHARE_GPUMEM; share_names[kind]; kind++)
        if (str_equal(name, share_names[kind]))
            return kind;
    return SHARE_NONE;
}

bool gres_is_of_gpus(const char *name)
{
    return str_equal(name, "gpu") || gres_share_kind(name);
}

/* As with --mem, a bare number is in MiB. */
static bool parse_bytes(const char *text, int64_t *bytes)
{
    if (!units_parse_mib(text, bytes) || *bytes > INT32_MAX)
        return false;
    *bytes <<= 20;
    return true;
}

static int parse_spec(const char *item, struct gres_spec *spec, struct error *err)
{
    AUTO(strv) parts = {0};

    strv_split(&parts, without_prefix(item), ":");

    bool is_memory = parts.count && gres_share_kind(parts.items[0]) == SHARE_GPUMEM;
    bool has_count = parts.count > 1 && (is_memory ? parse_bytes : units_parse_count)(
                                            parts.items[parts.count - 1], &spec->count);
    size_t names = parts.count - has_count;

    if (is_memory && (!has_count || names > 2))
        return error_set(err, EINVAL,
                         INVALID_GRES "'%s' should be gpumem[:TYPE]:SIZE, as in gpumem:6G or "
                                      "gpumem:1500M",
                         item);
    if (names < 1 || names > 2)
        return error_set(err, EINVAL, INVALID_GRES "'%s' should be NAME[:TYPE][:COUNT]", item);
    spec->name = TAKE(parts.items[0]);
    spec->type = names > 1 ? TAKE(parts.items[1]) : NULL;
    spec->count = has_count ? spec->count : 1;
    return 0;
}

int gres_list_parse(struct gres_specs *specs, const char *list, struct error *err)
{
    AUTO(strv) items = {0};
    AUTO(gres_specs) parsed = {0};

    strv_split(&items, list ?: "", ",");
    vec_each (item, &items)
        if (parse_spec(*item, vec_push(&parsed), err) < 0)
            return -1;
    *specs = TAKE(parsed);
    return 0;
}

int gres_asks_parse(struct gres_specs *asks, const struct demand *demand, struct error *err)
{
    AUTO(gres_specs) all = {0};

    if (gres_list_parse(&all, gres_list_of(demand), err) < 0)
        return -1;
    vec_each (ask, &all)
        if (ask->count && !str_equal(ask->name, "gpu"))
            *vec_push(asks) = TAKE(*ask);
    return 0;
}
