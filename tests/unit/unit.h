/* cmocka, after the headers that it needs, and the assertions that it lacks. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/mem.h"

/* Compares a string from the heap, and frees it. */
#define assert_text(owned, expected)          \
    do {                                      \
        AUTO_FREE char *text_ = (owned);      \
        assert_string_equal(text_, expected); \
    } while (0)

#define assert_contains(text, part)                                   \
    do {                                                              \
        const char *text_ = (text) ?: "", *part_ = (part);            \
        if (!strstr(text_, part_))                                    \
            fail_msg("\"%s\" does not contain \"%s\"", text_, part_); \
    } while (0)

/* Loops with `row` pointing to each item of an array. */
#define each_row(row, table) for (__auto_type row = (table); row < (table) + COUNT_OF(table); row++)
