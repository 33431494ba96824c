/* berth-web RUN_DIR ADDRESS PORT: what `berth web` becomes. */
#include <errno.h>
#include <inttypes.h>
#include <malloc.h>
#include <poll.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/log.h"
#include "base/str.h"
#include "base/tell.h"
#include "client/pace.h"
#include "os/address.h"
#include "os/clock.h"
#include "os/identity.h"
#include "os/tcp.h"
#include "web/server.h"

enum {
    SAMPLE_MS = 5000,
    OVERFLOW_ID = 65534, /* nobody's, where no such user is known */
};

static volatile sig_atomic_t is_stopping;

static int give_up_root(struct error *err)
{
    const struct passwd *entry = getpwnam("nobody");
    struct identity nobody = {entry ? entry->pw_uid : OVERFLOW_ID,
                              entry ? entry->pw_gid : OVERFLOW_ID, "nobody"};

    if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) < 0)
        return error_sys(err, "cannot give up privileges");
    return geteuid() == 0 ? identity_assume(&nobody, err) : 0;
}

static int check_access(const struct site *site, struct error *err)
{
    AUTO(client) client = site_client(site);

    if (access(client.socket, W_OK) == 0 || errno != EACCES)
        return 0;
    error_fill_sys(err, "cannot reach %s", client.socket);
    return error_hint(err,
                      "Started as root, `berth web` runs as nobody. Start it as the user whose "
                      "cluster that is, or let everyone through the folders above it.");
}

static int open_port(const char *address, int64_t port, struct error *err)
{
    int fd = tcp_listen(address, port, port, &port, err);

    if (fd >= 0)
        return fd;
    if (err->code == EADDRINUSE)
        return error_hint(err, "Port %" PRId64 " is taken; choose another with --listen.", port);
    return error_hint(err,
                      "Give --listen an address of this machine's, and a port that you may use.");
}

static void on_signal(int signal)
{
    (void)signal;
    is_stopping = true;
}

/* A second signal ends it at once, for when a frozen controller holds the first up. */
static void catch_stop(const sigset_t *signals)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESETHAND};

    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigprocmask(SIG_UNBLOCK, signals, NULL);
}

/* Keeps the jobs' series going while nobody looks. */
static void sample(struct site *site)
{
    struct pace pace = {0};
    bool was_up = true;

    while (!is_stopping) {
        int64_t began_ms = clock_steady_ms();
        AUTO(board) board = {0};
        AUTO(error) err = {0};
        bool is_up = site_look(site, &board, &err) == 0;

        if (is_up && !was_up)
            log_info("the controller answers");
        if (was_up && !is_up)
            log_warning("%s", err.text);
        was_up = is_up;
        if (!is_stopping)
            poll(NULL, 0, is_up ? (int)pace_rest_ms(&pace, began_ms, SAMPLE_MS) : SAMPLE_MS);
    }
}

static int run(int argc, char **argv, struct error *err)
{
    int64_t port;
    sigset_t signals;

    if (argc != 4 || !str_to_int(argv[3], 1, UINT16_MAX, &port))
        return error_set(err, EINVAL, "this program is started by `berth web`; run that");

    AUTO(site) site = {argv[1], PTHREAD_MUTEX_INITIALIZER};
    AUTO_FREE char *place = address_join(argv[2], port);
    AUTO_CLOSE int fd = open_port(argv[2], port, err);
    if (fd < 0 || give_up_root(err) < 0 || check_access(&site, err) < 0)
        return -1;
    mallopt(M_ARENA_MAX, 1); /* or each thread would keep what the largest document took */
    signal(SIGPIPE, SIG_IGN);
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, NULL); /* for the server's threads to inherit */

    struct server *server = server_new(&site, fd_take(&fd), address_is_loopback(argv[2]), err);
    if (!server)
        return -1;
    printf("The page is at http://%s/, and the metrics are at http://%s/metrics.\n", place, place);
    if (!address_is_loopback(argv[2]))
        puts("Anyone who can reach that port can see them, with no password.");
    fflush(stdout);
    catch_stop(&signals);
    sample(&site);
    server_free(server);
    return 0;
}

int main(int argc, char **argv)
{
    AUTO(error) err = {0};

    return run(argc, argv, &err) < 0 ? tell_failure(err.text) : 0;
}
