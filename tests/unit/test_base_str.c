#include "unit.h"

#include "base/str.h"

static void what_could_forge_or_choke_becomes_question_marks(void **state)
{
    static const char *const cases[][2] = {
        {" a~ caf\xc3\xa9 \xe2\x80\x9c \xf0\x9f\x9a\xa2 \xc2\xa0 \xf4\x8f\xbf\xbf"},
        {"a\n\r\t\x1b[m\x7f", "a????[m?"},
        {"\xc2\x85 \xc2\x9b \x9b", "?? ?? ?"},                     /* C1, in UTF-8 and bare */
        {"\xe2\x80\xa8 \xe2\x81\xa9", "??? ???"},                  /* a line break, an isolate */
        {"\xc0\x8a \xe0\x81\x81 \xf0\x80\x81\x81", "?? ??? ????"}, /* overlong */
        {"\xed\xa0\x80 \xf4\x90\x80\x80 \xff", "??? ???? ?"},
        {"\xe9|\xc3\xc3\xa9\xe2\x82", "?|?\xc3\xa9??"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FREE char *text = str_printable(cases[i][0]);

        assert_string_equal(text, cases[i][1] ?: cases[i][0]);
    }
}

static void nothing_past_the_length_counts(void **state)
{
    char text[] = "a\xc3\xa9\n";

    (void)state;
    str_make_printable(text, 2);
    assert_string_equal(text, "a?\xa9\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_could_forge_or_choke_becomes_question_marks),
        cmocka_unit_test(nothing_past_the_length_counts),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
