#include "unit.h"

#include "base/bitmap.h"

static struct bitmap bitmap_of(const char *text)
{
    struct bitmap map = {0};

    assert_true(bitmap_parse(&map, text));
    return map;
}

static void members_are_found_across_words(void **state)
{
    static const int members[] = {0, 63, 64, 200, BITMAP_LIMIT - 1};
    AUTO(bitmap) map = {0};
    int from = 0;

    assert_int_equal(bitmap_next(&map, 0), -1);
    each_row (member, members)
        bitmap_set(&map, *member);
    each_row (member, members) {
        assert_true(bitmap_has(&map, *member));
        assert_int_equal(bitmap_next(&map, from), *member);
        from = *member + 1;
    }
    assert_int_equal(bitmap_next(&map, from), -1);
    assert_int_equal(bitmap_count(&map), COUNT_OF(members));
    assert_false(bitmap_has(&map, -1) || bitmap_has(&map, 1) || bitmap_has(&map, BITMAP_LIMIT));
}

static void clearing_touches_one_member(void **state)
{
    AUTO(bitmap) map = bitmap_of("62-65");

    bitmap_clear(&map, 64);
    bitmap_clear(&map, 9000);
    assert_text(bitmap_format(&map), "62-63,65");
}

static void sets_of_different_sizes_combine(void **state)
{
    AUTO(bitmap) map = bitmap_of("0-3"), wide = bitmap_of("2,130"), wider = bitmap_of("1,130,900");

    bitmap_add_all(&map, &wide);
    assert_text(bitmap_format(&map), "0-3,130");
    bitmap_remove_all(&map, &wider);
    assert_text(bitmap_format(&map), "0,2-3");
}

static void text_comes_back_in_its_shortest_form(void **state)
{
    static const struct {
        const char *text, *shortest;
    } cases[] = {{"", ""}, {"5-5", "5"}, {"8,0-3\n", "0-3,8"}, {"60-64,63-70,71", "60-71"}};

    each_row (row, cases) {
        AUTO(bitmap) map = bitmap_of(row->text);

        assert_text(bitmap_format(&map), row->shortest);
    }
}

static void a_range_is_its_members_wherever_the_words_end(void **state)
{
    for (int first = 0; first < 200; first++) {
        AUTO(bitmap) singly = {0};

        for (int last = first; last < 200; last++) {
            AUTO(bitmap) at_once = {0};

            bitmap_set(&singly, last);
            bitmap_set_range(&at_once, first, last);
            assert_true(bitmap_equal(&at_once, &singly));
            assert_int_equal(bitmap_run_end(&singly, first), last);
            bitmap_set(&at_once, last + 2);
            assert_int_equal(bitmap_run_end(&at_once, (first + last) / 2), last);
        }
    }
}

static void malformed_text_changes_nothing(void **state)
{
    static const char *const texts[] = {"x", "1,x", "3-1", "1-", "-1", "1-2-3", "1 2", "0-65536"};
    AUTO(bitmap) map = bitmap_of("7");

    each_row (text, texts) {
        assert_false(bitmap_parse(&map, *text));
        assert_text(bitmap_format(&map), "7");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(members_are_found_across_words),
        cmocka_unit_test(clearing_touches_one_member),
        cmocka_unit_test(sets_of_different_sizes_combine),
        cmocka_unit_test(text_comes_back_in_its_shortest_form),
        cmocka_unit_test(a_range_is_its_members_wherever_the_words_end),
        cmocka_unit_test(malformed_text_changes_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
