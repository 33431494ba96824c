#include "net/keys.h"

#include <errno.h>
#include <inttypes.h>
#include <zmq.h>

#include "base/buf.h"
#include "base/str.h"
#include "os/address.h"

#define DIGITS "0123456789abcdef"
#define TOKEN_PREFIX "berth1:"

enum {
    Z85_SIZE = KEY_BYTES * 5 / 4 + 1
};

// clang-format off
SCHEMA(ticket,
    FIELD(ticket, host),
    FIELD(ticket, port),
    FIELD(ticket, controller_key),
    FIELD(ticket, secret_key));
// clang-format on

bool key_is_valid(const char *key)
{
    return key && strlen(key) == KEY_DIGITS && strspn(key, DIGITS) == KEY_DIGITS;
}

char *key_format(const uint8_t bytes[KEY_BYTES])
{
    struct buf text = {0};

    for (int i = 0; i < KEY_BYTES; i++)
        buf_printf(&text, "%02x", bytes[i]);
    return buf_take(&text);
}

static void parse_key(const char *key, uint8_t bytes[KEY_BYTES])
{
    for (int i = 0; i < KEY_BYTES; i++, key += 2)
        bytes[i] = (uint8_t)strtoul((char[]){key[0], key[1], '\0'}, NULL, 16);
}

/* `status` is that of the call which made it. */
static char *from_z85(int status, const char *z85, struct error *err)
{
    uint8_t bytes[KEY_BYTES];

    if (status == 0 && zmq_z85_decode(bytes, z85))
        return key_format(bytes);
    error_set(err, ENOTSUP, "cannot make a key: %s\nBerth needs a ZeroMQ that has CURVE.",
              zmq_strerror(errno));
    return NULL;
}

char *key_new_secret(struct error *err)
{
    char public[Z85_SIZE], secret[Z85_SIZE];

    return from_z85(zmq_curve_keypair(public, secret), secret, err);
}

char *key_public(const char *secret, struct error *err)
{
    char public_z85[Z85_SIZE], secret_z85[Z85_SIZE];
    uint8_t bytes[KEY_BYTES];

    if (!key_is_valid(secret)) {
        error_set(err, EINVAL, "a key must be %d hexadecimal digits", KEY_DIGITS);
        return NULL;
    }
    parse_key(secret, bytes);
    zmq_z85_encode(secret_z85, bytes, KEY_BYTES);
    return from_z85(zmq_curve_public(public_z85, secret_z85), public_z85, err);
}

void key_set(void *socket, int option, const char *key)
{
    uint8_t bytes[KEY_BYTES];

    parse_key(key, bytes);
    zmq_setsockopt(socket, option, bytes, KEY_BYTES);
}

bool ticket_is_valid(const struct ticket *ticket)
{
    return address_is_host(ticket->host) && ticket->port > 0 && ticket->port <= UINT16_MAX &&
           key_is_valid(ticket->controller_key) && key_is_valid(ticket->secret_key);
}

char *ticket_format(const struct ticket *ticket)
{
    return str_format(TOKEN_PREFIX "%s:%" PRId64 ":%s:%s", ticket->host, ticket->port,
                      ticket->controller_key, ticket->secret_key);
}

/* From the right, because an IPv6 address has colons of its own. */
static const char *cut_last_part(char *text)
{
    char *colon = strrchr(text, ':');

    if (!colon)
        return "";
    *colon = '\0';
    return colon + 1;
}

int ticket_parse(const char *token, struct ticket *ticket, struct error *err)
{
    AUTO(ticket) parsed = {str_copy(str_after(token, TOKEN_PREFIX) ?: "")};

    parsed.secret_key = str_copy(cut_last_part(parsed.host));
    parsed.controller_key = str_copy(cut_last_part(parsed.host));
    if (!str_to_int(cut_last_part(parsed.host), 1, UINT16_MAX, &parsed.port) ||
        !ticket_is_valid(&parsed))
        return error_set(err, EINVAL,
                         "that is not a join token, or not the whole of one\n"
                         "`berth token` on the controller's host prints one, as one word that "
                         "starts with " TOKEN_PREFIX);
    *ticket = TAKE(parsed);
    return 0;
}
