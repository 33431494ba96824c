/* Wherever an option or a key takes a number, it refuses one that 64 bits would wrap around. */
#include "unit.h"

#include "base/str.h"
#include "cli/submit/job_options.h"
#include "conf/keys.h"
#include "model/shape.h"

/* The places that a number can have in a value. */
static const char *const forms[][2] = {
    {"", ""},          {"", "T"},         {"", "-0"},    {"", ":0:0"},   {"1-", ""},
    {"1:", ""},        {"1%", ""},        {"1-2:", ""},  {"gpu:", ""},   {"cpu=", ""},
    {"now+", "weeks"}, {"plane=", ""},    {"USR1@", ""}, {"shard:", ""}, {"gpumem:", "G"},
    {"1:1:", ""},      {"gres/gpu=", ""},
};

/* One wraps around to 2, and the other does when it is doubled. */
static const char *const too_large[] = {"18446744073709551618", "9223372036854775809"};

typedef bool takes_fn(const void *what, const char *value);

static bool takes(takes_fn *try, const void *what, const char *const form[2], const char *number)
{
    AUTO_FREE char *value = str_format("%s%s%s", form[0], number, form[1]);

    return try(what, value);
}

/* Returns whether it takes a number anywhere. */
static bool check(takes_fn *try, const void *what, const char *name)
{
    bool is_numeric = false;

    each_row (form, forms) {
        if (!takes(try, what, *form, "2") || takes(try, what, *form, "?"))
            continue;
        is_numeric = true;
        each_row (number, too_large)
            if (takes(try, what, *form, *number))
                fail_msg("%s takes %s%s%s", name, (*form)[0], *number, (*form)[1]);
    }
    return is_numeric;
}

/* Some values are only judged with the rest of the demand. */
static bool option_takes(const void *row, const char *value)
{
    AUTO(job_options) options = {0};
    AUTO(shape) shape = {0};
    AUTO(error) err = {0};

    return ((const struct option_row *)row)->apply(&options, value, &err) == 0 &&
           shape_init(&shape, &options.spec.demand, &err) == 0;
}

static void no_option_takes_a_number_that_overflows(void **state)
{
    int numeric = 0;

    for (const struct option_row *row = job_option_rows; row->name; row++)
        if (row->apply && row->value)
            numeric += check(option_takes, row, row->name);
    assert_in_range(numeric, 30, 100);
}

static bool key_takes(const void *key, const char *value)
{
    int64_t field;

    return value_read(((const struct key *)key)->type, &field, value, NULL) == 0;
}

static void no_key_takes_a_number_that_overflows(void **state)
{
    int numeric = 0;

    for (const struct key_table *const *table = key_tables; *table; table++)
        keys_each (key, *table)
            if (key->type && key->type->max)
                numeric += check(key_takes, key, key->name);
    assert_in_range(numeric, 30, 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_option_takes_a_number_that_overflows),
        cmocka_unit_test(no_key_takes_a_number_that_overflows),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
