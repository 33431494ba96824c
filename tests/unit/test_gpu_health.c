#include "unit.h"

#include "base/buf.h"
#include "base/str.h"
#include "gpu/health.h"
#include "gpu/order.h"

struct bench {
    struct health health;
    enum autodetect mode;
    int64_t now_ms;
    struct gpu_survey found; /* for the next look, which empties it */
    struct gpu_survey judged;
};

static void bench_done(struct bench *bench)
{
    health_done(&bench->health);
    gpu_survey_done(&bench->found);
    gpu_survey_done(&bench->judged);
}

/* GPU "a" is at bus 0a, with the file /dev/nvidiaa. */
static struct gpu *add(struct bench *bench, char name)
{
    struct gpu *gpu = vec_push(&bench->found.gpus);

    *gpu = (struct gpu){.uuid = str_format("%c", name),
                        .type = str_copy("t4"),
                        .pci = str_format("0000:0%c:00.0", name),
                        .file = str_format("/dev/nvidia%c", name),
                        .vitals.counts_ecc = true};
    return gpu;
}

static struct gpu *add_slice(struct bench *bench, char parent, const char *uuid)
{
    struct gpu *gpu = add(bench, parent);

    gpu->vitals.parent_uuid = gpu->uuid;
    gpu->uuid = str_copy(uuid);
    return gpu;
}

/* One that NVML counts, but cannot name. */
static struct gpu *add_unreachable(struct bench *bench, const char *problem)
{
    struct gpu *gpu = vec_push(&bench->found.gpus);

    *gpu = (struct gpu){.problem = str_copy(problem), .failed = true};
    return gpu;
}

static void raise_xid(const struct bench *bench, struct gpu *gpu, int64_t xid)
{
    gpu->vitals.xid = xid;
    gpu->vitals.xid_ms = bench->now_ms + 1;
}

/* Each GPU's UUID, with `!` if it has failed and `?` if it only is not ready. */
static char *look(struct bench *bench)
{
    AUTO(gpu_survey) found = TAKE(bench->found);
    struct buf text = {0};

    bench->now_ms += 1000;
    gpu_survey_done(&bench->judged);
    bench->judged =
        health_judge(&bench->health, &found, bench->mode ?: AUTODETECT_FULL, bench->now_ms);
    vec_each (gpu, &bench->judged.gpus) {
        assert_true(gpu->problem || !gpu->failed);
        buf_separate(&text, " ");
        buf_printf(&text, "%s%s", gpu->uuid ?: "-", gpu->failed ? "!" : gpu->problem ? "?" : "");
    }
    return buf_take(&text);
}

static char *look_at(struct bench *bench, const char *names)
{
    for (; *names; names++)
        add(bench, *names);
    return look(bench);
}

static const struct gpu *judged(const struct bench *bench, size_t index)
{
    assert_true(index < bench->judged.gpus.count);
    return &bench->judged.gpus.items[index];
}

static void a_missing_file_is_a_wait_before_and_a_fault_after(void **state)
{
    AUTO(bench) bench = {0};

    add(&bench, 'a')->problem = str_copy("no file");
    assert_text(look(&bench), "a?");
    assert_text(look_at(&bench, "a"), "a");
    add(&bench, 'a')->problem = str_copy("no file");
    assert_text(look(&bench), "a!");
}

static void unreachable_gpus_keep_their_places_names_and_causes(void **state)
{
    AUTO(bench) bench = {0};

    assert_text(look_at(&bench, "abcd"), "a b c d");
    add_unreachable(&bench, "lost");
    add(&bench, 'b');
    add_unreachable(&bench, "hung");
    assert_text(look_at(&bench, "d"), "a! b c! d");
    assert_string_equal(judged(&bench, 0)->problem, "lost");
    assert_string_equal(judged(&bench, 2)->problem, "hung");
    assert_string_equal(judged(&bench, 2)->pci, "0000:0c:00.0");
    assert_string_equal(judged(&bench, 2)->file, "/dev/nvidiac");
    assert_string_equal(judged(&bench, 2)->type, "t4");
    assert_text(look_at(&bench, "abcd"), "a b c d");
}

static void links_still_lead_to_the_same_gpus(void **state)
{
    AUTO(bench) bench = {0};

    assert_text(look_at(&bench, "abc"), "a b c");
    struct ints *links = &add(&bench, 'a')->links;
    *vec_push(links) = 0;
    *vec_push(links) = 2;
    assert_text(look_at(&bench, "c"), "a b! c");
    assert_int_equal(judged(&bench, 0)->links.count, 3);
    assert_memory_equal(judged(&bench, 0)->links.items, ((int64_t[]){0, 0, 2}),
                        3 * sizeof(int64_t));
}

