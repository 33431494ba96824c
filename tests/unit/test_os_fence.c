#include "unit.h"

#include "base/str.h"
#include "os/fence.h"
#include "os/file.h"

/* The kernel's hash of a filter's instructions. */
static char *tag_of(int fd)
{
    AUTO_FREE char *path = str_format("/proc/self/fdinfo/%d", fd), *text = file_read(path, NULL);
    const char *line = strstr(text ?: "", "prog_tag:");

    assert_non_null(line);
    return str_copy_n(line, strcspn(line, "\n"));
}

static int load_denial(struct fence_cache *cache, int minor)
{
    AUTO(fence) fence = {0};

    fence_deny(&fence, 195, minor);
    return fence_cache_load(cache, &fence);
}

static void the_cache_gives_each_fence_its_own_filter_and_stays_small(void **state)
{
    AUTO(fence_cache) cache = {0};
    int first = load_denial(&cache, 0);

    if (first < 0)
        skip(); /* it takes root */
    assert_int_not_equal(load_denial(&cache, 1), first);
    assert_int_equal(load_denial(&cache, 0), first);
    for (int turn = 0; turn < 100; turn++) {
        AUTO(fence_cache) fresh = {0};
        int minor = turn % 2 ? turn : turn % 5;
        AUTO_FREE char *expected = tag_of(load_denial(&fresh, minor));

        assert_text(tag_of(load_denial(&cache, minor)), expected);
    }
    assert_in_range(cache.loaded.count, 2, 32);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cache_gives_each_fence_its_own_filter_and_stays_small),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
