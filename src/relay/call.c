#include "relay/call.h"

#include <errno.h>
#include <unistd.h>

#include "os/socket.h"
#include "proto/frame.h"

int call_make_lanes(int *near, int *far, size_t count, struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        int ends[2];

        if (socket_pair(ends, err) < 0)
            return -1;
        near[i] = ends[0];
        far[i] = ends[1];
    }
    return 0;
}

void call_close_lanes(int fds[LANE_COUNT])
{
    for (size_t i = 0; i < LANE_COUNT; i++)
        fd_close_at(&fds[i]);
}

static int introduce(int fd, int *ours, int *theirs, struct error *err)
{
    struct ucred peer;

    if (socket_peer(fd, &peer, err) < 0)
        return -1;
    if (peer.uid != geteuid())
        return error_set(err, EPERM, "another user is listening in its place");
    if (call_make_lanes(ours, theirs, LANE_MESSAGES, err) < 0 ||
        frame_send(fd, MSG_RELAYED, NULL, err) < 0)
        return -1;
    return socket_send_fds(fd, theirs, LANE_MESSAGES, err);
}

int call_srun(const char *address, int fds[LANE_COUNT], struct error *err)
{
    int ours[LANE_COUNT] = {-1, -1, -1, socket_connect(address, 0, err)};
    int theirs[LANE_COUNT] = {-1, -1, -1, -1};
    int result = ours[LANE_MESSAGES] < 0 ? -1 : introduce(ours[LANE_MESSAGES], ours, theirs, err);

    call_close_lanes(theirs);
    if (result < 0)
        call_close_lanes(ours);
    else
        memcpy(fds, ours, sizeof ours);
    return result;
}
