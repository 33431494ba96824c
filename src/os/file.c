#include "os/file.h"

#include <dirent.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/str.h"

enum {
    FILE_MAX_BYTES = 256 << 20
};

int file_read_fd(int fd, size_t max_bytes, struct buf *out, struct error *err)
{
    char chunk[1 << 16];
    ssize_t got;

    while ((got = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk))) > 0) {
        if (out->length + (size_t)got > max_bytes)
            return error_set(err, EFBIG, "it is larger than %zu MiB", max_bytes >> 20);
        buf_add(out, chunk, (size_t)got);
    }
    return got < 0 ? error_set(err, errno, "%s", strerror(errno)) : 0;
}

char *file_read(const char *path, struct error *err)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    AUTO(buf) text = {0};

    if (fd < 0) {
        error_sys(err, "cannot open %s", path);
        return NULL;
    }
    if (file_read_fd(fd, FILE_MAX_BYTES, &text, err) < 0) {
        error_wrap(err, "cannot read %s", path);
        return NULL;
    }
    if (text.length && text.data[text.length - 1] == '\n')
        text.data[--text.length] = '\0';
    return buf_take(&text);
}

int file_write_all(int fd, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, (const char *)bytes + done, length - done));

        if (written < 0)
            return -1;
        done += (size_t)written;
    }
    return 0;
}

int file_put(const char *path, const char *text, struct error *err)
{
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);

    if (fd < 0 || write(fd, text, strlen(text)) < 0)
        return error_sys(err, "cannot write '%s' to %s", text, path);
    return 0;
}

static int sync_parent(const char *path)
{
    AUTO_FREE char *parent = file_parent(path);
    AUTO_CLOSE int fd = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    return fd < 0 ? -1 : fsync(fd);
}

int file_replace(const char *path, const char *text, mode_t mode, bool durable, struct error *err)
{
    AUTO_FREE char *temporary = str_format("%s.XXXXXX", path);
    AUTO_CLOSE int fd = mkostemp(temporary, O_CLOEXEC);

    if (fd < 0)
        return error_sys(err, "cannot create %s", path);
    if (fchmod(fd, mode) < 0 || file_write_all(fd, text, strlen(text)) < 0 ||
        (durable && fsync(fd) < 0) || rename(temporary, path) < 0 ||
        (durable && sync_parent(path) < 0)) {
        error_sys(err, "cannot write %s", path);
        unlink(temporary);
        return -1;
    }
    return 0;
}

int file_move(const char *from, const char *to, struct error *err)
{
    if (rename(from, to) < 0 || sync_parent(to) < 0)
        return error_sys(err, "cannot move %s to %s", from, to);
    return 0;
}

int file_make_dirs(const char *path, mode_t mode, struct error *err)
{
    if (mkdir(path, mode) == 0 || errno == EEXIST)
        return 0;
    if (errno == ENOENT) {
        AUTO_FREE char *parent = file_parent(path);

        if (!str_equal(parent, path) && file_make_dirs(parent, mode, err) < 0)
            return -1;
        if (mkdir(path, mode) == 0 || errno == EEXIST)
            return 0;
    }
    return error_sys(err, "cannot create the directory %s", path);
}

static struct posix_acl_xattr_entry acl_entry(uint16_t tag, uint16_t permissions, uid_t uid)
{
    return (struct posix_acl_xattr_entry){htole16(tag), htole16(permissions), htole32(uid)};
}

int file_admit(const char *path, uid_t uid, struct error *err)
{
    const uint16_t look = ACL_READ | ACL_EXECUTE;
    const struct {
        struct posix_acl_xattr_header header;
        struct posix_acl_xattr_entry entries[5];
    } acl = {{htole32(POSIX_ACL_XATTR_VERSION)},
             {acl_entry(ACL_USER_OBJ, look | ACL_WRITE, 0), acl_entry(ACL_USER, look, uid),
              acl_entry(ACL_GROUP_OBJ, 0, 0), acl_entry(ACL_MASK, look, 0),
              acl_entry(ACL_OTHER, 0, 0)}};

    if (setxattr(path, "system.posix_acl_access", &acl, sizeof acl, 0) < 0)
        return error_sys(err, "cannot give %s an access control list", path);
    return 0;
}

int file_list_dir(const char *path, struct strv *names, struct error *err)
{
    DIR *dir = opendir(path);

    if (!dir)
        return error_sys(err, "cannot list %s", path);
    for (const struct dirent *entry; (entry = readdir(dir));)
        if (!str_equal(entry->d_name, ".") && !str_equal(entry->d_name, ".."))
            strv_add(names, entry->d_name);
    closedir(dir);
    return 0;
}

int file_remove_dir(const char *path, struct error *err)
{
    AUTO(strv) names = {0};

    if (file_list_dir(path, &names, err) < 0)
        return -1;
    vec_each (name, &names) {
        AUTO_FREE char *file = str_format("%s/%s", path, *name);

        if (unlink(file) < 0)
            return error_sys(err, "cannot remove %s", file);
    }
    return rmdir(path) < 0 ? error_sys(err, "cannot remove %s", path) : 0;
}

char *file_parent(const char *path)
{
    AUTO_FREE char *copy = str_copy(path);

    return str_copy(dirname(copy));
}

char *file_absolute(const char *path, struct error *err)
{
    if (*path == '/')
        return str_copy(path);

    AUTO_FREE char *cwd = getcwd(NULL, 0);
    if (!cwd) {
        error_sys(err, "cannot tell the working directory");
        return NULL;
    }
    if (str_equal(path, "."))
        return TAKE(cwd);
    return str_format("%s/%s", str_equal(cwd, "/") ? "" : cwd, path);
}

int file_open_output(const char *path, bool truncate, struct error *err)
{
    /* Always O_APPEND, so that several writers never overwrite each other. */
    int flags = O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY | O_CLOEXEC | (truncate ? O_TRUNC : 0);
    int fd = open(path, flags, 0666);

    if (fd < 0 && errno == ENOENT) {
        AUTO_FREE char *parent = file_parent(path);

        if (file_make_dirs(parent, 0777, err) < 0)
            return -1;
        fd = open(path, flags, 0666);
    }
    return fd < 0 ? error_sys(err, "cannot open %s", path) : fd;
}
