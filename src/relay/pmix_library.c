#include "relay/pmix_library.h"

#include <dlfcn.h>
#include <errno.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/str.h"
#include "os/host.h"

#define LIBRARY_NAME "libpmix.so.2"

enum {
    OPEN_DIRS_MAX = 16
};

struct infos {
    VEC_OF(pmix_info_t);
    const struct pmix_library *library;
};

static void infos_done(struct infos *infos)
{
    vec_each (info, infos) {
        if (info->value.type == PMIX_STRING)
            free(info->value.data.string);
        if (info->value.type == PMIX_REGEX)
            free(info->value.data.bo.bytes);
    }
    vec_free(infos);
}

static void add(struct infos *infos, const char *key, const void *value, pmix_data_type_t type)
{
    infos->library->Info_load(vec_push(infos), key, value, type);
}

static void add_count(struct infos *infos, const char *key, int64_t count)
{
    add(infos, key, &(uint32_t){(uint32_t)count}, PMIX_UINT32);
}

static int check(const struct pmix_library *library, pmix_status_t status, const char *action,
                 struct error *err)
{
    if (status == PMIX_SUCCESS || status == PMIX_OPERATION_SUCCEEDED)
        return 0;
    return error_set(err, EIO, "libpmix cannot %s: %s", action, library->Error_string(status));
}

static int load(struct pmix_library *library, struct error *err)
{
    void *handle = dlopen(LIBRARY_NAME, RTLD_NOW | RTLD_GLOBAL); /* its plugins use its symbols */

#define PMIX_LOAD(name) &&(library->name = dlsym(handle, "PMIx_" #name))
    if (handle PMIX_FUNCTIONS(PMIX_LOAD))
        return 0;
    return error_set(
        err, ELIBACC,
        "cannot start a PMIx server: %s; install PMIx 4 or later on the node (Debian's "
        "libpmix2), or give another --mpi",
        dlerror());
}

/* The library's own settings, such as PMIX_MCA_gds, have to be the same as in the ranks. */
static void adopt_settings(const struct strv *env)
{
    vec_each (entry, env)
        if (str_after(*entry, "PMIX_MCA_"))
            putenv(str_copy(*entry));
}

static int start_server(struct pmix_library *library, pmix_server_module_t *module,
                        const struct step_ready *ready, struct error *err)
{
    AUTO_FREE char *dir = str_format("%s/berth-pmix-XXXXXX", ready->settings.tmp_fs);
    AUTO(infos) infos = {.library = library};

    if (!mkdtemp(dir))
        return error_sys(err, "cannot make a directory for PMIx in TmpFS, %s",
                         ready->settings.tmp_fs);
    library->dir = TAKE(dir);
    add(&infos, PMIX_SERVER_TMPDIR, library->dir, PMIX_STRING);
    add(&infos, PMIX_SYSTEM_TMPDIR, library->dir, PMIX_STRING);
    add(&infos, PMIX_HOSTNAME, ready->node, PMIX_STRING);
    add_count(&infos, PMIX_NODEID, ready->node_index);
    if (check(library, library->server_init(module, infos.items, infos.count), "start", err) < 0)
        return -1;
    library->is_serving = true;
    return 0;
}

/* "0,1;2,3": each node's ranks. */
static char *list_ranks(const struct relay_order *order)
{
    AUTO_FREE struct buf *lists = mem_zeroed(order->nodes.count * sizeof *lists);
    struct buf all = {0};

    for (size_t rank = 0; rank < order->rank_nodes.count; rank++) {
        buf_separate(&lists[order->rank_nodes.items[rank]], ",");
        buf_printf(&lists[order->rank_nodes.items[rank]], "%zu", rank);
    }
    for (size_t node = 0; node < order->nodes.count; node++) {
        buf_printf(&all, "%s%s", node ? ";" : "", buf_text(&lists[node]));
        buf_done(&lists[node]);
    }
    return buf_take(&all);
}

