#include "doctor/release.h"

#include "base/str.h"
#include "base/strv.h"

int release_parse(const char *text)
{
    AUTO(strv) parts = {0};
    int64_t year, month;

    strv_split(&parts, strchr(text, ' ') ?: text, " .\n");
    if (parts.count < 2 || !str_to_int(parts.items[0], 14, 99, &year) ||
        !str_to_int(parts.items[1], 1, 12, &month))
        return 0;
    return (int)(year * 100 + month);
}
