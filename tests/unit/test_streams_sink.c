#include "unit.h"

#include <fcntl.h>
#include <unistd.h>

#include "streams/sink.h"

enum {
    CHUNK_BYTES = 1 << 16
};

static void what_has_been_written_makes_room(void **state)
{
    static char chunk[CHUNK_BYTES];
    int ends[2];

    assert_int_equal(pipe2(ends, O_CLOEXEC | O_NONBLOCK), 0);
    assert_true(fcntl(ends[1], F_SETPIPE_SZ, CHUNK_BYTES) == CHUNK_BYTES);
    assert_int_equal(write(ends[1], chunk, CHUNK_BYTES / 4), CHUNK_BYTES / 4);

    AUTO(sink) sink = sink_new(ends[1]);
    sink_add(&sink, chunk, CHUNK_BYTES);
    assert_true(sink_is_full(&sink));
    sink_write(&sink, &(struct poll_set){0});
    assert_false(sink_is_empty(&sink) || sink_is_full(&sink));

    sink_add(&sink, chunk, CHUNK_BYTES / 4);
    assert_int_equal(sink.waiting.length, CHUNK_BYTES / 2);
    close(ends[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_has_been_written_makes_room),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
