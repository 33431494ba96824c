#include "cli/sinfo/states.h"

#include <errno.h>
#include <string.h>

#include "base/buf.h"
#include "cli/output/node_cells.h"

#define IS(state) (1U << NODE_##state)

/* A node is down only because it does not respond, which the star says. */
const struct node_state_names node_state_names[NODE_STATE_COUNT] = {
    [NODE_DOWN] = {"down*", "down*", "down+not_responding"},
    [NODE_COMPLETING] = {"comp", "completing", "mixed+completing"},
    [NODE_MIXED] = {"mix", "mixed", "mixed"},
    [NODE_ALLOCATED] = {"alloc", "allocated", "allocated"},
    [NODE_IDLE] = {"idle", "idle", "idle"},
};

/* What -t takes, or the start of it. The states that no node has here select nothing. */
// clang-format off
static const struct {
    const char *word;
    unsigned states;
} words[] = {
    {"all", ~0U},
    {"allocated", IS(ALLOCATED) | IS(MIXED)},
    {"completing", IS(COMPLETING)},
    {"down", IS(DOWN)},
    {"idle", IS(IDLE)},
    {"mixed", IS(MIXED)},
    {"no_respond", IS(DOWN)},
    {"blocked"}, {"cloud"}, {"drain"}, {"drained"}, {"draining"}, {"fail"}, {"futr"}, {"future"},
    {"maint"}, {"npc"}, {"perfctrs"}, {"planned"}, {"power_down"}, {"powered_down"},
    {"powering_down"}, {"powering_up"}, {"reboot_issued"}, {"reboot_requested"}, {"reserved"},
    {"resv"}, {"unknown"},
};
// clang-format on

enum node_state node_state_of(const struct node_status *status)
{
    if (status->down_reason)
        return NODE_DOWN;
    if (status->completing)
        return NODE_COMPLETING;
    switch (node_load_of(status)) {
    case LOAD_IDLE:
        return NODE_IDLE;
    case LOAD_MIXED:
        return NODE_MIXED;
    default:
        return NODE_ALLOCATED;
    }
}

static int parse_word(unsigned *states, const char *word, struct error *err)
{
    AUTO(buf) valid = {0};

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strncasecmp(words[i].word, word, strlen(word)) == 0) {
            *states = words[i].states;
            return 0;
        }
        buf_separate(&valid, ",");
        buf_add_str(&valid, words[i].word);
    }
    return error_set(err, ERANGE, "Bad state string: \"%s\"\nvalid states: %s", word, valid.data);
}

int node_states_parse(unsigned *states, const char *text, struct error *err)
{
    bool needs_all = strchr(text, '&');
    unsigned result = needs_all ? ~0U : 0, one;
    AUTO(strv) given = {0};

    strv_split(&given, text, ",&");
    vec_each (word, &given) {
        if (parse_word(&one, *word, err) < 0)
            return -1;
        result = needs_all ? result & one : result | one;
    }
    *states = result;
    return 0;
}
