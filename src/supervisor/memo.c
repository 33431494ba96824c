#include "supervisor/memo.h"

#include <sys/socket.h>

#include "base/str.h"
#include "os/clock.h"
#include "proto/codec.h"

enum {
    FRESH_MS = 1000,
    NOTE_MAX_BYTES = 16 << 10, /* a longer one is cut, and so fails to parse */
};

// clang-format off
SCHEMA(user_note,
    FIELD(user_note, sent_ms),
    FIELD(user_note, asked_ms),
    FIELD(user_note, uid),
    FIELD(user_note, gid),
    FIELD(user_note, name),
    FIELD(user_note, groups),
    FIELD(user_note, is_in_group));
// clang-format on

void memo_init(struct memo *memo)
{
    *memo = (struct memo){{-1, -1}};
    socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, memo->fds);
}

void memo_done(struct memo *memo)
{
    fd_close_at(&memo->fds[0]);
    fd_close_at(&memo->fds[1]);
    user_note_done(&memo->latest);
}

void memo_collect(struct memo *memo)
{
    char text[NOTE_MAX_BYTES + 1];

    for (ssize_t length; (length = recv(memo->fds[0], text, NOTE_MAX_BYTES, 0)) > 0;) {
        text[length] = '\0';
        user_note_done(&memo->latest);
        codec_from_text(&user_note_schema, text, &memo->latest, NULL);
    }
}

static bool serves(const struct user_note *note, const struct plan *plan)
{
    const struct launch *launch = &plan->launch;
    const struct hooks *hooks = &plan->settings.hooks;

    return note->groups.count && note->uid == launch->job.uid && note->gid == launch->job.gid &&
           !launch->step.spec.srun && !hooks->prolog.count && !hooks->epilog.count &&
           launch->job.submit_ms < note->sent_ms && clock_steady_ms() - note->asked_ms < FRESH_MS;
}

bool memo_recall(const struct memo *memo, const struct plan *plan, struct identity *user)
{
    const struct user_note *note = &memo->latest;

    if (!serves(note, plan))
        return false;
    *user = (struct identity){(uid_t)note->uid, (gid_t)note->gid, str_copy(note->name),
                              .is_in_group = note->is_in_group};
    vec_each (group, &note->groups)
        *vec_push(&user->groups) = (gid_t)*group;
    return true;
}

void memo_share(const struct memo *memo, const struct plan *plan, int64_t asked_ms,
                const struct identity *user)
{
    AUTO(user_note)
    note = {plan->launch.sent_ms,
            asked_ms,
            user->uid,
            user->gid,
            str_copy(user->name),
            .is_in_group = user->is_in_group};

    vec_each (group, &user->groups)
        *vec_push(&note.groups) = *group;

    AUTO_FREE char *text = codec_to_text(&user_note_schema, &note);
    send(memo->fds[1], text, strlen(text), MSG_NOSIGNAL);
}
