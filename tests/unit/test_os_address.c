#include "unit.h"

#include "base/str.h"
#include "os/address.h"

static void a_host_and_a_port_are_told_apart(void **state)
{
    static const struct {
        const char *text, *host;
        int64_t port;
    } cases[] = {
        {"head", "head", 0},
        {"head.lab:6817", "head.lab", 6817},
        {"*:1", "*", 1},
        {"10.0.0.1", "10.0.0.1", 0},
        {"fd00::1", "fd00::1", 0},
        {"[fd00::1]", "fd00::1", 0},
        {"[fd00::1]:65535", "fd00::1", 65535},
    };

    each_row (row, cases) {
        int64_t port = 0;

        assert_text(address_split(row->text, &port), row->host);
        assert_int_equal(port, row->port);
        if (port)
            assert_text(address_join(row->host, port), row->text);
    }
}

static void malformed_ones_are_refused(void **state)
{
    static const char *const cases[] = {"",     ":1",   "a:",  "a:0",    "a:65536", "a:b",  "[",
                                        "[::1", "[]:1", "a b", "[::1]x", "a;b:1",   "a:1:2"};

    each_row (text, cases)
        assert_null(address_split(*text, &(int64_t){0}));
}

static void loopback_is_known_only_by_number(void **state)
{
    assert_true(address_is_loopback("127.3.2.1") && address_is_loopback("::1"));
    assert_false(address_is_loopback("127.example") || address_is_loopback("10.127.0.1") ||
                 address_is_loopback(NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_and_a_port_are_told_apart),
        cmocka_unit_test(malformed_ones_are_refused),
        cmocka_unit_test(loopback_is_known_only_by_number),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
