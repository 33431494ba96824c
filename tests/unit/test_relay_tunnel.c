#include "unit.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "relay/tunnel.h"

/* Two ends of a tunnel, and the sockets that their users hold. */
struct scene {
    struct tunnel ends[2];
    int users[2][LANE_COUNT];
    unsigned seed;
    int loss_percent;
};

static struct scene scene_new(void)
{
    struct scene scene = {.seed = 1};

    for (size_t end = 0; end < 2; end++) {
        int fds[LANE_COUNT], pair[2];

        for (size_t lane = 0; lane < LANE_COUNT; lane++) {
            assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair), 0);
            fds[lane] = pair[0];
            scene.users[end][lane] = pair[1];
        }
        scene.ends[end] = tunnel_new(fds);
    }
    return scene;
}

static void scene_done(struct scene *scene)
{
    for (size_t end = 0; end < 2; end++) {
        tunnel_done(&scene->ends[end]);
        for (size_t lane = 0; lane < LANE_COUNT; lane++)
            fd_close_at(&scene->users[end][lane]);
    }
}

static bool is_lost(struct scene *scene)
{
    return rand_r(&scene->seed) % 100 < scene->loss_percent;
}

static void take_turns(struct scene *scene, size_t turns)
{
    for (size_t turn = 0; turn < 2 * turns; turn++) {
        struct tunnel *tunnel = &scene->ends[turn % 2];
        AUTO(poll_set) set = {0};
        struct segment segment;
        struct buf bytes;

        poll_set_limit(&set, 0);
        tunnel_watch(tunnel, &set);
        poll_set_wait(&set);
        tunnel_move(tunnel, &set);
        while (tunnel_next(tunnel, &segment, &bytes))
            if (!is_lost(scene))
                tunnel_accept(&scene->ends[!(turn % 2)], &segment, &bytes);
    }
}

static void reconnect(struct scene *scene)
{
    tunnel_rewind(&scene->ends[0]);
    tunnel_rewind(&scene->ends[1]);
}

/* Returns false at the end of the stream. */
static bool read_some(int fd, struct buf *into)
{
    char chunk[50000];
    ssize_t length = read(fd, chunk, sizeof chunk);

    buf_add(into, chunk, (size_t)MAX(length, 0));
    return length != 0;
}

static void every_byte_arrives_once_whatever_is_lost(void **state)
{
    AUTO(scene) scene = scene_new();
    AUTO(buf) sent = {0}, received = {0};
    size_t written = 0;

    while (sent.length < 3 << 20)
        buf_printf(&sent, "%zu ", sent.length);
    scene.loss_percent = 20;
    for (int round = 1; read_some(scene.users[1][1], &received); round++) {
        ssize_t length = write(scene.users[0][1], sent.data + written, sent.length - written);

        if ((written += (size_t)MAX(length, 0)) == sent.length)
            fd_close_at(&scene.users[0][1]);
        take_turns(&scene, 1);
        if (round % 7 == 0)
            reconnect(&scene);
        assert_true(round < 100000);
    }
    assert_int_equal(received.length, sent.length);
    assert_memory_equal(received.data, sent.data, sent.length);
}

static void a_lane_that_is_not_read_holds_up_only_its_writer(void **state)
{
    AUTO(scene) scene = scene_new();
    AUTO(buf) received = {0};
    static const char chunk[1 << 14];

    for (int round = 0; round < 1000; round++) {
        send(scene.users[0][1], chunk, sizeof chunk, 0);
        take_turns(&scene, 1);
    }
    assert_int_equal(write(scene.users[0][1], chunk, sizeof chunk), -1);
    assert_in_range(scene.ends[1].lanes[1].in.bytes.length, 1, WINDOW_BYTES + SEGMENT_MAX_BYTES);

    assert_int_equal(write(scene.users[0][LANE_MESSAGES], "hi", 2), 2);
    take_turns(&scene, 1);
    read_some(scene.users[1][LANE_MESSAGES], &received);
    assert_string_equal(buf_text(&received), "hi");
}

static void a_reader_that_leaves_closes_the_writer(void **state)
{
    AUTO(scene) scene = scene_new();

    fd_close_at(&scene.users[1][1]);
    take_turns(&scene, 2);
    assert_int_equal(send(scene.users[0][1], "x", 1, MSG_NOSIGNAL), -1);
    assert_int_equal(errno, EPIPE);
}

static void an_end_is_delivered_only_when_it_is_acknowledged(void **state)
{
    AUTO(scene) scene = scene_new();

    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        fd_close_at(&scene.users[0][lane]);
    scene.loss_percent = 100;
    take_turns(&scene, 3);
    assert_false(tunnel_is_delivered(&scene.ends[0]));
    scene.loss_percent = 0;
    reconnect(&scene);
    take_turns(&scene, 3);
    assert_true(tunnel_is_delivered(&scene.ends[0]));
    assert_true(tunnel_is_closed(&scene.ends[1]));
}

static void what_came_before_it_was_abandoned_is_passed_on(void **state)
{
    AUTO(scene) scene = scene_new();
    AUTO(buf) received = {0};

    tunnel_accept(&scene.ends[1], &(struct segment){.lane = 2}, &(struct buf){"last", 4});
    tunnel_abandon(&scene.ends[1]);
    take_turns(&scene, 1);
    assert_true(read_some(scene.users[1][2], &received));
    assert_false(read_some(scene.users[1][2], &received));
    assert_string_equal(buf_text(&received), "last");
}

static void segments_that_make_no_sense_are_ignored(void **state)
{
    const struct segment wrong[] = {
        {.lane = LANE_COUNT}, {.lane = -1}, {.offset = -1}, {.offset = 9, .received = 1000}};
    AUTO(scene) scene = scene_new();

    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        tunnel_accept(&scene.ends[1], &wrong[i], &(struct buf){"x", 1});
    assert_int_equal(scene.ends[1].lanes[0].in.bytes.length, 0);
    assert_int_equal(scene.ends[1].lanes[0].out.acknowledged, 0);
}

static void a_sender_cannot_overrun_the_window(void **state)
{
    AUTO(scene) scene = scene_new();
    static char chunk[SEGMENT_MAX_BYTES];

    for (int64_t offset = 0; offset < INT64_C(4) * WINDOW_BYTES; offset += SEGMENT_MAX_BYTES)
        tunnel_accept(&scene.ends[1], &(struct segment){.offset = offset},
                      &(struct buf){chunk, sizeof chunk});
    assert_int_equal(scene.ends[1].lanes[0].in.bytes.length, WINDOW_BYTES + SEGMENT_MAX_BYTES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_byte_arrives_once_whatever_is_lost),
        cmocka_unit_test(a_lane_that_is_not_read_holds_up_only_its_writer),
        cmocka_unit_test(a_reader_that_leaves_closes_the_writer),
        cmocka_unit_test(an_end_is_delivered_only_when_it_is_acknowledged),
        cmocka_unit_test(what_came_before_it_was_abandoned_is_passed_on),
        cmocka_unit_test(segments_that_make_no_sense_are_ignored),
        cmocka_unit_test(a_sender_cannot_overrun_the_window),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
