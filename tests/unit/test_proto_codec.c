#include "unit.h"

#include "base/str.h"
#include "proto/codec.h"
#include "proto/skim.h"

static const char *const colour_names[] = {"red", "green", NULL};

struct part {
    int64_t size;
};
static SCHEMA(part, FIELD(part, size));

/* One field of each type. */
struct sample {
    bool flag;
    int64_t number;
    int colour;
    char *text;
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
    FIELD(sample, words),
    FIELD(sample, numbers),
    FIELD(sample, bits),
    RECORD_FIELD(sample, part, part),
    LIST_FIELD(sample, parts, part));
// clang-format on

static const char full[] =
    "{\"flag\":true,\"number\":-9223372036854775808,\"colour\":\"green\",\"text\":\"\","
    "\"words\":[\"a\",\"\"],\"numbers\":[0,-1],\"bits\":\"0-2,70\",\"part\":{\"size\":1},"
    "\"parts\":[{},{\"size\":2}]}";

static struct sample sample_of(const char *text)
{
    struct sample sample = {0};

    assert_int_equal(codec_from_text(&sample_schema, text, &sample, NULL), 0);
    return sample;
}

static void every_type_makes_the_round_trip(void **state)
{
    AUTO(sample) sample = sample_of(full);
    AUTO(sample) copy = sample_copy(&sample);

    assert_true(sample.flag && sample.number == INT64_MIN && sample.colour == 1);
    assert_true(bitmap_has(&sample.bits, 70) && sample.part.size == 1 && sample.parts.count == 2);
    sample_done(&sample);
    assert_text(codec_to_text(&sample_schema, &copy), full);
}

static void zero_fields_are_left_out(void **state)
{
    assert_text(codec_to_text(&sample_schema, &(struct sample){0}), "{}");
}

static void unknown_fields_are_ignored(void **state)
{
    AUTO(sample) sample = sample_of("{\"new\":[{}],\"part\":{\"newer\":1.5,\"size\":3}}");

    assert_text(codec_to_text(&sample_schema, &sample), "{\"part\":{\"size\":3}}");
}

static void any_bytes_survive(void **state)
{
    char every_byte[256] = {0};
    /* Valid UTF-8, a cut sequence, an overlong one and a surrogate. */
    const char *const texts[] = {every_byte, "caf\xc3\xa9\n", "\xc3", "\xc0\xaf", "\xed\xa0\x80"};
    AUTO(sample) sent = {0};

    for (int i = 0; i < 255; i++)
        every_byte[i] = (char)(i + 1);
    sent.text = str_copy("a\xff");
    each_row (text, texts)
        strv_add(&sent.words, *text);

    AUTO_FREE char *encoded = codec_to_text(&sample_schema, &sent);
    AUTO(sample) received = sample_of(encoded);
    assert_contains(encoded, "\"text\":{\"hex\":\"61ff\"}");
    assert_string_equal(received.text, "a\xff");
    assert_int_equal(received.words.count, COUNT_OF(texts));
    vec_each (word, &received.words)
        assert_string_equal(*word, texts[word - received.words.items]);
}

static void malformed_input_leaves_the_record_zeroed(void **state)
{
    static const struct {
        const char *text, *complaint;
    } cases[] = {
        {"", "malformed JSON"},
        {"{\"text\":\"a\"", "malformed JSON"},
        {"{\"text\":\"a\\u0000b\"}", "malformed JSON"},
        {"[]", "expected a JSON object"},
        {"{\"flag\":1}", "'flag'"},
        {"{\"number\":1.5}", "'number'"},
        {"{\"colour\":\"blue\"}", "'colour'"},
        {"{\"colour\":1}", "'colour'"},
        {"{\"text\":null}", "'text'"},
        {"{\"text\":{\"hex\":\"6\"}}", "'text'"},
        {"{\"text\":{\"hex\":\"6g\"}}", "'text'"},
        {"{\"text\":\"a\",\"words\":[\"a\",1]}", "'words'"},
        {"{\"numbers\":1}", "'numbers'"},
        {"{\"bits\":\"0-99999999\"}", "'bits'"},
        {"{\"part\":[]}", "'part'"},
        {"{\"words\":[\"a\"],\"parts\":[{},{\"size\":\"\"}]}", "'parts'"},
    };

    each_row (row, cases) {
        AUTO(sample) sample = {0};
        AUTO(error) err = {0};

        assert_int_equal(codec_from_text(&sample_schema, row->text, &sample, &err), -1);
        assert_contains(err.text, row->complaint);
        assert_text(codec_to_text(&sample_schema, &sample), "{}");
    }
}

/* Returns whether it was skimmed. The copy has no NUL, so that ASan sees any read beyond it. */
static bool skim_agrees_with_jansson(const char *text, size_t length)
{
    AUTO_FREE char *copy = memcpy(mem_resize(NULL, MAX(length, 1), 1), text, length);
    AUTO(sample) skimmed = {0}, parsed = {0};
    bool accepted = skim_record((struct skim){copy, copy + length, ROOM_UNLIMITED}, "",
                                &sample_schema, &skimmed);
    json_auto_t *json = json_loadb(copy, length, 0, NULL);

    if (accepted)
        assert_int_equal(
            codec_decode(&sample_schema, json, &(int64_t){ROOM_UNLIMITED}, &parsed, NULL), 0);

    AUTO_FREE char *expected = codec_to_text(&sample_schema, &parsed);
    assert_text(codec_to_text(&sample_schema, &skimmed), expected);
    return accepted;
}

static void skimming_accepts_only_what_jansson_does(void **state)
{
    static const char *const texts[] = {
        full, "{\"number\":9223372036854775807,\"text\":\"a\\\"\\n\\u001f\xc3\xa9\\\\\"}"};

    each_row (text, texts) {
        size_t length = strlen(*text);

        assert_true(skim_agrees_with_jansson(*text, length));
        for (size_t at = 0; at < length; at++) {
            AUTO_FREE char *shorter = str_format("%.*s%s", (int)at, *text, *text + at + 1);

            assert_false(skim_agrees_with_jansson(*text, at));
            skim_agrees_with_jansson(shorter, length - 1);
            for (const char *c = "\1 \",-.089:[\\]e{}\x7f\xff"; *c; c++) {
                AUTO_FREE char *longer = str_format("%.*s%c%s", (int)at, *text, *c, *text + at);
                AUTO_FREE char *other = str_copy(*text);

                other[at] = *c;
                skim_agrees_with_jansson(other, length);
                skim_agrees_with_jansson(longer, length + 1);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_makes_the_round_trip),
        cmocka_unit_test(zero_fields_are_left_out),
        cmocka_unit_test(unknown_fields_are_ignored),
        cmocka_unit_test(any_bytes_survive),
        cmocka_unit_test(malformed_input_leaves_the_record_zeroed),
        cmocka_unit_test(skimming_accepts_only_what_jansson_does),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
