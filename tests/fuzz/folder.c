#include "folder.h"

#include <assert.h>
#include <errno.h>
#include <glob.h>
#include <unistd.h>

#include "base/str.h"
#include "conf/text_file.h"
#include "os/file.h"
#include "wrap.h"

static char *folder;

static void remove_folder(void)
{
    file_remove_dir(folder, NULL);
}

static const char *folder_path(void)
{
    if (!folder) {
        folder = mkdtemp(str_format("%s/berth-fuzz-XXXXXX", getenv("TMPDIR") ?: "/tmp"));
        assert(folder);
        atexit(remove_folder);
    }
    return folder;
}

const char *folder_conf_path(void)
{
    static char *path;

    return path = path ?: str_format("%s/slurm.conf", folder_path());
}

void folder_write(const char *name, const char *text)
{
    AUTO_FREE char *path = str_format("%s/%s", folder_path(), name);

    unlink(path);
    assert(!text || file_replace(path, text, 0600, false, NULL) == 0);
}

/* It holds no folders or links, so one component cannot name a file elsewhere. */
static bool is_inside(const char *path)
{
    const char *rest = str_after(path, folder_path());

    return rest && *rest == '/' && !strchr(rest + 1, '/');
}

WRAP(int, text_file_read)(struct buf *text, const char *path, size_t max_bytes, struct error *err)
{
    if (!is_inside(path))
        return error_set(err, EACCES, "is outside the fuzzer's folder");
    return REAL(text_file_read)(text, path, max_bytes, err);
}

WRAP(int, glob)(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *found)
{
    return is_inside(pattern) ? REAL(glob)(pattern, flags, on_error, found) : GLOB_NOMATCH;
}
