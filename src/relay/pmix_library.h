/* libpmix, which is loaded only for a step that asks for it, and telling it about that step. */
#pragma once

#include <pmix.h>
#include <pmix_server.h>

#include "relay/mpi.h"

// clang-format off
#define PMIX_FUNCTIONS(X) \
    X(Error_string) X(Info_load) X(generate_ppn) X(generate_regex) X(server_dmodex_request) \
    X(server_finalize) X(server_init) X(server_register_client) X(server_register_nspace) \
    X(server_setup_fork)
// clang-format on

#define PMIX_MEMBER(name) __typeof__(PMIx_##name) *name;
struct pmix_library {
    PMIX_FUNCTIONS(PMIX_MEMBER)
    char *dir; /* for its files and the ranks' */
    bool is_serving;
    pmix_proc_t step; /* with the wildcard rank */
};

/*
 * Starts the library's server, which calls `module` on a thread of its own, and adds each task's
 * variables to `run`. Fails with ELIBACC if the library is missing.
 */
int pmix_library_start(struct pmix_library *library, pmix_server_module_t *module,
                       const struct mpi *mpi, struct run_request *run, struct error *err);
void pmix_library_done(struct pmix_library *library);

pmix_proc_t pmix_library_rank(const struct pmix_library *library, int64_t rank);
