/*
 * --mpi=pmix. libpmix serves the node's ranks, and calls here for what needs the other nodes. It
 * calls on its own thread, so each call is only written to a pipe, and is dealt with on ours.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/str.h"
#include "relay/hex.h"
#include "relay/pmix_library.h"

enum upcall_kind {
    UPCALL_JOINED,
    UPCALL_LEFT,
    UPCALL_ABORT,
    UPCALL_FENCE,
    UPCALL_FETCH,
    UPCALL_FETCHED,
};

struct upcall {
    enum upcall_kind kind;
    int64_t rank;
    int64_t asker;     /* FETCHED */
    struct ints ranks; /* FENCE: those that take part; none stands for all */
    char *name;        /* FENCE */
    char *text;        /* a reason, or data in hexadecimal */
    pmix_modex_cbfunc_t finish;
    void *finish_data;
};

struct pmix {
    struct mpi *mpi;
    struct pmix_library library;
    int upcalls_fd;
    VEC(struct upcall) unfinished; /* fences and fetches, the oldest first */
    struct ints joined;            /* the ranks between MPI_Init and MPI_Finalize */
};

/* The library gives its callbacks nothing of ours. */
static int post_fd = -1;

static void upcall_done(struct upcall *call)
{
    ints_done(&call->ranks);
    free(TAKE(call->name));
    free(TAKE(call->text));
}

static pmix_status_t post(struct upcall call, pmix_status_t status)
{
    return write(post_fd, &call, sizeof call) == sizeof call ? status : PMIX_ERROR;
}

static pmix_status_t on_connect(const pmix_proc_t *proc, void *ours, pmix_op_cbfunc_t finish,
                                void *finish_data)
{
    (void)ours, (void)finish, (void)finish_data;
    return post((struct upcall){UPCALL_JOINED, proc->rank}, PMIX_OPERATION_SUCCEEDED);
}

static pmix_status_t on_finalize(const pmix_proc_t *proc, void *ours, pmix_op_cbfunc_t finish,
                                 void *finish_data)
{
    (void)ours, (void)finish, (void)finish_data;
    return post((struct upcall){UPCALL_LEFT, proc->rank}, PMIX_OPERATION_SUCCEEDED);
}

static pmix_status_t on_abort(const pmix_proc_t *proc, void *ours, int status, const char *message,
                              pmix_proc_t *victims, size_t victim_count, pmix_op_cbfunc_t finish,
                              void *finish_data)
{
    char *why = str_format("exit code %d: %s", status, message ?: "no reason given");

    (void)ours, (void)victims, (void)victim_count;
    post((struct upcall){UPCALL_ABORT, proc->rank, .text = why}, PMIX_SUCCESS);
    if (finish)
        finish(PMIX_SUCCESS, finish_data);
    return PMIX_SUCCESS;
}

static pmix_status_t on_fence(const pmix_proc_t *procs, size_t count, const pmix_info_t *infos,
                              size_t info_count, char *data, size_t length,
                              pmix_modex_cbfunc_t finish, void *finish_data)
{
    struct upcall call = {UPCALL_FENCE, .text = hex_encode(data, length), finish, finish_data};

    (void)infos, (void)info_count;
    for (size_t i = 0; i < count; i++)
        *vec_push(&call.ranks) = procs[i].rank;
    if (ints_contain(&call.ranks, PMIX_RANK_WILDCARD))
        ints_done(&call.ranks);
    return post(call, PMIX_SUCCESS);
}

static pmix_status_t on_fetch(const pmix_proc_t *proc, const pmix_info_t *infos, size_t info_count,
                              pmix_modex_cbfunc_t finish, void *finish_data)
{
    (void)infos, (void)info_count;
    return post((struct upcall){UPCALL_FETCH, proc->rank, .finish = finish, finish_data},
                PMIX_SUCCESS);
}

static void on_fetched(pmix_status_t status, char *data, size_t length, void *ours)
{
    AUTO_FREE struct fetch *fetch = ours;

    post((struct upcall){UPCALL_FETCHED, fetch->rank, fetch->asker,
                         .text = status == PMIX_SUCCESS ? hex_encode(data, length) : NULL},
         PMIX_SUCCESS);
}

/* Only if there is such a callback does the library remove the files that ranks ask it to. */
static pmix_status_t on_control(const pmix_proc_t *proc, const pmix_proc_t *targets, size_t count,
                                const pmix_info_t *infos, size_t info_count,
                                pmix_info_cbfunc_t finish, void *finish_data)
{
    (void)proc, (void)targets, (void)count, (void)infos, (void)info_count, (void)finish,
        (void)finish_data;
    return PMIX_ERR_NOT_SUPPORTED;
}

static bool is_rank(const struct pmix *pmix, int64_t rank)
{
    return (size_t)rank < pmix->mpi->order->rank_nodes.count;
}

static void begin_fence(struct pmix *pmix, struct upcall *call)
{
    AUTO(barrier) barrier = {0};
    AUTO(buf) name = {0};

    vec_each (rank, &call->ranks) {
        buf_printf(&name, "%" PRId64 ",", *rank);
        if (is_rank(pmix, *rank))
            bitmap_set(&barrier.nodes, (int)pmix->mpi->order->rank_nodes.items[*rank]);
    }
    barrier.name = str_format("fence:%s", buf_text(&name));
    *vec_push(&barrier.data) = TAKE(call->text);
    link_send(pmix->mpi->srun, MSG_BARRIER, &barrier);
    call->name = TAKE(barrier.name);
    *vec_push(&pmix->unfinished) = TAKE(*call);
}

