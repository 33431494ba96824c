#include "model/gpu_clocks.h"

#include <errno.h>

#include "base/str.h"
#include "base/strv.h"

enum {
    MHZ_MAX = 1000 * 1000
};

static bool parse_wish(const char *text, int64_t *wish)
{
    static const char *const words[] = {"low", "medium", "highm1", "high"};

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *wish = CLOCK_LOW - (int64_t)i;
            return true;
        }
    }
    return str_to_int(text, 1, MHZ_MAX, wish);
}

static bool parse_item(struct gpu_clocks *clocks, const char *item)
{
    if (str_equal(item, "verbose"))
        return clocks->verbose = true;
    if (str_after(item, "memory="))
        return parse_wish(str_after(item, "memory="), &clocks->memory);
    return parse_wish(str_after(item, "graphics=") ?: item, &clocks->graphics);
}

int gpu_clocks_parse(struct gpu_clocks *clocks, const char *text, struct error *err)
{
    AUTO(strv) items = {0};
    struct gpu_clocks parsed = {0};

    strv_split(&items, text ?: "", ",");
    vec_each (item, &items)
        if (!parse_item(&parsed, *item))
            return error_set(err, EINVAL,
                             "Invalid --gpu-freq argument: %s\n"
                             "Give low, medium, highm1, high or MHz, as in high,memory=877.",
                             text);
    *clocks = parsed;
    return 0;
}

static int compare_mhz(const void *a, const void *b)
{
    return (int)(*(const int64_t *)a - *(const int64_t *)b);
}

int64_t gpu_clocks_choose(int64_t wish, struct ints *mhz)
{
    size_t last = mhz->count - 1, nearest = 0;

    vec_sort(mhz, compare_mhz);
    switch (wish) {
    case CLOCK_LOW:
        return mhz->items[0];
    case CLOCK_MEDIUM:
        return mhz->items[last / 2];
    case CLOCK_HIGH_MINUS_1:
        return mhz->items[last ? last - 1 : 0];
    case CLOCK_HIGH:
    case CLOCK_AS_IT_IS:
        return mhz->items[last];
    default:
        while (nearest < last && mhz->items[nearest + 1] - wish < wish - mhz->items[nearest])
            nearest++;
        return mhz->items[nearest];
    }
}
