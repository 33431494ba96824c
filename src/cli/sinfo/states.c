#include "cli/sinfo/states.h"

#include <errno.h>
#include <string.h>

#include "base/buf.h"
#include "cli/output/node_cells.h"
#include "cli/output/node_state.h"

/* What can be true of a node. The first bits are for its base. */
enum {
    IS_UNKNOWN = 1 << BASE_UNKNOWN,
    IS_DOWN = 1 << BASE_DOWN,
    IS_IDLE = 1 << BASE_IDLE,
    IS_ALLOCATED = 1 << BASE_ALLOCATED, /* a mixed one is too */
    IS_MIXED = 1 << BASE_MIXED,
    IS_COMPLETING = 1 << BASE_COUNT,
    IS_DRAIN = IS_COMPLETING << 1,
    IS_DRAINED = IS_DRAIN << 1,
    IS_DRAINING = IS_DRAINED << 1,
    IS_SILENT = IS_DRAINING << 1,
    IS_RESERVED = IS_SILENT << 1,
    IN_MAINTENANCE = IS_RESERVED << 1,
    HAS_REASON = IN_MAINTENANCE << 1,
    ALWAYS = HAS_REASON << 1,
    NEVER = ALWAYS << 1,
};

const struct node_states node_states_with_reason = {HAS_REASON};

/* What -t takes, or the start of it. The states that no node has here select nothing. */
// clang-format off
static const struct {
    const char *word;
    unsigned trait;
} words[] = {
    {"all", ALWAYS},
    {"allocated", IS_ALLOCATED},
    {"completing", IS_COMPLETING},
    {"down", IS_DOWN},
    {"drain", IS_DRAIN},
    {"drained", IS_DRAINED},
    {"draining", IS_DRAINING},
    {"drng", IS_DRAINING},
    {"idle", IS_IDLE},
    {"mixed", IS_MIXED},
    {"maint", IN_MAINTENANCE},
    {"no_respond", IS_SILENT},
    {"reserved", IS_RESERVED},
    {"resv", IS_RESERVED},
    {"unknown", IS_UNKNOWN},
    {"blocked"}, {"cloud"}, {"fail"}, {"futr"}, {"future"}, {"npc"}, {"perfctrs"},
    {"planned"}, {"power_down"}, {"powered_down"}, {"powering_down"}, {"powering_up"},
    {"reboot_issued"}, {"reboot_requested"},
};
// clang-format on

static unsigned traits_of(const struct node_status *status)
{
    struct node_state state = node_state_of(status);
    AUTO_FREE char *reason = cell_node_reason(&(struct row){.node = status});
    unsigned traits = ALWAYS | 1U << state.base;

    if (state.base == BASE_MIXED)
        traits |= IS_ALLOCATED;
    if (state.completing)
        traits |= IS_COMPLETING;
    if (state.drain)
        traits |= IS_DRAIN | (node_state_is_busy(state) ? IS_DRAINING : IS_DRAINED);
    if (state.reserved)
        traits |= IS_RESERVED;
    if (state.in_maintenance)
        traits |= IN_MAINTENANCE;
    if (state.silent)
        traits |= IS_SILENT;
    return reason ? traits | HAS_REASON : traits;
}

bool node_states_match(struct node_states states, const struct node_status *status)
{
    unsigned met = traits_of(status) & states.traits;

    return met == states.traits || (met && !states.needs_all);
}

static int add_word(struct node_states *states, const char *word, struct error *err)
{
    AUTO(buf) valid = {0};

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strncasecmp(words[i].word, word, strlen(word)) == 0) {
            states->traits |= words[i].trait ?: NEVER;
            return 0;
        }
        buf_separate(&valid, ",");
        buf_add_str(&valid, words[i].word);
    }
    return error_set(err, ERANGE, "Bad state string: \"%s\"\nvalid states: %s", word, valid.data);
}

int node_states_parse(struct node_states *states, const char *text, struct error *err)
{
    struct node_states parsed = {.needs_all = strchr(text, '&')};
    AUTO(strv) given = {0};

    strv_split(&given, text, ",&");
    vec_each (word, &given)
        if (add_word(&parsed, *word, err) < 0)
            return -1;
    *states = parsed;
    return 0;
}
