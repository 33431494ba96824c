#include "os/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/str.h"
#include "os/file.h"

enum {
    PATH_BYTES = sizeof((struct sockaddr_un){0}.sun_path)
};

char *socket_short_path(const char *path, int *dir_fd, struct error *err)
{
    if (strlen(path) < PATH_BYTES || *path == '@')
        return str_copy(path);

    AUTO_FREE char *parent = file_parent(path);
    if ((*dir_fd = open(parent, O_PATH | O_DIRECTORY | O_CLOEXEC)) < 0) {
        error_sys(err, "cannot open %s", parent);
        return NULL;
    }
    return str_format("/proc/self/fd/%d/%s", *dir_fd, basename(path));
}

/* `attach` is bind() or connect(). */
static int attach_to(int fd, const char *path, __typeof__(bind) *attach, const char *action,
                     struct error *err)
{
    AUTO_CLOSE int dir_fd = -1;
    AUTO_FREE char *name = socket_short_path(path, &dir_fd, err);
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    if (!name)
        return -1;

    size_t length = strlen(name);
    if (length >= PATH_BYTES)
        return error_set(err, ENAMETOOLONG, "cannot %s %s: the name is too long", action, path);
    memcpy(address.sun_path, name, length);
    if (*name == '@')
        address.sun_path[0] = '\0';
    if (fd < 0 || attach(fd, (struct sockaddr *)&address,
                         (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length)) < 0)
        return error_sys(err, "cannot %s %s", action, path);
    return 0;
}

int socket_listen(const char *path, mode_t mode, struct error *err)
{
    bool is_file = *path != '@';

    if (is_file)
        unlink(path);

    AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (attach_to(fd, path, bind, "listen on", err) < 0)
        return -1;
    if ((is_file && chmod(path, mode) < 0) || listen(fd, SOMAXCONN) < 0)
        return error_sys(err, "cannot listen on %s", path);
    return fd_take(&fd);
}

static void limit_sends(int fd, int timeout_ms)
{
    struct timeval timeout = {timeout_ms / 1000, timeout_ms % 1000 * 1000L};

    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
}

int socket_connect(const char *path, int timeout_ms, struct error *err)
{
    AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

    if (fd >= 0)
        limit_sends(fd, timeout_ms);
    return attach_to(fd, path, connect, "connect to", err) < 0 ? -1 : fd_take(&fd);
}

int socket_connect_datagrams(const char *path, struct error *err)
{
    AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

    return attach_to(fd, path, connect, "connect to", err) < 0 ? -1 : fd_take(&fd);
}

int socket_peer(int fd, struct ucred *peer, struct error *err)
{
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, peer, &(socklen_t){sizeof *peer}) < 0)
        return error_sys(err, "cannot tell who is connected");
    return 0;
}

struct ints socket_peer_groups(int fd)
{
    struct ints groups = {0};
    socklen_t size = 0;

    getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, NULL, &size);
    AUTO_FREE gid_t *gids = mem_zeroed(size);
    if (size && getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, gids, &size) == 0)
        for (size_t i = 0; i < size / sizeof *gids; i++)
            *vec_push(&groups) = gids[i];
    return groups;
}

int socket_pair(int ends[2], struct error *err)
{
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_sys(err, "cannot make a pair of sockets");
    return 0;
}

int socket_packet_pair(int ends[2], int timeout_ms, struct error *err)
{
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return error_sys(err, "cannot make a pair of sockets");
    limit_sends(ends[0], timeout_ms);
    return 0;
}

struct parcel {
    struct iovec data;
    struct msghdr header;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(SOCKET_FDS_MAX * sizeof(int))];
};

static void parcel_init(struct parcel *parcel, struct iovec data, size_t count)
{
    *parcel = (struct parcel){
        .data = data,
        .header = {.msg_iov = &parcel->data,
                   .msg_iovlen = 1,
                   .msg_control = parcel->control,
                   .msg_controllen = CMSG_LEN(count * sizeof(int))},
    };
}

int socket_send_packet(int fd, struct iovec data, const int *fds, size_t count, struct error *err)
{
    struct parcel parcel;

    parcel_init(&parcel, data, count);
    struct cmsghdr *rights = (struct cmsghdr *)parcel.control;
    *rights = (struct cmsghdr){parcel.header.msg_controllen, SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), fds, count * sizeof(int));
    if (TEMP_FAILURE_RETRY(sendmsg(fd, &parcel.header, MSG_NOSIGNAL)) < 0)
        return error_sys(err, "cannot pass descriptors");
    return 0;
}

/* One byte of data carries the descriptors. */
int socket_send_fds(int fd, const int *fds, size_t count, struct error *err)
{
    return socket_send_packet(fd, (struct iovec){&(char){0}, 1}, fds, count, err);
}

static int receive(int fd, struct iovec data, int *fds, size_t least, size_t most,
                   struct error *err)
{
    struct parcel parcel;
    size_t count = 0;

    parcel_init(&parcel, data, most);
    ssize_t length = TEMP_FAILURE_RETRY(recvmsg(fd, &parcel.header, MSG_CMSG_CLOEXEC));
    if (length < 0)
        return error_sys(err, "cannot receive descriptors");

    struct cmsghdr *rights = CMSG_FIRSTHDR(&parcel.header);
    if (rights && rights->cmsg_level == SOL_SOCKET && rights->cmsg_type == SCM_RIGHTS) {
        count = (rights->cmsg_len - CMSG_LEN(0)) / sizeof(int);
        memcpy(fds, CMSG_DATA(rights), count * sizeof(int));
    }
    if (count >= least)
        return 0;
    while (count)
        fd_close_at(&fds[--count]);
    return error_set(err, length ? EPROTO : ECONNRESET,
                     "the descriptors that were to be passed did not arrive");
}

int socket_receive_fds(int fd, int *fds, size_t least, size_t most, struct error *err)
{
    return receive(fd, (struct iovec){&(char){0}, 1}, fds, least, most, err);
}

int socket_receive_packet(int fd, struct iovec data, int *fds, size_t most, struct error *err)
{
    return receive(fd, data, fds, 1, most, err);
}
