#include "cli/output/sizes.h"

#include <string.h>

#include "base/str.h"

static bool is_whole(double number)
{
    return number == (double)(uint64_t)number;
}

char *sizes_format(int64_t count, char unit, struct size_style style)
{
    const char *at = strchr(SIZE_UNITS, unit);
    double amount = (double)count;

    if (!count)
        return str_copy("0");
    if (style.unit) {
        const char *wanted = strchr(SIZE_UNITS, style.unit);

        for (; at < wanted; at++)
            amount /= 1024;
        for (; at > wanted; at--)
            amount *= 1024;
    } else if (!style.as_is) {
        for (; at[1] && amount >= 1024 && is_whole(amount / 512); at++)
            amount /= 1024;
    }
    return str_format("%.*f%c", is_whole(amount) ? 0 : 2, amount, *at);
}
