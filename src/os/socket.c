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

int socket_connect(const char *path, int timeout_ms, struct error *err)
{
    AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct timeval timeout = {timeout_ms / 1000, timeout_ms % 1000 * 1000L};

    if (fd >= 0)
        setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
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

/* One byte of data, to carry three descriptors. */
struct parcel {
    char byte;
    struct iovec data;
    struct msghdr header;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(3 * sizeof(int))];
};

static void parcel_init(struct parcel *parcel)
{
    *parcel = (struct parcel){
        .data = {&parcel->byte, 1},
        .header = {.msg_iov = &parcel->data,
                   .msg_iovlen = 1,
                   .msg_control = parcel->control,
                   .msg_controllen = sizeof parcel->control},
    };
}

int socket_send_stdio(int fd, const int stdio[3], struct error *err)
{
    struct parcel parcel;

    parcel_init(&parcel);
    struct cmsghdr *rights = (struct cmsghdr *)parcel.control;
    *rights = (struct cmsghdr){CMSG_LEN(3 * sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), stdio, 3 * sizeof(int));
    if (TEMP_FAILURE_RETRY(sendmsg(fd, &parcel.header, MSG_NOSIGNAL)) < 0)
        return error_sys(err, "cannot pass a task its descriptors");
    return 0;
}

int socket_receive_stdio(int fd, int stdio[3], struct error *err)
{
    struct parcel parcel;
    int received[sizeof parcel.control / sizeof(int)];
    size_t count = 0;

    parcel_init(&parcel);
    if (recvmsg(fd, &parcel.header, MSG_CMSG_CLOEXEC | MSG_DONTWAIT) < 0)
        return error_sys(err, "cannot receive a task's descriptors");

    struct cmsghdr *rights = CMSG_FIRSTHDR(&parcel.header);
    if (rights && rights->cmsg_level == SOL_SOCKET && rights->cmsg_type == SCM_RIGHTS) {
        count = (rights->cmsg_len - CMSG_LEN(0)) / sizeof(int);
        memcpy(received, CMSG_DATA(rights), count * sizeof(int));
    }
    if (count != 3) {
        while (count)
            close(received[--count]);
        return error_set(err, EPROTO, "a task's descriptors did not arrive");
    }
    memcpy(stdio, received, 3 * sizeof(int));
    return 0;
}
