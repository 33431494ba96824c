/* NSS cannot be interrupted, so it gets a thread. That is over before any task is forked. */
#include "supervisor/user.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/eventfd.h>

#include "base/str.h"
#include "os/clock.h"
#include "supervisor/hindrance.h"
#include "supervisor/watch.h"

struct look_up {
    int done_fd;
    struct identity user;
};

static void *ask(void *argument)
{
    struct look_up *look_up = argument;

    look_up->user = identity_look_up(look_up->user.uid, look_up->user.gid);
    eventfd_write(look_up->done_fd, 1);
    return NULL;
}

static int ask_on_a_thread(struct supervisor *supervisor, struct error *err)
{
    static struct look_up look_up; /* the thread may outlive every scope */
    const struct job *job = &supervisor->plan.launch.job;
    int64_t asked_ms = clock_steady_ms();
    pthread_t thread;

    look_up = (struct look_up){eventfd(0, EFD_CLOEXEC), {(uid_t)job->uid, (gid_t)job->gid}};
    supervisor->user = (struct identity){(uid_t)job->uid, (gid_t)job->gid, str_of_int(job->uid)};
    mallopt(M_ARENA_MAX, 1); /* a heap of its own would stay for as long as the step runs */
    if (look_up.done_fd < 0 || (errno = pthread_create(&thread, NULL, ask, &look_up)))
        return error_sys(err, "cannot look the user up");
    supervisor->hindrances.is_looking_up = true;
    hindrance_expect(supervisor);
    if (!watch_for_fd(supervisor, look_up.done_fd))
        return 0;
    supervisor->hindrances.is_looking_up = false;
    pthread_join(thread, NULL);
    fd_close_at(&look_up.done_fd);
    identity_done(&supervisor->user);
    supervisor->user = TAKE(look_up.user);
    memo_share(supervisor->memo, &supervisor->plan, asked_ms, &supervisor->user);
    return 0;
}

int user_look_up(struct supervisor *supervisor, struct error *err)
{
    int result = memo_recall(supervisor->memo, &supervisor->plan, &supervisor->user)
                     ? 0
                     : ask_on_a_thread(supervisor, err);

    memo_done(supervisor->memo);
    return result;
}
