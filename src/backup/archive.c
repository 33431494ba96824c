#include "backup/archive.h"

#include <endian.h>
#include <errno.h>
#include <unistd.h>

#include "os/file.h"
#include "proto/codec.h"

#define MAGIC "BERTHBK1"
#define DAMAGED "it is damaged"

enum {
    MANIFEST_MAX_BYTES = 256 << 20
};

/* Big-endian. */
struct seal {
    uint64_t database_bytes;
    uint64_t manifest_bytes;
    uint64_t hash;
    char magic[sizeof MAGIC - 1];
};

// clang-format off
SCHEMA(kept_file,
    FIELD(kept_file, name),
    FIELD(kept_file, text));

SCHEMA(manifest,
    FIELD(manifest, made_ms),
    LIST_FIELD(manifest, state, kept_file),
    LIST_FIELD(manifest, conf, kept_file));
// clang-format on

/* Hashes the file's first `length` bytes, and unless `copy_fd` is -1 writes them there. */
static int digest(int fd, uint64_t length, int copy_fd, uint64_t *hash, struct error *err)
{
    char chunk[1 << 16];

    *hash = MEM_HASH_SEED;
    for (uint64_t done = 0; done < length;) {
        ssize_t got = pread(fd, chunk, MIN(sizeof chunk, length - done), (off_t)done);

        if (got <= 0)
            return got ? error_sys(err, "cannot read it") : error_set(err, EBADMSG, DAMAGED);
        if (copy_fd >= 0 && file_write_all(copy_fd, chunk, (size_t)got) < 0)
            return error_sys(err, "cannot write its database");
        *hash = mem_hash(chunk, (size_t)got, *hash);
        done += (uint64_t)got;
    }
    return 0;
}

int archive_seal(int fd, const struct manifest *manifest, struct error *err)
{
    AUTO_FREE char *text = codec_to_text(&manifest_schema, manifest);
    uint64_t database_bytes = (uint64_t)lseek(fd, 0, SEEK_END), length = strlen(text), hash;

    if (digest(fd, database_bytes, -1, &hash, err) < 0)
        return -1;

    struct seal seal = {htobe64(database_bytes), htobe64(length),
                        htobe64(mem_hash(text, length, hash)), MAGIC};
    if (file_write_all(fd, text, length) < 0 || file_write_all(fd, &seal, sizeof seal) < 0 ||
        fsync(fd) < 0)
        return error_sys(err, "cannot write it");
    return 0;
}

static bool has_plain_names(const struct kept_files *files)
{
    vec_each (file, files)
        if (!file->name || strchr(file->name, '/'))
            return false;
    return true;
}

/* Returns where it begins, or -1 if there is none. */
static off_t read_seal(int fd, struct seal *seal)
{
    off_t sealed_at = lseek(fd, -(off_t)sizeof *seal, SEEK_END);

    if (sealed_at < 0 || read(fd, seal, sizeof *seal) != sizeof *seal ||
        memcmp(seal->magic, MAGIC, sizeof seal->magic) != 0)
        return -1;
    return sealed_at;
}

bool archive_is_sealed(int fd)
{
    return read_seal(fd, &(struct seal){0}) >= 0;
}

int archive_unpack(int fd, int database_fd, struct manifest *manifest, struct error *err)
{
    struct seal seal;
    off_t sealed_at = read_seal(fd, &seal);

    if (sealed_at < 0)
        return error_set(err, EINVAL, "it is not from `berth backup`, or it has been cut short");

    uint64_t database_bytes = be64toh(seal.database_bytes), length = be64toh(seal.manifest_bytes);
    if (length > MANIFEST_MAX_BYTES || database_bytes + length != (uint64_t)sealed_at)
        return error_set(err, EBADMSG, DAMAGED);

    AUTO_FREE char *text = mem_zeroed(length + 1);
    uint64_t hash;
    if (digest(fd, database_bytes, database_fd, &hash, err) < 0)
        return -1;
    if (pread(fd, text, length, (off_t)database_bytes) != (ssize_t)length ||
        mem_hash(text, length, hash) != be64toh(seal.hash) ||
        codec_from_text(&manifest_schema, text, manifest, NULL) < 0 ||
        !has_plain_names(&manifest->state) || !has_plain_names(&manifest->conf))
        return error_set(err, EBADMSG, DAMAGED);
    return fsync(database_fd) < 0 ? error_sys(err, "cannot write its database") : 0;
}
