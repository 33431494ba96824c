/* CURVE's keys, written in hexadecimal, and the tokens that carry them. */
#pragma once

#include "base/error.h"
#include "base/record.h"

enum {
    KEY_BYTES = 32,
    KEY_DIGITS = 2 * KEY_BYTES,
};

/* Both give NULL, with `err` set, if ZeroMQ was built without CURVE or `secret` is no key. */
char *key_new_secret(struct error *err);
char *key_public(const char *secret, struct error *err);

bool key_is_valid(const char *key);
char *key_format(const uint8_t bytes[KEY_BYTES]);
/* `option` is one of ZMQ_CURVE_*KEY, and `key` is valid. */
void key_set(void *socket, int option, const char *key);

/*
 * All that it takes to reach a controller. A token is one of these, with a key of its own that is
 * good for nothing but joining; the controller keeps only the public half.
 */
struct ticket {
    char *host;
    int64_t port;
    char *controller_key;
    char *secret_key;
};
RECORD(ticket);

bool ticket_is_valid(const struct ticket *ticket);
/* As one word that no shell needs quoted. */
char *ticket_format(const struct ticket *ticket);
int ticket_parse(const char *token, struct ticket *ticket, struct error *err);
