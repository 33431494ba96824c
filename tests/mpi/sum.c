/* sum [abort|crash]: an allreduce of the ranks. With an argument, the last rank does that instead.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

static int count_gpus(void)
{
    const char *list = getenv("CUDA_VISIBLE_DEVICES") ?: "";
    int count = *list != '\0';

    for (; *list; list++)
        count += *list == ',';
    return count;
}

int main(int argc, char **argv)
{
    int rank, size, sum, neighbours;
    MPI_Comm node;
    struct utsname host;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (argc > 1 && rank == size - 1 && strcmp(argv[1], "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 5);
    if (argc > 1 && rank == size - 1)
        _Exit(5);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &neighbours);
    uname(&host);
    printf("rank %d/%d sum %d gpus %d on %s with %d\n", rank, size, sum, count_gpus(),
           host.nodename, neighbours);
    return MPI_Finalize();
}
