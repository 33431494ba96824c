#include "unit.h"

#include <arpa/inet.h>
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "proto/frame.h"

struct link {
    int near, far;
};

static struct link link_open(void)
{
    int ends[2];

    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
    return (struct link){ends[0], ends[1]};
}

static void link_done(struct link *link)
{
    fd_close_at(&link->near);
    fd_close_at(&link->far);
}

/* The code with which receiving a notice fails. */
static int failure_on(int fd)
{
    AUTO(error) err = {0};

    assert_int_equal(frame_expect(fd, MSG_NOTICE, NULL, 0, &err), -1);
    return err.code;
}

/* The code with which a frame that claims `length` bytes is refused. */
static int refusal_of(uint32_t length, const char *text)
{
    AUTO(buf) received = {0};
    AUTO(message) message = {0};
    AUTO(error) err = {0};

    buf_add(&received, &(uint32_t){htonl(length)}, sizeof length);
    buf_add_str(&received, text);
    assert_int_equal(frame_take(&received, &message, &err), -1);
    return err.code;
}

static void every_type_of_message_makes_the_round_trip(void **state)
{
    AUTO(buf) stream = {0};

    for (enum message_type type = 0; type < MSG_COUNT; type++)
        frame_encode(&stream, type, NULL);
    for (enum message_type type = 0; type < MSG_COUNT; type++) {
        AUTO(message) message = {0};

        assert_int_equal(frame_take(&stream, &message, NULL), 1);
        assert_int_equal(message.type, type);
    }
    assert_int_equal(stream.length, 0);
}

static void a_frame_is_taken_only_when_whole(void **state)
{
    AUTO(buf) frame = {0}, received = {0};
    AUTO(message) message = {0};

    frame_encode(&frame, MSG_NOTICE, &(struct notice){"\xff"});
    for (size_t i = 0; i < frame.length; i++) {
        assert_int_equal(frame_take(&received, &message, NULL), 0);
        buf_add_char(&received, frame.data[i]);
    }
    assert_int_equal(frame_take(&received, &message, NULL), 1);
    assert_string_equal(((struct notice *)message.body)->text, "\xff");
}

static void malformed_frames_are_refused(void **state)
{
    static const struct {
        const char *text;
        int code;
    } cases[] = {
        {"", EPROTO},
        {"[]", EPROTO},
        {"{\"type\":\"OK\"}", EPROTO},
        {"{\"type\":\"NOTICE\",\"body\":{\"text\":1}}", EPROTO},
        {"{\"type\":\"FROM_THE_FUTURE\",\"body\":{}}", ENOSYS},
    };

    each_row (row, cases)
        assert_int_equal(refusal_of((uint32_t)strlen(row->text), row->text), row->code);
    assert_int_equal(refusal_of(MESSAGE_MAX_BYTES, ""), EMSGSIZE);
    assert_int_equal(refusal_of(UINT32_MAX, ""), EMSGSIZE);
}

static void receiving_reads_no_byte_beyond_the_frame(void **state)
{
    AUTO(link) link = link_open();
    AUTO(notice) notice = {0};
    char next = 0;

    assert_int_equal(frame_send(link.far, MSG_NOTICE, &(struct notice){"hello"}, NULL), 0);
    assert_int_equal(write(link.far, "x", 1), 1);
    assert_int_equal(frame_expect(link.near, MSG_NOTICE, &notice, 0, NULL), 0);
    assert_string_equal(notice.text, "hello");
    assert_int_equal(recv(link.near, &next, 1, MSG_DONTWAIT), 1);
    assert_int_equal(next, 'x');
}

static void each_failure_has_its_own_code(void **state)
{
    AUTO(link) link = link_open();
    AUTO(error) err = {0};

    assert_int_equal(failure_on(link.near), ETIMEDOUT);
    assert_int_equal(frame_send(link.far, MSG_ERROR, &(struct refusal){EPERM, "no"}, NULL), 0);
    assert_int_equal(failure_on(link.near), EPERM);
    assert_int_equal(frame_send(link.far, MSG_OK, NULL, NULL), 0);
    assert_int_equal(failure_on(link.near), EPROTO);

    assert_int_equal(write(link.far, "\0\0\0\x09{", 5), 5);
    fd_close_at(&link.far);
    assert_int_equal(failure_on(link.near), ECONNRESET);
    assert_int_equal(frame_send(link.near, MSG_OK, NULL, &err), -1);
    assert_int_equal(err.code, ECONNRESET);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_of_message_makes_the_round_trip),
        cmocka_unit_test(a_frame_is_taken_only_when_whole),
        cmocka_unit_test(malformed_frames_are_refused),
        cmocka_unit_test(receiving_reads_no_byte_beyond_the_frame),
        cmocka_unit_test(each_failure_has_its_own_code),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
