/* Join tokens, and what goes with them: addresses, patterns of names, and the way to an srun. */
#include "base/str.h"
#include "fuzz.h"
#include "model/member.h"
#include "net/keys.h"
#include "os/address.h"
#include "proto/srun.h"

static void check_ticket(const char *input)
{
    AUTO(ticket) ticket = {0}, again = {0};

    if (ticket_parse(input, &ticket, NULL) < 0)
        return;

    AUTO_FREE char *text = ticket_format(&ticket);
    assert(ticket_parse(text, &again, NULL) == 0);
    assert_same_records(&ticket_schema, &ticket, &again);
    assert(!strpbrk(text, " \t\n\"'`$;&|<>()\\/")); /* no shell needs it quoted */
}

static void check_address(const char *input)
{
    int64_t port = 1, same_port = 0;
    AUTO_FREE char *host = address_split(input, &port);
    AUTO_FREE char *joined = host ? address_join(host, port) : NULL;
    AUTO_FREE char *same_host = host ? address_split(joined, &same_port) : NULL;

    assert(!host || (str_equal(host, same_host) && port == same_port));
}

static void check_names(const char *input)
{
    struct token token = {.names = (char *)input};

    if (token_check(&token, NULL) == 0 && !strpbrk(input, "[, \t\n"))
        assert(token_admits_name(&token, input));
}

static void check_contact(const char *input)
{
    AUTO(contact) contact = {0}, again = {0};

    if (contact_parse(&contact, input, NULL) < 0)
        return;

    AUTO_FREE char *text = contact_format(&contact);
    assert(*contact.socket == '@' && contact_parse(&again, text, NULL) == 0);
    assert_same_records(&contact_schema, &contact, &again);
}

static void run(const char *input, size_t length)
{
    check_ticket(input);
    check_address(input);
    check_names(input);
    check_contact(input);
}

const struct fuzzer token_fuzzer = {"token", run, "berth1: :: ]: %eth0 ::ffff: 127.0.0.1 * @"};