static void merged_lists_keep_their_own_links(void **state)
{
    AUTO(bench) ours = {0}, theirs = {0};

    add(&ours, 'b');
    add(&theirs, 'a');
    struct ints *links = &add(&theirs, 'c')->links;
    *vec_push(links) = 4;
    *vec_push(links) = 0;
    order_merge(&ours.found.gpus, &theirs.found.gpus);
    assert_text(look(&ours), "a b c");
    assert_int_equal(judged(&ours, 2)->links.count, 3);
    assert_memory_equal(judged(&ours, 2)->links.items, ((int64_t[]){4, 0, 0}), 3 * sizeof(int64_t));
}

static void a_gpu_fails_by_absence_only_if_the_driver_answers(void **state)
{
    static const struct {
        enum driver_state state;
        const char *nvidia, *amd;
    } cases[] = {
        {DRIVER_ANSWERS, "a!", "a!"},    {DRIVER_WAKING, "a?", "a!"},
        {DRIVER_NOT_LOADED, "a?", "a!"}, {DRIVER_UNUSABLE, "a?", "a!"},
        {DRIVER_UNKNOWN, "a?", "a?"},
    };

    each_row (row, cases) {
        AUTO(bench) nvidia = {0}, amd = {0};

        add(&amd, 'a')->vendor = GPU_AMD;
        free(look(&amd));
        free(look_at(&nvidia, "a"));
        nvidia.found.driver_state = amd.found.driver_state = row->state;
        assert_text(look(&nvidia), row->nvidia);
        assert_text(look(&amd), row->amd);
    }
}

static void the_bus_alone_neither_fails_a_gpu_nor_undoes_its_slices(void **state)
{
    AUTO(bench) bench = {0};

    add_slice(&bench, 'a', "a1");
    add_slice(&bench, 'a', "a2");
    assert_text(look(&bench), "a1 a2");
    for (const char *name = "ab"; *name; name++) {
        struct gpu *gpu = add(&bench, *name);

        gpu->problem = str_copy("on the bus");
        gpu->vitals.bus_only = true;
    }
    bench.found.driver_state = DRIVER_UNUSABLE;
    assert_text(look(&bench), "a1? a2? b?");
}

static void what_is_found_overrides_what_is_remembered(void **state)
{
    AUTO(bench) bench = {0};

    raise_xid(&bench, add(&bench, 'a'), 48);
    assert_text(look_at(&bench, "bc"), "a! b c");
    str_set(&add(&bench, 'a')->uuid, "new");
    struct gpu *renumbered = add(&bench, 'c');
    str_set(&renumbered->file, "/dev/nvidiab");
    str_set(&renumbered->type, "renamed");
    assert_text(look(&bench), "new b! c");
    assert_null(judged(&bench, 1)->file);
    assert_string_equal(judged(&bench, 2)->type, "renamed");
}

static void a_removed_gpu_is_forgotten_but_an_unreachable_one_is_not(void **state)
{
    AUTO(bench) bench = {0};

    free(look_at(&bench, "ab"));
    add_unreachable(&bench, "lost");
    assert_text(look(&bench), "a! b!");
    bench.now_ms += HEALTH_FORGET_MS;
    add_unreachable(&bench, "lost");
    assert_text(look(&bench), "a!");
}

static void a_mode_that_does_not_look_for_a_gpu_does_not_miss_it(void **state)
{
    AUTO(bench) bench = {0};

    raise_xid(&bench, add(&bench, 'a'), 74);
    assert_text(look_at(&bench, "b"), "a! b");
    bench.mode = AUTODETECT_OFF;
    assert_text(look(&bench), "");
    bench.mode = AUTODETECT_RSMI;
    assert_text(look(&bench), "");
    bench.mode = AUTODETECT_NVML;
    assert_text(look_at(&bench, "ab"), "a! b");
}

static void only_hardware_xids_withdraw(void **state)
{
    static const int64_t harmless[] = {13, 31, 32, 43, 45, 63, 68, 69, 92, 94, 121, 137, 154, 999};
    static const int64_t hardware[] = {48, 62, 64, 74, 79, 95, 109, 110, 119, 120, 140, 143};
    AUTO(bench) bench = {0};

    each_row (xid, harmless) {
        raise_xid(&bench, add(&bench, 'a'), *xid);
        assert_text(look(&bench), "a");
    }
    each_row (xid, hardware) {
        raise_xid(&bench, add(&bench, 'a'), *xid);
        assert_text(look(&bench), "a!");
        health_resume(&bench.health, "a");
    }
}

static void resuming_forgives_the_errors_so_far_and_no_later_one(void **state)
{
    AUTO(bench) bench = {0};
    struct gpu_vitals vitals = {.xid = 48, .xid_ms = 1, .counts_ecc = true, .ecc_errors = 1};

    add(&bench, 'a')->vitals = vitals;
    assert_text(look(&bench), "a!");
    assert_contains(judged(&bench, 0)->problem, "scontrol update NodeName=NODE Gpu=a State=RESUME");
    health_resume(&bench.health, "another");
    add(&bench, 'a')->vitals = vitals;
    assert_text(look(&bench), "a!");
    health_resume(&bench.health, "a");
    add(&bench, 'a')->vitals = vitals;
    assert_text(look(&bench), "a");
    vitals.ecc_errors++;
    add(&bench, 'a')->vitals = vitals;
    assert_text(look(&bench), "a!");
    assert_contains(judged(&bench, 0)->problem, "2 uncorrected ECC errors");
}

