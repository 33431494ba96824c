#include "unit.h"

#include "base/projection.h"
#include "base/str.h"

static const char *const colour_names[] = {"red", "green", NULL};

struct part {
    int64_t size;
    char *label;
};
static SCHEMA(part, FIELD(part, size), FIELD(part, label));

/* One field of each type. */
struct sample {
    bool flag;
    int64_t number;
    int colour;
    char *text;
    char *key;
    struct strv words;
    struct ints numbers;
    struct bitmap bits;
    struct part part;
    VEC(struct part) parts;
};
RECORD(sample);
// clang-format off
SCHEMA(sample,
    FIELD(sample, flag),
    FIELD(sample, number),
    ENUM_FIELD(sample, colour, colour_names),
    FIELD(sample, text),
    SECRET_FIELD(sample, key),
    FIELD(sample, words),
    FIELD(sample, numbers),
    FIELD(sample, bits),
    RECORD_FIELD(sample, part, part),
    LIST_FIELD(sample, parts, part));
// clang-format on

#define ALL \
    "flag number colour text words numbers bits part.size part.label parts parts.size parts.label"
#define FULL "1,-9223372036854775808,5:green,4:],\xff\n,[1:a,0:,],[0,-1,],6:0-2,70,1,,[,,,2,1:x,,],"

static struct projection projection_from(const char *list)
{
    AUTO(strv) paths = {0};

    strv_split(&paths, list, " ");
    return projection_of(&sample_schema, &paths);
}

static char *paths_for(const char *list)
{
    AUTO(strv) wanted = {0};

    strv_split(&wanted, list, " ");

    AUTO(strv) paths = projection_paths(&sample_schema, &wanted);
    return strv_join(&paths, " ");
}

static bool unpack(const char *paths, const char *text, struct sample *sample)
{
    AUTO(projection) projection = projection_from(paths);

    return projection_unpack(&projection, &text, sample) && !*text;
}

static char *pack(const char *paths, const struct sample *sample)
{
    AUTO(projection) projection = projection_from(paths);
    struct buf text = {0};

    projection_pack(&projection, sample, &text);
    return buf_take(&text);
}

static void a_name_takes_in_all_below_it_but_never_a_secret(void **state)
{
    assert_text(paths_for(""), ALL);
    assert_text(paths_for("part number"), "number part.size part.label");
    assert_text(paths_for("parts.label parts.label"), "parts parts.label");
    assert_text(paths_for("key par nosuch"), "");
}

static void every_type_makes_the_round_trip(void **state)
{
    AUTO(sample) sample = {0};

    assert_true(unpack(ALL, FULL, &sample));
    assert_true(sample.flag && sample.number == INT64_MIN && sample.colour == 1);
    assert_string_equal(sample.text, "],\xff\n");
    assert_true(bitmap_has(&sample.bits, 70) && sample.part.size == 1 && sample.parts.count == 2);
    assert_text(pack(ALL, &sample), FULL);
    assert_text(pack("colour parts parts.size", &sample), "5:green,[,,2,,],");
}

static void a_row_replaces_the_one_before_it(void **state)
{
    AUTO(sample) sample = {0};

    assert_true(unpack(ALL, FULL, &sample));
    assert_true(unpack(ALL, ",7,,,,,,,,,", &sample));
    assert_text(pack(ALL, &sample), ",7,,,,,,,,,");
}

static void members_of_another_version_are_skipped(void **state)
{
    AUTO(sample) sample = {0};

    assert_true(unpack("new news news.a news.b part.new number parts parts.new parts.size",
                       "2:],,[1:[,[1,],,],-3,5,[1:],6,,],", &sample));
    assert_text(pack("number parts parts.size", &sample), "5,[6,,],");
}

static void text_that_is_cut_short_or_wrong_is_refused(void **state)
{
    static const char *const cases[][2] = {
        {"flag", "2,"},   {"number", "x,"},  {"colour", "4:blue,"}, {"text", "-1:,"},
        {"bits", "1:x,"}, {"words", "[,],"}, {"new", "],"},         {"new", "9:a,"},
    };

    each_row (row, cases) {
        AUTO(sample) sample = {0};

        assert_false(unpack((*row)[0], (*row)[1], &sample));
    }
    for (size_t length = 0; length < strlen(FULL); length++) {
        AUTO_FREE char *start = str_copy_n(FULL, length);
        AUTO(sample) sample = {0};

        assert_false(unpack(ALL, start, &sample));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_takes_in_all_below_it_but_never_a_secret),
        cmocka_unit_test(every_type_makes_the_round_trip),
        cmocka_unit_test(a_row_replaces_the_one_before_it),
        cmocka_unit_test(members_of_another_version_are_skipped),
        cmocka_unit_test(text_that_is_cut_short_or_wrong_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
