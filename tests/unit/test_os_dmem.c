/* A plain directory stands for the cgroup, so the file keeps only what was last written. */
#include "unit.h"

#include <errno.h>

#include "base/str.h"
#include "os/dmem.h"
#include "os/file.h"

static void only_the_gpus_own_video_memory_is_limited(void **state)
{
    char dir[] = "/tmp/berth-dmem-XXXXXX";
    AUTO_FREE char *path = str_format("%s/dmem.max", mkdtemp(dir));
    AUTO(error) err = {0};

    assert_int_equal(dmem_limit(dir, "0000:03:00.0", 2, NULL), -1);
    file_replace(path,
                 "drm/0000:02:00.0/vram0 max\ndrm/0000:03:00.0/vram0 max\n"
                 "drm/0000:03:00.0/stolen max\n",
                 0644, false, NULL);
    assert_int_equal(dmem_limit(dir, "0000:04:00.0", 2, &err), -1);
    assert_int_equal(err.code, ENOTSUP);
    assert_int_equal(dmem_limit(dir, "0000:03:00.0", 2, NULL), 0);

    AUTO_FREE char *text = file_read(path, NULL);
    assert_non_null(str_after(text, "drm/0000:03:00.0/vram0 2097152"));
    file_remove_dir(dir, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_gpus_own_video_memory_is_limited),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
