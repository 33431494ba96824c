#include "unit.h"

#include <zmq.h>

#include "os/tcp.h"
#include "relay/wire.h"

#define KEY(digits) digits digits digits digits digits digits digits digits

enum {
    TIMEOUT_MS = 60 * 1000
};

/* Whether a hub on loopback gets a segment from a node with these keys in place of its own. */
static bool is_heard(struct contact keys)
{
    struct contact contact = {NULL, "127.0.0.1", 0, KEY("0123abcd"), KEY("4567cdef")};
    AUTO(error) err = {0};
    AUTO(wire) hub = {0};
    AUTO(wire) node = {0};
    AUTO(packet) packet = {0};
    int fd = tcp_listen(contact.host, 0, 0, &contact.port, &err);

    assert_int_equal(wire_listen(&hub, &contact, fd, &err), 0);
    contact.hub_key = keys.hub_key ?: contact.hub_key;
    contact.relay_key = keys.relay_key ?: contact.relay_key;
    assert_int_equal(wire_connect(&node, &contact, &err), 0);
    wire_send(&node, NULL, &(struct segment){.node = 7}, &(struct buf){"a\0b", 3});
    while (!wire_receive(&hub, &packet)) {
        AUTO(poll_set) set = {0};

        poll_set_limit(&set, TIMEOUT_MS);
        wire_watch(&hub, &set);
        wire_watch(&node, &set);
        poll_set_wait(&set);
        wire_admit(&hub);
        if (wire_next_event(&node) == ZMQ_EVENT_DISCONNECTED)
            return false;
    }
    assert_int_equal(packet.segment.node, 7);
    assert_memory_equal(packet.bytes.data, "a\0b", 3);
    return true;
}

static void only_the_steps_own_keys_will_do(void **state)
{
    assert_true(is_heard((struct contact){0}));
    assert_false(is_heard((struct contact){.hub_key = KEY("89abcdef")}));
    assert_false(is_heard((struct contact){.relay_key = KEY("89abcdef")}));
}

static void a_malformed_key_is_refused(void **state)
{
    AUTO(error) err = {0};
    AUTO(wire) wire = {0};

    assert_int_equal(wire_connect(&wire, &(struct contact){NULL, "127.0.0.1", 0, "abc"}, &err), -1);
    assert_contains(err.text, "key is malformed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_steps_own_keys_will_do),
        cmocka_unit_test(a_malformed_key_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
