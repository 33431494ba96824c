#include "streams/handover.h"

#include <errno.h>

#include "os/socket.h"
#include "proto/frame.h"

struct task_fds {
    int fds[SOCKET_FDS_MAX];
};

struct handover {
    VEC_OF(struct task_fds);
};

static void handover_done(struct handover *handover)
{
    vec_each (task, handover)
        for (size_t i = 0; i < 3; i++)
            fd_close_at(&task->fds[i]);
    vec_free(handover);
}

static int prepare(struct handover *handover, struct streams *streams,
                   const struct step_ready *ready, const struct ints *channels, struct error *err)
{
    for (size_t i = 0; i < ready->ranks.count; i++) {
        struct task_fds *task = vec_push(handover);

        *task = (struct task_fds){{-1, -1, -1, channels->count ? (int)channels->items[i] : -1}};
        if (streams_add_task(streams, ready, ready->ranks.items[i], task->fds, err) < 0)
            return -1;
    }
    return 0;
}

int handover_run(int supervisor_fd, struct streams *streams, const struct step_ready *ready,
                 const struct run_request *run, const struct ints *channels, struct error *err)
{
    AUTO(handover) handover = {0};

    if (prepare(&handover, streams, ready, channels, err) < 0) {
        frame_send(supervisor_fd, MSG_ERROR, &(struct refusal){err->code, err->text}, NULL);
        return -1;
    }
    if (frame_send(supervisor_fd, MSG_RUN, run, err) < 0 ||
        frame_expect(supervisor_fd, MSG_OK, NULL, -1, err) < 0)
        return error_set(err, ECANCELED, "the step was ended before its tasks had started");
    /* A supervisor that has given up meanwhile has left its reason to be read. */
    vec_each (task, &handover)
        if (socket_send_fds(supervisor_fd, task->fds, channels->count ? 4 : 3, err) < 0)
            return err->code == EPIPE || err->code == ECONNRESET ? 0 : -1;
    return 0;
}
