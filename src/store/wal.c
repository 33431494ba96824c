/* The layout is that of https://www.sqlite.org/fileformat.html#the_write_ahead_log. */
#include "store/wal.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    MAGIC = 0x377f0682, /* plus 1 if the checksums read big-endian words */
    PAGE_MAX_BYTES = 1 << 16,
};

struct checksum {
    uint32_t parts[2];
};

struct log_header {
    uint32_t magic;
    uint32_t format;
    uint32_t page_bytes;
    uint32_t checkpoints;
    uint32_t salt[2];
    struct checksum checksum;
};

struct frame {
    uint32_t page_number;
    uint32_t ends_commit;
    uint32_t salt[2];         /* the header's, unless it is left from before a checkpoint */
    struct checksum checksum; /* goes on from that of the frame before */
    uint32_t page[];
};

static struct checksum add_up(const struct log_header *header, struct checksum stored,
                              const uint32_t *words, size_t bytes)
{
    bool is_big = be32toh(header->magic) != MAGIC;
    uint32_t first = be32toh(stored.parts[0]), second = be32toh(stored.parts[1]);

    for (size_t i = 0; i < bytes / sizeof *words; i += 2) {
        first += (is_big ? be32toh(words[i]) : le32toh(words[i])) + second;
        second += (is_big ? be32toh(words[i + 1]) : le32toh(words[i + 1])) + first;
    }
    return (struct checksum){{htobe32(first), htobe32(second)}};
}

static bool header_is_sound(const struct log_header *header)
{
    struct checksum sum = add_up(header, (struct checksum){0}, (const uint32_t *)header,
                                 offsetof(struct log_header, checksum));

    return (be32toh(header->magic) & ~1U) == MAGIC && be32toh(header->page_bytes) % 8 == 0 &&
           be32toh(header->page_bytes) <= PAGE_MAX_BYTES &&
           memcmp(&sum, &header->checksum, sizeof sum) == 0;
}

static bool frame_follows(const struct log_header *header, struct checksum before,
                          const struct frame *frame)
{
    struct checksum sum =
        add_up(header, before, (const uint32_t *)frame, offsetof(struct frame, salt));

    sum = add_up(header, sum, frame->page, be32toh(header->page_bytes));
    return memcmp(frame->salt, header->salt, sizeof frame->salt) == 0 &&
           memcmp(&sum, &frame->checksum, sizeof sum) == 0;
}

/*
 * Only the last commit can be torn. So if two follow each other after a bad frame, that frame was
 * once on disk whole.
 */
static bool frames_are_sound(int fd, const struct log_header *header)
{
    size_t size = sizeof(struct frame) + be32toh(header->page_bytes);
    AUTO_FREE struct frame *frame = mem_zeroed(size);
    bool is_broken = false;
    int commits = 0; /* since the last bad frame */

    for (struct checksum before = header->checksum; read(fd, frame, size) == (ssize_t)size;
         before = frame->checksum) {
        if (!frame_follows(header, before, frame)) {
            is_broken = true;
            commits = 0;
        } else if (frame->ends_commit && ++commits == 2 && is_broken) {
            return false;
        }
    }
    return true;
}

int wal_check(const char *path, struct error *err)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct log_header header;

    if (fd < 0)
        return errno == ENOENT ? 0 : error_sys(err, "cannot open %s", path);
    if (read(fd, &header, sizeof header) != sizeof header)
        return 0;
    /* A header is synced before any frame follows it, so alone it may be torn. */
    if (header_is_sound(&header) ? frames_are_sound(fd, &header) : read(fd, &(char){0}, 1) == 0)
        return 0;
    return error_set(err, EBADMSG, "%s is damaged, and holds commits that are nowhere else", path);
}
