#include "controller/port.h"

#include <errno.h>

#include "base/log.h"
#include "base/str.h"
#include "os/address.h"
#include "os/file.h"
#include "os/host.h"

struct port {
    struct controller *controller;
    struct hub *hub;
    char *secret_key;
    char *public_key;
    int64_t number; /* 0 while it is closed */
    char *own_address;
    bool guessed;      /* it listens on every interface, and no other host has connected yet */
    bool everywhere;   /* it listens on every interface */
    struct error shut; /* why it could not be opened */
};

static int load_key(struct port *port, struct error *err)
{
    AUTO_FREE char *path = str_format("%s/controller.key", port->controller->layout.state_dir);

    if (!(port->secret_key = file_read(path, err))) {
        if (err->code != ENOENT || !(port->secret_key = key_new_secret(err)) ||
            file_replace(path, port->secret_key, 0600, true, err) < 0)
            return -1;
        error_done(err);
    }
    if ((port->public_key = key_public(port->secret_key, err)))
        return 0;
    error_wrap(err, "%s", path);
    return error_hint(err, "Restore it, or remove it and join every host again.");
}

static void set_own_address(struct port *port, const char *address)
{
    AUTO(error) err = {0};

    str_set(&port->own_address, address);
    if (layout_write_address(&port->controller->layout, address, &err) < 0)
        log_error("%s", err.text);
}

static int open_port(struct port *port, const char *host, int64_t number, struct error *err)
{
    const char *configured = core_config(port->controller->core)->settings.controller_address;
    AUTO_FREE char *place = address_join(host, number), *guess = address_guess_own();

    if (hub_listen(port->hub, host, number, port->secret_key, err) < 0)
        return -1;
    log_info("other hosts can join at %s", place);
    port->number = number;
    port->everywhere = address_is_wildcard(host);
    port->guessed =
        port->everywhere && (!address_is_own(configured) || address_is_loopback(configured));
    set_own_address(port, port->guessed ? guess : port->everywhere ? configured : host);
    return 0;
}

static bool names_other_hosts(const struct config *config, const char *own_name)
{
    return config->nodes.count > (config_find_node(config, own_name) ? 1 : 0);
}

/* It is not what was asked for, so a failure does not stop the cluster. */
void port_follow_config(struct port *port)
{
    const struct controller *controller = port->controller;
    const struct config *config = core_config(controller->core);

    if (port->number || controller->listen || !names_other_hosts(config, controller->own_name))
        return;
    error_done(&port->shut);
    if (open_port(port, "*", config->settings.controller_port, &port->shut) < 0)
        log_error("the other nodes of %s cannot join: %s", config->path, port->shut.text);
}

int port_start(struct controller *controller, struct hub *hub, struct error *err)
{
    struct port *port = controller->port = mem_zeroed(sizeof *port);
    int64_t number = core_config(controller->core)->settings.controller_port;

    *port = (struct port){controller, hub};
    set_own_address(port, NULL);
    if (load_key(port, err) < 0)
        return -1;
    if (!controller->listen || str_equal(controller->listen, "none"))
        return 0;

    AUTO_FREE char *host = address_split(controller->listen, &number);
    if (!host)
        return error_set(err, EINVAL, "cannot listen on '%s': it is not ADDR:PORT",
                         controller->listen);
    if (open_port(port, host, number, err) < 0)
        return error_hint(err, "Give --listen an address of this host and a port that is free.");
    return 0;
}

void port_free(struct port *port)
{
    if (!port)
        return;
    free(port->secret_key);
    free(port->public_key);
    free(port->own_address);
    error_done(&port->shut);
    free(port);
}

const char *port_own_address(const struct port *port)
{
    return port->own_address;
}

bool port_note_reached(struct port *port, const char *address)
{
    if (!port->guessed || !address || address_is_loopback(address))
        return false;
    port->guessed = false;
    if (str_equal(address, port->own_address))
        return false;
    set_own_address(port, address);
    return true;
}

/* A site's nodes know the controller by its configured name, which beats a guess. */
static const char *host_to_dial(const struct port *port)
{
    const char *configured = core_config(port->controller->core)->settings.controller_host;
    AUTO_FREE char *own_name = host_short_name();
    bool is_own = str_equal(configured, own_name) && !str_equal(own_name, "localhost");

    return port->guessed && is_own ? configured : port->own_address;
}

int port_fill_ticket(const struct port *port, const char *host, struct ticket *ticket,
                     struct error *err)
{
    if (!port->number)
        return error_set(err, ENOTCONN,
                         "the controller has no port for other hosts%s%s\nOpen one with `berth "
                         "down` and `berth up --listen ADDR:PORT`; running jobs are not harmed.",
                         port->shut.text ? ": " : "", port->shut.text ?: "");
    if (host && !address_is_host(host))
        return error_set(err, EINVAL, "'%s' is neither a host's name nor an address", host);
    *ticket = (struct ticket){str_copy(host ?: host_to_dial(port)), port->number,
                              str_copy(port->public_key)};
    return 0;
}
