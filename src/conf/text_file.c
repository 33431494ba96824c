#include "conf/text_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/bounds.h"

// clang-format off
#define SIGNATURE(bytes, format) {bytes, sizeof(bytes) - 1, format}
// clang-format on

static const struct signature {
    const char *bytes;
    size_t length;
    const char *format;
} signatures[] = {
    SIGNATURE("\xff\xfe\0\0", "UTF-32"),
    SIGNATURE("\0\0\xfe\xff", "UTF-32"),
    SIGNATURE("\xff\xfe", "UTF-16"),
    SIGNATURE("\xfe\xff", "UTF-16"),
    SIGNATURE("{\\rtf", "rich text (RTF)"),
    SIGNATURE("PK\3\4", "a ZIP archive or an office document"),
    SIGNATURE("\x1f\x8b", "a gzip archive"),
    {0},
};

/* What the file is instead, or NULL if it is plain text. */
static const char *foreign_format(const struct buf *text)
{
    const char *data = buf_text(text);

    for (const struct signature *known = signatures; known->bytes; known++)
        if (text->length >= known->length && memcmp(data, known->bytes, known->length) == 0)
            return known->format;
    if (strlen(data) == text->length)
        return NULL;
    if (text->length >= 4 && !data[0] != !data[1] && !data[0] == !data[2] && !data[1] == !data[3])
        return "UTF-16";
    return "binary data, with NUL bytes";
}

int text_file_read(struct buf *text, const char *path, size_t max_bytes, struct error *err)
{
    /* Without O_NONBLOCK, opening a FIFO would wait for a writer. */
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct stat status;
    char block[16384];

    if (fd < 0 || fstat(fd, &status) < 0)
        return error_sys(err, "cannot be opened");
    if (!S_ISREG(status.st_mode))
        return error_set(err, EINVAL, "is %s; name a file",
                         S_ISDIR(status.st_mode) ? "a directory" : "not a regular file");
    for (ssize_t count; (count = read(fd, block, sizeof block));) {
        if (count < 0)
            return error_sys(err, "cannot be read");
        buf_add(text, block, (size_t)count);
        if (text->length > max_bytes)
            return error_set(
                err, EFBIG,
                "makes the configuration too large, at over %d MiB; check that it is the right one",
                CONF_MAX_BYTES >> 20);
    }

    const char *format = foreign_format(text);
    if (format)
        return error_set(err, EILSEQ, "is saved as %s; save it as plain text in UTF-8", format);
    return 0;
}