/* The library works out where each rank is from the two maps. */
static int register_step(const struct pmix_library *library, const struct mpi *mpi,
                         struct error *err)
{
    const struct step_ready *ready = mpi->ready;
    AUTO_FREE char *nodes = strv_join(&mpi->order->nodes, ",");
    AUTO_FREE char *ranks = list_ranks(mpi->order);
    AUTO_FREE char *node_map = NULL;
    AUTO_FREE char *rank_map = NULL;
    AUTO(infos) infos = {.library = library};

    if (check(library, library->generate_regex(nodes, &node_map), "map the nodes", err) < 0 ||
        check(library, library->generate_ppn(ranks, &rank_map), "map the ranks", err) < 0)
        return -1;
    add(&infos, PMIX_JOBID, library->step.nspace, PMIX_STRING);
    add(&infos, PMIX_TMPDIR, library->dir, PMIX_STRING);
    add(&infos, PMIX_NSDIR, library->dir, PMIX_STRING);
    add(&infos, PMIX_TDIR_RMCLEAN, &(bool){true}, PMIX_BOOL);
    add_count(&infos, PMIX_UNIV_SIZE, ready->task_count);
    add_count(&infos, PMIX_JOB_SIZE, ready->task_count);
    add_count(&infos, PMIX_MAX_PROCS, ready->task_count);
    add_count(&infos, PMIX_JOB_NUM_APPS, 1);
    add_count(&infos, PMIX_APPNUM, 0);
    add_count(&infos, PMIX_NODE_SIZE, (int64_t)ready->ranks.count);
    add(&infos, PMIX_NODE_MAP, node_map, PMIX_REGEX);
    add(&infos, PMIX_PROC_MAP, rank_map, PMIX_REGEX);
    return check(library,
                 library->server_register_nspace(library->step.nspace, (int)ready->ranks.count,
                                                 infos.items, infos.count, NULL, NULL),
                 "register the step", err);
}

static int register_rank(const struct pmix_library *library, int64_t rank, struct strv *variables,
                         struct error *err)
{
    pmix_proc_t proc = pmix_library_rank(library, rank);
    AUTO_FREE char **env = NULL;

    if (check(library, library->server_register_client(&proc, getuid(), getgid(), NULL, NULL, NULL),
              "register a rank", err) < 0 ||
        check(library, library->server_setup_fork(&proc, &env), "prepare a rank", err) < 0)
        return -1;
    for (char **entry = env; entry && *entry; entry++)
        *vec_push(variables) = *entry;
    return 0;
}

/*
 * The library listens on loopback, and believes what a caller there says about its uid. So that
 * another user cannot pose as a rank, the name that a rank has to give ends in a secret.
 */
static void name_step(struct pmix_library *library, const struct mpi *mpi)
{
    const char *shared = mpi->order->contact.relay_key; /* a step with none has only this node */
    AUTO_FREE char *secret = str_copy(shared) ?: host_random_id();
    AUTO_FREE char *step = step_key_format(&mpi->ready->key);

    snprintf(library->step.nspace, sizeof library->step.nspace, "slurm.pmix.%s.%016" PRIx64, step,
             mem_hash(secret, strlen(secret), MEM_HASH_SEED));
    library->step.rank = PMIX_RANK_WILDCARD;
}

int pmix_library_start(struct pmix_library *library, pmix_server_module_t *module,
                       const struct mpi *mpi, struct run_request *run, struct error *err)
{
    name_step(library, mpi);
    adopt_settings(&run->payload.env);
    if (load(library, err) < 0 || start_server(library, module, mpi->ready, err) < 0 ||
        register_step(library, mpi, err) < 0)
        return -1;
    for (size_t i = 0; i < run->tasks.count; i++)
        if (register_rank(library, mpi->ready->ranks.items[i], &run->tasks.items[i].variables, err))
            return -1;
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void pmix_library_done(struct pmix_library *library)
{
    if (library->is_serving)
        library->server_finalize();
    if (library->dir)
        nftw(library->dir, remove_entry, OPEN_DIRS_MAX, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    free(library->dir);
    *library = (struct pmix_library){0};
}

pmix_proc_t pmix_library_rank(const struct pmix_library *library, int64_t rank)
{
    pmix_proc_t proc = library->step;

    proc.rank = (pmix_rank_t)rank;
    return proc;
}
