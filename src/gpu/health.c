#include "gpu/health.h"

#include <inttypes.h>

#include "base/str.h"
#include "gpu/cards.h"
#include "gpu/xid.h"

// clang-format off
SCHEMA(card,
    FIELD(card, uuid),
    LIST_FIELD(card, devices, gpu),
    FIELD(card, proven),
    FIELD(card, absent_since_ms),
    FIELD(card, hardware_error),
    FIELD(card, xid_ms),
    FIELD(card, ecc_errors),
    FIELD(card, gone),
    FIELD(card, withdrawn),
    FIELD(card, withdrawals_ms),
    FIELD(card, flaps));

SCHEMA(health,
    FIELD(health, boot_id),
    LIST_FIELD(health, cards, card));
// clang-format on

static bool looks_for(enum autodetect mode, enum gpu_vendor vendor)
{
    switch (mode) {
    case AUTODETECT_NVML:
    case AUTODETECT_NVIDIA:
        return vendor == GPU_NVIDIA;
    case AUTODETECT_RSMI:
        return vendor == GPU_AMD;
    case AUTODETECT_ONEAPI:
        return vendor == GPU_INTEL;
    default:
        return mode == AUTODETECT_FULL;
    }
}

/* No driver announces a reset. But it zeroes the ECC count, and only it revives a lost GPU. */
static void notice_reset(struct card *card, const struct gpu *gpu)
{
    const struct gpu_vitals *vitals = &gpu->vitals;
    bool came_back = card->gone && !gpu->problem;
    bool count_fell = vitals->counts_ecc && vitals->ecc_errors < card->ecc_errors;

    if ((came_back || count_fell) && !vitals->ecc_errors)
        str_set(&card->hardware_error, NULL);
    card->gone = vitals->gone || (card->gone && !came_back);
}

static void notice_errors(struct card *card, const struct gpu_vitals *vitals)
{
    if (vitals->xid_ms > card->xid_ms && xid_hardware_fault(vitals->xid)) {
        card->xid_ms = vitals->xid_ms;
        str_move(&card->hardware_error, str_format("it raised Xid %" PRId64 " (%s)", vitals->xid,
                                                   xid_hardware_fault(vitals->xid)));
    }
    if (!vitals->counts_ecc)
        return;
    if (vitals->ecc_errors && vitals->ecc_errors != card->ecc_errors)
        str_move(&card->hardware_error,
                 str_format("it has had %" PRId64 " uncorrected ECC error%s", vitals->ecc_errors,
                            str_plural(vitals->ecc_errors)));
    card->ecc_errors = vitals->ecc_errors;
}

static void count_withdrawal(struct card *card, int64_t now_ms)
{
    struct ints *times = &card->withdrawals_ms;

    while (times->count && now_ms - times->items[0] > HEALTH_FLAP_MS)
        vec_remove(times, 0);
    *vec_push(times) = now_ms;
    card->withdrawn = true;
    card->flaps |= times->count >= HEALTH_FLAPS;
}

/* The same problem, such as a missing file, is a wait before a GPU was ready, and a fault after. */
static void notice_faults(struct card *card, const struct gpu_list *devices, int64_t now_ms)
{
    AUTO(strv) proven = {0};
    bool fell = false, well = true;

    vec_each (gpu, devices) {
        bool was_ready = strv_contains(&card->proven, gpu->uuid);

        gpu->failed |= gpu->problem && was_ready && !gpu->vitals.preparing;
        fell |= gpu->failed && was_ready;
        well &= !gpu->problem;
        if (was_ready || !gpu->problem)
            strv_add(&proven, gpu->uuid);
    }
    strv_done(&card->proven);
    card->proven = TAKE(proven);
    if (fell && !card->withdrawn)
        count_withdrawal(card, now_ms);
    card->withdrawn &= !well;
}

static void keep_out(const struct card *card, struct gpu *gpu)
{
    AUTO_FREE char *flapping = str_format("it flaps: it was withdrawn %d times within %d minutes",
                                          HEALTH_FLAPS, HEALTH_FLAP_MS / 60000);
    const char *now = gpu->problem ?: "";

    str_move(&gpu->problem,
             str_format("%s%s%.*s\n%s\n"
                        "`scontrol update NodeName=NODE Gpu=%s State=RESUME` returns it as it is.",
                        card->hardware_error ?: flapping, *now ? "; " : "", (int)strcspn(now, "\n"),
                        now,
                        card->flaps ? "Look for Xids in `dmesg`, and check its power and cooling."
                                    : "Reset it with `nvidia-smi --gpu-reset`, or reboot.",
                        gpu->uuid));
    gpu->failed = true;
}

static void judge_card(struct card *card, const struct gpu_list *devices, int64_t now_ms)
{
    /* Slices all have their parent's vitals. */
    notice_reset(card, &devices->items[0]);
    notice_errors(card, &devices->items[0].vitals);
    notice_faults(card, devices, now_ms);
    if (card->hardware_error || card->flaps)
        vec_each (gpu, devices)
            keep_out(card, gpu);
}

static void forget_removed(struct health *health, int64_t now_ms)
{
    for (size_t i = health->cards.count; i-- > 0;) {
        struct card *card = &health->cards.items[i];

        if (card->absent_since_ms && now_ms - card->absent_since_ms >= HEALTH_FORGET_MS) {
            card_done(card);
            vec_remove(&health->cards, i);
        }
    }
}

struct gpu_survey health_judge(struct health *health, const struct gpu_survey *found,
                               enum autodetect mode, int64_t now_ms)
{
    struct gpu_survey survey = gpu_survey_copy(found);

    forget_removed(health, now_ms);
    cards_learn(health, &found->gpus);
    vec_each (card, &health->cards) {
        if (!looks_for(mode, card->devices.items[0].vendor))
            continue;
        card_restore(card, &survey, now_ms);

        struct gpu_list devices = card_devices_in(card, &survey.gpus);
        if (devices.count)
            judge_card(card, &devices, now_ms);
    }
    vec_each (gpu, &survey.gpus)
        gpu_vitals_done(&gpu->vitals);
    return survey;
}

void health_resume(struct health *health, const char *uuid)
{
    vec_each (card, &health->cards) {
        if (!str_equal(card->uuid, uuid) && gpu_list_find(&card->devices, uuid) < 0)
            continue;
        str_set(&card->hardware_error, NULL);
        ints_done(&card->withdrawals_ms);
        card->flaps = false;
    }
}
