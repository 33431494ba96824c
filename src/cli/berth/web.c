/* `berth web`: reads the options, and becomes berth-web. */
#include <errno.h>

#include "cli/berth/place.h"
#include "cli/berth/subcommands.h"
#include "cli/say.h"
#include "cli/setters.h"
#include "os/address.h"
#include "os/spawn.h"

#define DEFAULT_LISTEN "127.0.0.1:6880"

struct web_request {
    struct place place;
    char *address;
    int64_t port;
};

static void web_request_done(struct web_request *request)
{
    place_done(&request->place);
    free(request->address);
}

static int set_listen(void *target, const char *value, struct error *err)
{
    struct web_request *request = target;
    AUTO_FREE char *host = address_split(value, &request->port);

    /* The resolver would take a bare port for an address. */
    if (!host || str_to_int(host, 0, INT64_MAX, &(int64_t){0}))
        return error_set(err, ERANGE,
                         "--listen takes ADDR:PORT, such as " DEFAULT_LISTEN ", and not '%s'",
                         value);
    str_move(&request->address, str_equal(host, "*") ? str_copy("0.0.0.0") : address_resolve(host));
    return request->address ? 0 : error_set(err, ERANGE, "--listen: no host is called '%s'", host);
}

static const struct command_line command_line = {
    .usage = "berth web [--listen ADDR:PORT] [--dir DIR]",
    .summary = "Serve a read-only page of the GPUs and the queue, and Prometheus's /metrics.\n"
               "Both show only what every user may see. Started as root, it runs as nobody.",
    .examples = "  berth web\n"
                "  berth web --listen '*:6880'\n",
    .rows = (const struct option_row[]){{"listen", 0, "ADDR:PORT", set_listen,
                                         "where to serve (default: " DEFAULT_LISTEN ")"},
                                        DIR_OPTION,
                                        {0}},
    .is_berth = true,
};

int berth_web_main(int argc, char **argv)
{
    AUTO(web_request) request = {0};
    AUTO(error) err = {0};

    set_listen(&request, DEFAULT_LISTEN, NULL);
    if (!place_parse(&command_line, argc, argv, &request.place, true))
        return 1;

    AUTO_FREE char *run_dir = place_run_dir(&request.place), *port = str_of_int(request.port);
    spawn_become_own("berth-web", (const char *[]){run_dir, request.address, port, NULL}, &err);
    return say_error("%s", err.text);
}
