/* Hosts' IP addresses, as text. Only address_resolve() asks DNS. */
#pragma once

#include "base/mem.h"

/* Whether it has the form of a host's name or of a numeric address. */
bool address_is_host(const char *text);
bool address_is_numeric(const char *text);
/* Whether it stands for every interface: `*`, 0.0.0.0 or `::`. */
bool address_is_wildcard(const char *text);
bool address_is_loopback(const char *text);

/*
 * Parses HOST, HOST:PORT, [IPV6]:PORT or a bare IPv6 address; HOST may be `*`. Returns the host, or
 * NULL if the text is malformed. `port` is left alone if there is none.
 */
char *address_split(const char *text, int64_t *port);
/* The reverse. */
char *address_join(const char *host, int64_t port);

/* The first numeric address of a host, IPv4 before IPv6; or NULL. It can block. */
char *address_resolve(const char *host);

/* The two ends of a TCP connection; NULL for any other descriptor. */
char *address_of_socket(int fd);
char *address_of_peer(int fd);

bool address_is_own(const char *address);
/* This host's first that others could reach, IPv4 before IPv6; failing that, 127.0.0.1. */
char *address_guess_own(void);
