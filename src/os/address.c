#include "os/address.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <ifaddrs.h>
#include <inttypes.h>
#include <linux/if.h>
#include <netdb.h>

#include "base/str.h"
#include "base/strv.h"

enum {
    HOST_MAX_BYTES = 253
};

bool address_is_numeric(const char *text)
{
    struct in6_addr binary;

    return text && inet_pton(strchr(text, ':') ? AF_INET6 : AF_INET, text, &binary) == 1;
}

bool address_is_host(const char *text)
{
    if (!text || !*text || strlen(text) > HOST_MAX_BYTES)
        return false;
    for (const char *c = text; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("._-", *c))
            return address_is_numeric(text);
    return true;
}

bool address_is_wildcard(const char *text)
{
    return str_equal(text, "*") || str_equal(text, "0.0.0.0") || str_equal(text, "::");
}

bool address_is_loopback(const char *text)
{
    return str_equal(text, "::1") || (address_is_numeric(text) && str_after(text, "127."));
}

char *address_split(const char *text, int64_t *port)
{
    bool bracketed = *text == '[';
    size_t length = strcspn(text + bracketed, bracketed ? "]" : ":");
    AUTO_FREE char *host = str_copy_n(text + bracketed, length);
    const char *rest = bracketed ? str_after(text + 1 + length, "]") : text + length;

    if (address_is_numeric(text))
        return str_copy(text);
    if (!rest || !(address_is_host(host) || str_equal(host, "*")) ||
        (*rest && (*rest != ':' || !str_to_int(rest + 1, 1, UINT16_MAX, port))))
        return NULL;
    return TAKE(host);
}

char *address_join(const char *host, int64_t port)
{
    return str_format(strchr(host, ':') ? "[%s]:%" PRId64 : "%s:%" PRId64, host, port);
}

static char *format(const struct sockaddr *address)
{
    const struct in_addr *v4 = &((const struct sockaddr_in *)address)->sin_addr;
    const struct in6_addr *v6 = &((const struct sockaddr_in6 *)address)->sin6_addr;
    char text[INET6_ADDRSTRLEN];

    if (address->sa_family == AF_INET)
        return str_copy(inet_ntop(AF_INET, v4, text, sizeof text));
    if (address->sa_family != AF_INET6)
        return NULL;
    if (IN6_IS_ADDR_V4MAPPED(v6))
        return str_copy(inet_ntop(AF_INET, &v6->s6_addr32[3], text, sizeof text));
    return str_copy(inet_ntop(AF_INET6, v6, text, sizeof text));
}

static char *resolve(const char *host, int family)
{
    struct addrinfo *found;

    if (getaddrinfo(host, NULL, &(struct addrinfo){.ai_family = family}, &found) != 0)
        return NULL;

    char *address = format(found->ai_addr);
    freeaddrinfo(found);
    return address;
}

char *address_resolve(const char *host)
{
    return address_is_numeric(host) ? str_copy(host) : resolve(host, AF_INET) ?: resolve(host, AF_INET6);
}

/* `ask` is getsockname() or getpeername(). */
static char *end_of(int fd, __typeof__(getsockname) *ask)
{
    struct sockaddr_storage address = {0};

    ask(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    return format((struct sockaddr *)&address);
}

char *address_of_socket(int fd)
{
    return end_of(fd, getsockname);
}

char *address_of_peer(int fd)
{
    return end_of(fd, getpeername);
}

/* Those of the interfaces that have all these flags. */
static struct strv own_addresses(unsigned flags)
{
    struct strv addresses = {0};
    struct ifaddrs *all = NULL;

    getifaddrs(&all);
    for (const struct ifaddrs *each = all; each; each = each->ifa_next) {
        AUTO_FREE char *address = each->ifa_addr ? format(each->ifa_addr) : NULL;

        if (address && (each->ifa_flags & flags) == flags)
            strv_add(&addresses, address);
    }
    freeifaddrs(all);
    return addresses;
}

bool address_is_own(const char *address)
{
    AUTO(strv) addresses = own_addresses(IFF_UP);

    return strv_contains(&addresses, address);
}

char *address_guess_own(void)
{
    AUTO(strv) addresses = own_addresses(IFF_UP | IFF_RUNNING);
    const char *v6 = NULL;

    vec_each (address, &addresses) {
        bool is_v4 = !strchr(*address, ':');

        if (address_is_loopback(*address) || str_after(*address, "fe80:"))
            continue;
        if (is_v4)
            return str_copy(*address);
        v6 = v6 ?: *address;
    }
    return str_copy(v6 ?: "127.0.0.1");
}
