#include "relay/mpi.h"

#include <inttypes.h>

#include "base/str.h"

int mpi_start(struct mpi *mpi, struct run_request *run, struct ints *channels, struct error *err)
{
    static const struct mpi_protocol *const protocols[] = {
        [MPI_PMI2] = &pmi_protocol,
        [MPI_PMIX] = &pmix_protocol,
    };

    if (!(mpi->protocol = protocols[mpi->order->mpi]))
        return 0;
    while (run->tasks.count < mpi->ready->ranks.count)
        vec_push(&run->tasks);
    if (mpi->protocol->start(mpi, run, channels, err) == 0)
        return 0;
    mpi_done(mpi);
    return -1;
}

void mpi_done(struct mpi *mpi)
{
    if (mpi->server)
        mpi->protocol->free(TAKE(mpi->server));
}

void mpi_watch(const struct mpi *mpi, struct poll_set *set)
{
    if (mpi->server)
        mpi->protocol->watch(mpi->server, set);
}

void mpi_serve(struct mpi *mpi, const struct poll_set *set)
{
    if (mpi->server)
        mpi->protocol->serve(mpi->server, set);
}

void mpi_hear(struct mpi *mpi, const struct message *message)
{
    if (mpi->server)
        mpi->protocol->hear(mpi->server, message);
}

void mpi_abort(struct mpi *mpi, int64_t rank, const char *why)
{
    AUTO_FREE char *printable = str_printable(why);
    AUTO_FREE char *line = str_format("srun: error: %s: task %" PRId64 " aborts the step: %s\n",
                                      mpi->ready->node, rank, printable);

    link_send(mpi->srun, MSG_NOTICE, &(struct notice){line});
    link_send(mpi->srun, MSG_ABORT, NULL);
}