static void begin_fetch(struct pmix *pmix, struct upcall *call)
{
    if (!is_rank(pmix, call->rank)) {
        call->finish(PMIX_ERR_NOT_FOUND, NULL, 0, call->finish_data, NULL, NULL);
        return;
    }
    link_send(pmix->mpi->srun, MSG_FETCH,
              &(struct fetch){pmix->mpi->ready->node_index, call->rank});
    *vec_push(&pmix->unfinished) = TAKE(*call);
}

static void note_leaving(struct pmix *pmix, int64_t rank)
{
    for (size_t i = pmix->joined.count; i > 0; i--)
        if (pmix->joined.items[i - 1] == rank)
            vec_remove(&pmix->joined, i - 1);
}

static void take_upcall(struct pmix *pmix, struct upcall *call)
{
    switch (call->kind) {
    case UPCALL_JOINED:
        *vec_push(&pmix->joined) = call->rank;
        break;
    case UPCALL_LEFT:
        note_leaving(pmix, call->rank);
        break;
    case UPCALL_ABORT:
        note_leaving(pmix, call->rank);
        mpi_abort(pmix->mpi, call->rank, call->text);
        break;
    case UPCALL_FENCE:
        begin_fence(pmix, call);
        break;
    case UPCALL_FETCH:
        begin_fetch(pmix, call);
        break;
    case UPCALL_FETCHED:
        link_send(pmix->mpi->srun, MSG_FETCHED,
                  &(struct fetch){call->asker, call->rank, call->text});
        break;
    }
}

static void take_upcalls(struct pmix *pmix)
{
    for (struct upcall call; read(pmix->upcalls_fd, &call, sizeof call) == sizeof call;) {
        take_upcall(pmix, &call);
        upcall_done(&call);
    }
}

/* `pieces` are in hexadecimal, or NULL if they could not be had. */
static void finish(struct pmix *pmix, struct upcall *call, char *const *pieces)
{
    struct buf data = {0};

    for (char *const *piece = pieces; piece && *piece; piece++)
        hex_decode(&data, *piece);
    call->finish(pieces ? PMIX_SUCCESS : PMIX_ERR_UNREACH, data.length ? data.data : NULL,
                 data.length, call->finish_data, free, data.data);
    upcall_done(call);
    vec_remove(&pmix->unfinished, (size_t)(call - pmix->unfinished.items));
}

static void finish_fence(struct pmix *pmix, const struct barrier *barrier)
{
    vec_each (call, &pmix->unfinished) {
        if (call->kind == UPCALL_FENCE && str_equal(call->name, barrier->name)) {
            finish(pmix, call, barrier->broken ? NULL : barrier->data.items);
            return;
        }
    }
}

static void finish_fetch(struct pmix *pmix, const struct fetch *fetch)
{
    vec_each (call, &pmix->unfinished) {
        if (call->kind == UPCALL_FETCH && call->rank == fetch->rank) {
            finish(pmix, call, fetch->data ? (char *[]){fetch->data, NULL} : NULL);
            return;
        }
    }
}

static void serve_fetch(struct pmix *pmix, const struct fetch *fetch)
{
    pmix_proc_t proc = pmix_library_rank(&pmix->library, fetch->rank);
    struct fetch *ours = mem_zeroed(sizeof *ours);

    *ours = (struct fetch){fetch->asker, fetch->rank};

    pmix_status_t status = pmix->library.server_dmodex_request(&proc, on_fetched, ours);
    if (status != PMIX_SUCCESS)
        on_fetched(status, NULL, 0, ours);
}

/* The other ranks would wait for it for ever. */
static void note_task_end(struct pmix *pmix, const struct task_report *report)
{
    take_upcalls(pmix);
    if (exit_status_for_shell(report->exit) && ints_contain(&pmix->joined, report->task)) {
        mpi_abort(pmix->mpi, report->task, "it failed before MPI_Finalize");
        ints_done(&pmix->joined);
    }
}

static void hear(void *server, const struct message *message)
{
    if (message->type == MSG_BARRIER)
        finish_fence(server, message->body);
    else if (message->type == MSG_FETCH)
        serve_fetch(server, message->body);
    else if (message->type == MSG_FETCHED)
        finish_fetch(server, message->body);
    else if (message->type == MSG_TASK_ENDED)
        note_task_end(server, message->body);
}

static void watch(const void *server, struct poll_set *set)
{
    poll_set_add(set, (struct pollfd){((const struct pmix *)server)->upcalls_fd, POLLIN});
}

static void serve(void *server, const struct poll_set *set)
{
    struct pmix *pmix = server;

    if (poll_set_events(set, pmix->upcalls_fd))
        take_upcalls(pmix);
}

static int start(struct mpi *mpi, struct run_request *run, struct ints *channels, struct error *err)
{
    /* With room to spare: a later library copies as many callbacks as it knows of. */
    pmix_server_module_t module[2] = {{
        .client_connected = on_connect,
        .client_finalized = on_finalize,
        .abort = on_abort,
        .fence_nb = on_fence,
        .direct_modex = on_fetch,
        .job_control = on_control,
    }};
    struct pmix *pmix = mpi->server = mem_zeroed(sizeof *pmix);
    int ends[2];

    (void)channels;
    *pmix = (struct pmix){mpi, .upcalls_fd = -1};
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_sys(err, "cannot make a pipe");
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    pmix->upcalls_fd = ends[0];
    post_fd = ends[1];
    return pmix_library_start(&pmix->library, module, mpi, run, err);
}

static void free_server(void *server)
{
    struct pmix *pmix = server;

    pmix_library_done(&pmix->library);
    fd_close_at(&post_fd);
    fd_close_at(&pmix->upcalls_fd);
    vec_each (call, &pmix->unfinished)
        upcall_done(call);
    vec_free(&pmix->unfinished);
    ints_done(&pmix->joined);
    free(pmix);
}

const struct mpi_protocol pmix_protocol = {start, watch, serve, hear, free_server};
