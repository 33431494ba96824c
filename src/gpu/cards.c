#include "gpu/cards.h"

#include "base/str.h"
#include "gpu/order.h"
#include "gpu/pci.h"

static const struct gpu *first_of(const struct card *card)
{
    return &card->devices.items[0];
}

static const char *card_uuid_of(const struct gpu *gpu)
{
    return gpu->vitals.parent_uuid ?: gpu->uuid;
}

static bool card_has(const struct card *card, const struct gpu *gpu)
{
    return str_equal(card->uuid, card_uuid_of(gpu));
}

struct gpu_list card_devices_in(const struct card *card, const struct gpu_list *gpus)
{
    struct gpu_list stretch = {0};

    vec_each (gpu, gpus) {
        if (card_has(card, gpu)) {
            stretch.items = stretch.items ?: gpu;
            stretch.count++;
        } else if (stretch.count) {
            break;
        }
    }
    return stretch;
}

/* Whether this is the driver's full word on it. What is read of a failing GPU may be partial. */
static bool is_described(const struct gpu *gpu)
{
    return gpu->uuid && !gpu->failed && !gpu->vitals.bus_only;
}

static bool describes(const struct gpu_list *gpus, const struct card *card)
{
    vec_each (gpu, gpus)
        if (is_described(gpu) && card_has(card, gpu))
            return true;
    return false;
}

static bool is_known(const struct health *health, const struct gpu *gpu)
{
    vec_each (card, &health->cards)
        if (card_has(card, gpu))
            return true;
    return false;
}

static void copy_devices(struct card *card, const struct gpu_list *found)
{
    vec_each (device, &card->devices)
        gpu_done(device);
    vec_free(&card->devices);
    vec_each (gpu, found) {
        if (!card_has(card, gpu))
            continue;

        struct gpu *device = vec_push(&card->devices);
        *device = gpu_copy(gpu);
        ints_done(&device->links);
        str_set(&device->problem, NULL);
    }
}

/* Whether another card has its address. If another has only its file, it just loses that. */
static bool yield_to(const struct gpu_list *found, struct card *card)
{
    vec_each (gpu, found) {
        if (!is_described(gpu))
            continue;
        if (gpu->pci && str_equal(gpu->pci, first_of(card)->pci))
            return true;
        vec_each (device, &card->devices) {
            if (gpu->file && str_equal(gpu->file, device->file)) {
                str_set(&device->file, NULL);
                device->major = device->minor = 0;
            }
        }
    }
    return false;
}

static int by_address(const void *a, const void *b)
{
    return pci_compare(first_of(a)->pci ?: "", first_of(b)->pci ?: "");
}

void cards_learn(struct health *health, const struct gpu_list *found)
{
    vec_each (gpu, found) {
        if (gpu->uuid && !gpu->vitals.bus_only && !is_known(health, gpu)) {
            struct card *card = vec_push(&health->cards);

            card->uuid = str_copy(card_uuid_of(gpu));
            copy_devices(card, found);
        }
    }
    for (size_t i = health->cards.count; i-- > 0;) {
        struct card *card = &health->cards.items[i];

        if (describes(found, card)) {
            copy_devices(card, found);
        } else if (!card->uuid || !card->devices.count || yield_to(found, card)) {
            card_done(card);
            vec_remove(&health->cards, i);
        }
    }
    if (health->cards.count)
        qsort(health->cards.items, health->cards.count, sizeof(struct card), by_address);
}

static bool names(const struct gpu *gpu, const struct card *card)
{
    bool has_only_address = !gpu->uuid || gpu->vitals.bus_only;

    return card_has(card, gpu) ||
           (has_only_address && gpu->pci && str_equal(gpu->pci, first_of(card)->pci));
}

/*
 * Takes out of the list what there is of the card, and returns one such entry, or an empty one.
 * NVML cannot name a GPU that it cannot reach, but lists those in the order in which the cards come
 * here.
 */
static struct gpu take_trace(const struct card *card, struct gpu_list *gpus)
{
    struct gpu trace = {0};

    for (size_t i = gpus->count; i-- > 0;) {
        if (names(&gpus->items[i], card)) {
            gpu_done(&trace);
            trace = TAKE(gpus->items[i]);
            order_remove(gpus, i);
        }
    }
    for (size_t i = 0; i < gpus->count && !trace.problem; i++) {
        struct gpu *gpu = &gpus->items[i];

        if (!gpu->uuid && !gpu->pci && gpu->vendor == first_of(card)->vendor) {
            gpu_done(&trace);
            trace = TAKE(*gpu);
            order_remove(gpus, i);
        }
    }
    return trace;
}

/* The driver does not report the card. That is the card's fault only if the driver works. */
static void explain_absence(struct gpu *trace, const struct card *card,
                            const struct gpu_survey *survey)
{
    enum driver_state state = survey->driver_state;

    if (state != DRIVER_UNKNOWN && first_of(card)->vendor != GPU_NVIDIA)
        state = DRIVER_ANSWERS;
    trace->vitals.preparing = state != DRIVER_ANSWERS;
    trace->vitals.gone = state == DRIVER_ANSWERS || state == DRIVER_NOT_LOADED;
    if (state != DRIVER_ANSWERS && survey->problem)
        str_set(&trace->problem, survey->problem);
    else if (!trace->problem)
        trace->problem = str_copy("it is lost: its driver no longer reports it\n"
                                  "Look for it in `lspci` and `dmesg`; it may need a reboot.");
}

void card_restore(struct card *card, struct gpu_survey *survey, int64_t now_ms)
{
    if (describes(&survey->gpus, card)) {
        card->absent_since_ms = 0;
        return;
    }

    AUTO(gpu) trace = take_trace(card, &survey->gpus);
    AUTO(card) restored = card_copy(card);
    bool absent = !trace.problem && survey->driver_state != DRIVER_UNKNOWN;

    card->absent_since_ms = absent ? card->absent_since_ms ?: now_ms : 0;
    if (!trace.failed && !trace.vitals.preparing)
        explain_absence(&trace, card, survey);
    vec_each (device, &restored.devices) {
        struct gpu_vitals vitals = trace.vitals;

        vitals.parent_uuid = device->vitals.parent_uuid;
        device->vitals = vitals;
        device->problem = str_copy(trace.problem);
        device->failed = trace.failed;
    }
    order_merge(&survey->gpus, &restored.devices);
}