static void coming_back_from_loss_is_a_reset_but_from_a_hang_is_not(void **state)
{
    AUTO(bench) bench = {0};

    raise_xid(&bench, add(&bench, 'a'), 119);
    assert_text(look(&bench), "a!");
    add_unreachable(&bench, "hung");
    assert_text(look(&bench), "a!");
    assert_text(look_at(&bench, "a"), "a!");
    add_unreachable(&bench, "lost")->vitals.gone = true;
    assert_text(look(&bench), "a!");
    assert_text(look_at(&bench, "a"), "a");
}

static void an_ecc_count_that_stands_shows_that_there_was_no_reset(void **state)
{
    AUTO(bench) bench = {0};

    add(&bench, 'a')->vitals.ecc_errors = 1;
    assert_text(look(&bench), "a!");
    assert_text(look(&bench), "a!");
    add(&bench, 'a')->vitals.ecc_errors = 1;
    assert_text(look(&bench), "a!");
    add(&bench, 'a')->vitals.counts_ecc = false;
    assert_text(look(&bench), "a!");
    assert_text(look_at(&bench, "a"), "a");
}

static char *lose_and_find(struct bench *bench)
{
    for (int looks = 0; looks < 2 * HEALTH_FLAPS; looks++)
        assert_text(look(bench), "a!");
    return look_at(bench, "a");
}

static void withdrawals_close_together_keep_a_gpu_out_until_it_is_resumed(void **state)
{
    AUTO(bench) bench = {0};

    free(look_at(&bench, "a"));
    for (int times = 0; times < 2 * HEALTH_FLAPS; times++) {
        assert_text(lose_and_find(&bench), "a");
        bench.now_ms += HEALTH_FLAP_MS;
    }
    for (int times = 1; times < HEALTH_FLAPS; times++)
        assert_text(lose_and_find(&bench), "a");
    assert_text(lose_and_find(&bench), "a!");
    assert_contains(judged(&bench, 0)->problem, "flaps");
    bench.now_ms += HEALTH_FORGET_MS;
    assert_text(look_at(&bench, "a"), "a!");
    health_resume(&bench.health, "a");
    assert_text(look_at(&bench, "a"), "a");
    assert_text(lose_and_find(&bench), "a");
}

static void slices_share_their_cards_faults_even_after_a_new_layout(void **state)
{
    AUTO(bench) bench = {0};

    add_slice(&bench, 'a', "a1");
    add_slice(&bench, 'a', "a2");
    assert_text(look_at(&bench, "b"), "a1 a2 b");
    add_unreachable(&bench, "lost");
    assert_text(look_at(&bench, "b"), "a1! a2! b");
    add_slice(&bench, 'a', "a1");
    add_slice(&bench, 'a', "a3")->problem = str_copy("no capability file");
    assert_text(look_at(&bench, "b"), "a1 a3? b");
    raise_xid(&bench, add_slice(&bench, 'a', "a1"), 95);
    assert_text(look_at(&bench, "b"), "a1! b");
    add_slice(&bench, 'a', "a4");
    add_slice(&bench, 'a', "a5");
    assert_text(look_at(&bench, "b"), "a4! a5! b");
    health_resume(&bench.health, "a5");
    assert_text(look_at(&bench, "ab"), "a b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_file_is_a_wait_before_and_a_fault_after),
        cmocka_unit_test(unreachable_gpus_keep_their_places_names_and_causes),
        cmocka_unit_test(links_still_lead_to_the_same_gpus),
        cmocka_unit_test(merged_lists_keep_their_own_links),
        cmocka_unit_test(a_gpu_fails_by_absence_only_if_the_driver_answers),
        cmocka_unit_test(the_bus_alone_neither_fails_a_gpu_nor_undoes_its_slices),
        cmocka_unit_test(what_is_found_overrides_what_is_remembered),
        cmocka_unit_test(a_removed_gpu_is_forgotten_but_an_unreachable_one_is_not),
        cmocka_unit_test(a_mode_that_does_not_look_for_a_gpu_does_not_miss_it),
        cmocka_unit_test(only_hardware_xids_withdraw),
        cmocka_unit_test(resuming_forgives_the_errors_so_far_and_no_later_one),
        cmocka_unit_test(coming_back_from_loss_is_a_reset_but_from_a_hang_is_not),
        cmocka_unit_test(an_ecc_count_that_stands_shows_that_there_was_no_reset),
        cmocka_unit_test(withdrawals_close_together_keep_a_gpu_out_until_it_is_resumed),
        cmocka_unit_test(slices_share_their_cards_faults_even_after_a_new_layout),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
