/* `berth token`: makes join tokens, and lists and revokes them and the hosts' keys. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "cli/berth/place.h"
#include "cli/berth/subcommands.h"
#include "cli/output/times.h"
#include "cli/say.h"
#include "cli/setters.h"
#include "client/client.h"
#include "model/hostlist.h"
#include "os/clock.h"

enum {
    SECOND_MS = 1000,
    MINUTE_MS = 60 * SECOND_MS,
    HOUR_MS = 60 * MINUTE_MS,
    DAY_MS = 24 * HOUR_MS,
};

struct token_command {
    struct place place;
    struct token_request token;
    bool shapes_token; /* one of the options for a new one was given */
    bool list;
    struct name_list revoke;
};

static void token_command_done(struct token_command *command)
{
    place_done(&command->place);
    token_request_done(&command->token);
    name_list_done(&command->revoke);
}

static struct token_request *shape(struct token_command *command)
{
    command->shapes_token = true;
    return &command->token;
}

static int parse_role(const char *text, enum role *role, struct error *err)
{
    for (*role = 0; role_names[*role]; ++*role)
        if (str_equal(text, role_names[*role]))
            return 0;
    return error_set(err, ERANGE, "--role is compute or login, not '%s'", text);
}

static int parse_life(const char *text, int64_t *life_ms, struct error *err)
{
    static const int64_t units_ms[UINT8_MAX + 1] = {
        ['s'] = SECOND_MS, ['m'] = MINUTE_MS, ['h'] = HOUR_MS, ['d'] = DAY_MS};
    AUTO_FREE char *digits = str_copy_n(text, strspn(text, "0123456789"));
    const char *unit = text + strlen(digits);
    int64_t unit_ms = units_ms[(uint8_t)*unit], count = 0;

    if (!str_equal(text, "never") &&
        (!unit_ms || unit[1] || !str_to_int(digits, 1, INT32_MAX, &count)))
        return error_set(err, ERANGE,
                         "--expires takes a time such as 90s, 10m, 12h or 7d, or `never`, not '%s'",
                         text);
    *life_ms = count * unit_ms;
    return 0;
}

static int parse_uses(const char *text, int64_t *uses, struct error *err)
{
    *uses = 0;
    if (str_equal(text, "unlimited") || str_to_int(text, 1, INT32_MAX, uses))
        return 0;
    return error_set(err, ERANGE, "--uses takes a number from 1 up, or `unlimited`, not '%s'",
                     text);
}

static int add_names(struct strv *names, const char *list, struct error *err)
{
    if (hostlist_expand(names, list, err) < 0)
        return error_set(err, ERANGE, "%s", err->text);
    return names->count ? 0
                        : error_set(err, ERANGE, "--revoke needs a host's name or a token's id");
}

CHECKED_SETTER(token_command, role, parse_role(value, &shape(request)->role, err))
CHECKED_SETTER(token_command, expires, parse_life(value, &shape(request)->life_ms, err))
CHECKED_SETTER(token_command, uses, parse_uses(value, &shape(request)->max_uses, err))
SETTER(token_command, names, str_set(&shape(request)->names, value))
SETTER(token_command, address, str_set(&shape(request)->host, value))
FLAG_SETTER(token_command, list)
CHECKED_SETTER(token_command, revoke, add_names(&request->revoke.names, value, err))

// clang-format off
static const struct option_row rows[] = {
    {"role",    0, "ROLE",  set_role,    "compute, the default, or login"},
    {"expires", 0, "TIME",  set_expires, "after 24h, unless this says 10m, 7d, `never` or the like"},
    {"uses",    0, "N",     set_uses,    "how many hosts it admits: 1 by default, or `unlimited`"},
    {"names",   0, "NAMES", set_names,   "admit only these, as in gpu[01-64] or 'cpu*'"},
    {"address", 0, "HOST",  set_address, "the controller's name or address, as those hosts know it"},
    {"list",    0, NULL,    set_list,    "list the hosts that have joined, and the tokens"},
    {"revoke",  0, "NAMES", set_revoke,  "revoke these hosts' keys, or the tokens with these ids"},
    DIR_OPTION,
    {0},
};
// clang-format on

static const struct command_line command_line = {
    .usage = "berth token [OPTION]...",
    .summary =
        "Print a token with which `berth join` makes another machine a host of this cluster.\n"
        "Keep it secret. Only an admin can do this, and only on the controller's host.",
    .examples = "  sudo berth token\n"
                "  sudo berth token --names 'gpu[01-64]' --uses unlimited --expires never\n"
                "  sudo berth token --revoke gpu07\n",
    .rows = rows,
    .is_berth = true,
};

static void print_member(const struct member *member, int width, int64_t now_ms)
{
    AUTO_FREE char *joined = times_format_stamp(member->joined_ms, NULL, now_ms);

    printf("%-*s  %-7s  %-7s  %s\n", width, member->name, role_names[member->role],
           member->revoked_ms ? "revoked" : "good", joined);
}

static void print_token(const struct token *token, int width, int64_t now_ms)
{
    AUTO_FREE char *expires = times_format_stamp(token->expires_ms, NULL, now_ms);
    AUTO_FREE char *uses = token->max_uses
                               ? str_format("%" PRId64 "/%" PRId64, token->uses, token->max_uses)
                               : str_format("%" PRId64, token->uses);

    printf("%-*.*s  %-7s  %-7s  %-19s  %-7s  %s\n", width, TOKEN_ID_DIGITS, token->key,
           role_names[token->role], token_fault(token, now_ms) ?: "good",
           token->expires_ms ? expires : "never", uses, token->names ?: "any");
}

static int list(struct client *client, struct error *err)
{
    AUTO(registry) registry = {0};
    int64_t now_ms = clock_wall_ms();
    int width = TOKEN_ID_DIGITS;

    if (client_call(client, MSG_LIST_REGISTRY, NULL, MSG_REGISTRY, &registry, err) < 0)
        return -1;
    vec_each (member, &registry.members)
        width = MAX(width, (int)strlen(member->name));
    printf("%-*s  ROLE     KEY      JOINED\n", width, "HOST");
    vec_each (member, &registry.members)
        print_member(member, width, now_ms);
    printf("\n%-*s  ROLE     STATE    EXPIRES              USES     NAMES\n", width, "TOKEN");
    vec_each (token, &registry.tokens)
        print_token(token, width, now_ms);
    return 0;
}

static int make(struct client *client, const struct token_request *request, struct error *err)
{
    AUTO(notice) token = {0};

    if (client_call(client, MSG_MAKE_TOKEN, request, MSG_NOTICE, &token, err) < 0)
        return -1;
    puts(token.text ?: "");
    return 0;
}

int berth_token_main(int argc, char **argv)
{
    AUTO(token_command) command = {.token = {.life_ms = DAY_MS, .max_uses = 1}};
    AUTO(error) err = {0};

    if (!place_parse(&command_line, argc, argv, &command.place, true))
        return 1;

    bool revokes = command.revoke.names.count;
    if (command.shapes_token + command.list + revokes > 1)
        return say_error(
            "--list and --revoke go neither with each other nor with a new token's options");

    AUTO(client) client = client_open(command.place.dir ? command.place.layout.run_dir : NULL);
    int result = command.list ? list(&client, &err)
                 : revokes ? client_call(&client, MSG_REVOKE, &command.revoke, MSG_OK, NULL, &err)
                           : make(&client, &command.token, &err);
    return result < 0 ? say_error("%s", err.text) : 0;
}
