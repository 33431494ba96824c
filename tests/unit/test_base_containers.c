/* Heaps, maps and parcels, against the plainest way of doing the same. */
#include "unit.h"

#include "base/heap.h"
#include "base/map.h"
#include "base/parcel.h"
#include "base/str.h"

enum {
    KEYS = 200,
    ROUNDS = 20000,
};

static size_t draw(uint64_t *seed, size_t below)
{
    *seed = *seed * UINT64_C(6364136223846793005) + 1;
    return (size_t)(*seed >> 33) % below;
}

struct member {
    bool is_in;
    size_t weight;
    size_t index;
};

static int compare_weights(const void *a, const void *b)
{
    return COMPARE((*(struct member *const *)a)->weight, (*(struct member *const *)b)->weight);
}

static void note_index(void *item, size_t index)
{
    (*(struct member **)item)->index = index;
}

static void a_heap_has_its_least_first_and_its_items_know_their_places(void **state)
{
    const struct heap_rules rules = {sizeof(struct member *), compare_weights, note_index};
    struct member members[KEYS] = {0};
    VEC(struct member *) heap = {0};
    uint64_t seed = 1;

    for (int round = 0; round < ROUNDS; round++) {
        struct member *member = &members[draw(&seed, KEYS)];

        member->weight = draw(&seed, 50);
        if (!member->is_in) {
            heap_add(&heap, &rules, &member);
            member->is_in = true;
        } else if (round % 2) {
            heap_remove(&heap, &rules, member->index);
            member->is_in = false;
        } else if (round % 100) {
            heap_fix(&heap, &rules, member->index);
        } else {
            each_row (other, members)
                other->weight = draw(&seed, 50);
            heap_fix_all(&heap, &rules);
        }
        each_row (other, members)
            if (other->is_in && (other->index >= heap.count || heap.items[other->index] != other ||
                                 other->weight < heap.items[0]->weight))
                fail_msg("an item is out of place in round %d", round);
        assert_null(heap.items[heap.count]);
    }
    vec_free(&heap);
}

static struct map_key key_of(size_t number)
{
    return (struct map_key){(int64_t)(number % 3), number / 3};
}

static void a_map_finds_what_was_added_and_not_what_was_removed(void **state)
{
    bool is_in[KEYS] = {0};
    AUTO(map) map = {0};
    uint64_t seed = 1;

    for (int round = 0; round < ROUNDS / 10; round++) {
        size_t number = draw(&seed, KEYS), count = 0;

        if (is_in[number])
            map_remove(&map, key_of(number));
        else
            map_add(&map, key_of(number), &is_in[number]);
        is_in[number] = !is_in[number];
        for (size_t other = 0; other < KEYS; other++) {
            assert_ptr_equal(map_get(&map, key_of(other)), is_in[other] ? &is_in[other] : NULL);
            count += is_in[other];
        }
        assert_int_equal(map.count, count);
    }
}

struct label {
    bool is_bold;
    char *text;
};
RECORD(label);

struct sample {
    int64_t number;
    char *absent;
    char *empty;
    struct label label;
    struct strv words;
    int64_t unlisted;
};
RECORD(sample);

// clang-format off
SCHEMA(label, FIELD(label, is_bold), FIELD(label, text));
SCHEMA(sample, FIELD(sample, number), FIELD(sample, absent), FIELD(sample, empty),
    RECORD_FIELD(sample, label, label), FIELD(sample, words));
// clang-format on

static void check_sample(const struct sample *sample, int64_t number, const char *text)
{
    assert_int_equal(sample->number, number);
    assert_null(sample->absent);
    assert_string_equal(sample->empty, "");
    assert_true(sample->label.is_bold);
    assert_string_equal(sample->label.text, text);
    assert_text(strv_join(&sample->words, " "), "two words");
    assert_int_equal(sample->unlisted, 7);
}

static void a_parcel_gives_back_what_was_packed(void **state)
{
    static const int64_t numbers[] = {0, 1, 255, 256, INT64_C(1) << 56, -1, INT64_MIN, INT64_MAX};

    each_row (number, numbers) {
        AUTO_FREE char *text = str_format("%*s", (int)(number - numbers) * 700, "\xff");
        AUTO(sample) sample = {*number, NULL, str_copy(""), {true, str_copy(text)}, .unlisted = 7};
        struct sample view;

        strv_split(&sample.words, "two words", " ");

        struct parcel *parcel = parcel_pack(&sample_schema, &sample);
        assert_null(sample.words.items);
        parcel_peek(parcel, &view);
        check_sample(&view, *number, text);
        parcel_unpack(parcel, &sample);
        check_sample(&sample, *number, text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_heap_has_its_least_first_and_its_items_know_their_places),
        cmocka_unit_test(a_map_finds_what_was_added_and_not_what_was_removed),
        cmocka_unit_test(a_parcel_gives_back_what_was_packed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
