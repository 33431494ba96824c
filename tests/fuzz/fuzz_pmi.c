/* The input is what two ranks send to their PMI server, by turns; a form feed ends a turn. */
#include <sys/socket.h>
#include <unistd.h>

#include "fuzz.h"
#include "relay/mpi.h"
#include "relay/pmi_wire.h"

enum {
    RANKS = 2,
    ROUNDS = 3, /* enough to read, answer and pass a barrier */
};

static void check_wire(const char *input, size_t length, int version)
{
    AUTO(buf) received = {0}, written = {0};
    AUTO(strv) pairs = {0}, again = {0};

    buf_add(&received, input, length);
    if (pmi_wire_take(&received, version, &pairs) <= 0 || !pairs.count)
        return;
    pmi_wire_put(&written, version, &pairs);
    assert(pmi_wire_take(&written, version, &again) == 1 && !written.length);
    assert_same_strings(&pairs, &again);
}

/* On one node, srun answers a barrier with what it was sent. */
static void serve(struct mpi *mpi, struct link *srun)
{
    AUTO(poll_set) set = {0};
    struct message message;

    mpi_watch(mpi, &set);
    poll_set_limit(&set, 0);
    poll_set_wait(&set);
    mpi_serve(mpi, &set);
    link_flush(mpi->srun);
    for (; link_receive(srun, &message); message_done(&message))
        mpi_hear(mpi, &message);
}

static void take_turns(struct mpi *mpi, struct link *srun, const struct ints *ranks,
                       const char *input, const char *end)
{
    for (size_t turn = 0; input < end; turn++) {
        const char *next = memchr(input, '\f', (size_t)(end - input)) ?: end;

        send((int)ranks->items[turn % RANKS], input, (size_t)(next - input),
             MSG_NOSIGNAL | MSG_DONTWAIT);
        for (int round = 0; round < ROUNDS; round++)
            serve(mpi, srun);
        input = next + 1;
    }
}

static void run(const char *input, size_t length)
{
    struct relay_order order = {.mpi = MPI_PMI2, .rank_nodes = {(int64_t[RANKS]){0}, RANKS}};
    struct step_ready ready = {
        .node = "n1", .ranks = {(int64_t[]){0, 1}, RANKS}, .node_count = 1, .task_count = RANKS};
    AUTO(run_request) request = {0};
    AUTO(ints) ranks = {0};
    int ends[2];

    check_wire(input, length, 1);
    check_wire(input, length, 2);
    assert(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);

    AUTO(link) to_srun = {ends[0]}, srun = {ends[1]};
    AUTO(mpi) mpi = {&order, &ready, &to_srun};
    assert(mpi_start(&mpi, &request, &ranks, NULL) == 0);
    take_turns(&mpi, &srun, &ranks, input, input + length);
    vec_each (fd, &ranks) {
        close((int)*fd);
        serve(&mpi, &srun);
    }
}

const struct fuzzer pmi_fuzzer = {
    "pmi", run,
    "\f ;; cmd= mcmd= init pmi_version=2 get_maxes get_appnum get_universe_size get_my_kvsname put "
    "get barrier_in publish_name finalize abort fullinit job-getid kvs-put kvs-get kvs-fence "
    "info-putnodeattr info-getnodeattr info-getjobattr key= value= wait=TRUE thrid= error_msg="};
