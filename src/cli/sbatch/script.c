#include "cli/sbatch/script.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/str.h"
#include "model/job.h"
#include "os/file.h"

static char *find(const char *name, const char *work_dir)
{
    AUTO(strv) dirs = {0};

    if (*name == '/' || *name == '.')
        return str_copy(name);
    strv_add(&dirs, work_dir ?: ".");
    strv_add(&dirs, ".");
    strv_split(&dirs, getenv("PATH") ?: "", ":");
    vec_each (dir, &dirs) {
        AUTO_FREE char *absolute = file_absolute(*dir, NULL);
        const char *prefix = str_equal(absolute, "/") ? "" : absolute ?: *dir;
        AUTO_FREE char *path = str_format("%s/%s", prefix, name);
        struct stat status;

        if (stat(path, &status) == 0 && !S_ISDIR(status.st_mode))
            return TAKE(path);
    }
    return str_copy(name);
}

/* Reads standard input if `path` is NULL. */
static int read_text(const char *path, struct buf *text, struct error *err)
{
    /* /dev/stdin cannot be opened if it is a socket, or a pipe that another user made. */
    if (!path || str_equal(path, "/dev/stdin"))
        return file_read_fd(STDIN_FILENO, SCRIPT_MAX_BYTES, text, err);

    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_set(err, errno, "%s", strerror(errno));
    return file_read_fd(fd, SCRIPT_MAX_BYTES, text, err);
}

static int refuse_unread(const char *name, struct error *err)
{
    if (err->code == EFBIG)
        return error_set(err, EFBIG,
                         "Batch job submission failed: Pathname of a file, directory or other "
                         "parameter too long\nThe script is larger than %d MiB; keep its data in "
                         "a file of its own.",
                         SCRIPT_MAX_BYTES >> 20);
    return error_set(
        err, err->code, "Unable to open file %s\n%s.%s", name, err->text,
        err->code == ENOENT ? " Check the script's path, or give a command with --wrap." : "");
}

static int check(const struct buf *bytes, struct error *err)
{
    const char *text = buf_text(bytes);

    if (!bytes->length)
        return error_set(err, ENOEXEC,
                         "Batch script is empty!\n"
                         "Name a script, send one on standard input, or use --wrap.");
    if (strspn(text, " \t\n\v\f\r") == bytes->length)
        return error_set(err, ENOEXEC,
                         "Batch script contains only whitespace!\n"
                         "It needs a line such as #!/bin/sh, and then its commands.");
    if (!str_after(text, "#!"))
        return error_set(err, ENOEXEC,
                         "This does not look like a batch script.  The first\n"
                         "line must start with #! followed by the path to an interpreter.\n"
                         "For instance: #!/bin/sh%s",
                         str_after(text, "\xef\xbb\xbf")
                             ? "\nThis one starts with a byte order mark; save it without one."
                             : "");
    if (strlen(text) < bytes->length)
        return error_set(err, ENOEXEC,
                         "The Slurm controller does not allow scripts that\n"
                         "contain a NULL character '\\0'.\n"
                         "There is one at byte %zu; keep binary data in a file of its own.",
                         strlen(text) + 1);
    if (strstr(text, "\r\n"))
        return error_set(err, ENOEXEC,
                         "Batch script contains DOS line breaks (\\r\\n)\n"
                         "instead of expected UNIX line breaks (\\n).\n"
                         "Convert it with dos2unix, or with sed -i 's/\\r$//' FILE.");
    return 0;
}

int script_read(struct script *script, const char *name, const char *work_dir, struct error *err)
{
    AUTO_FREE char *path = name ? find(name, work_dir) : NULL;
    AUTO(buf) text = {0};

    if (read_text(path, &text, err) < 0)
        return refuse_unread(name ?: "/dev/stdin", err);
    if (check(&text, err) < 0)
        return -1;
    *script = (struct script){TAKE(path), buf_take(&text)};
    return 0;
}

void script_wrap(struct script *script, const char *command)
{
    /* As many lines come first as in Slurm's, since the shell's messages have line numbers. */
    *script =
        (struct script){.text = str_format("#!/bin/sh\n# Made by sbatch --wrap.\n\n%s\n", command)};
}

void script_done(struct script *script)
{
    free(TAKE(script->path));
    free(TAKE(script->text));
}
