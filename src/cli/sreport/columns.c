#include "cli/sreport/columns.h"

#include <pwd.h>

#include "base/str.h"

#define CELL_OF_ROW ((const struct report_cell *)row->item)
#define LINE (CELL_OF_ROW->line)

// clang-format off
static const struct time_unit units[] = {
    {"Minutes", "Minutes", 60000},
    {"MinPer",  "Minutes/Percentage of Total", 60000, true},
    {"Hours",   "Hours", 3600000},
    {"HourPer", "Hours/Percentage of Total", 3600000, true},
    {"Seconds", "Seconds", 1000},
    {"SecPer",  "Seconds/Percentage of Total", 1000, true},
    {"Percent", "Percentage of Total", 0, true},
};
// clang-format on

const struct time_unit *time_unit_find(const char *text)
{
    for (size_t i = 0; *text && i < COUNT_OF(units); i++)
        if (strncasecmp(units[i].name, text, strlen(text)) == 0)
            return &units[i];
    return NULL;
}

static char *time_of(const struct report_cell *cell, double ms)
{
    const struct time_unit *unit = cell->unit;
    double percentage = cell->capacity_ms > 0 ? 100 * ms / cell->capacity_ms : 0;

    if (!unit->ms)
        return str_format("%.2f%%", percentage);
    if (unit->with_percentage)
        return str_format("%.0f(%.2f%%)", ms / (double)unit->ms, percentage);
    return str_format("%.0f", ms / (double)unit->ms);
}

static double used_ms(const struct report_cell *cell)
{
    return (double)tallies_get(&cell->line->unit_ms, cell->tres);
}

static char *proper_name(const struct row *row)
{
    const struct passwd *user = LINE->is_user ? getpwuid((uid_t)LINE->uid) : NULL;

    return user && user->pw_gecos ? str_copy_n(user->pw_gecos, strcspn(user->pw_gecos, ",")) : NULL;
}

TEXT_CELL(cluster, str_copy(row->view->cluster.name))
TEXT_CELL(account,
          str_format("%*s%s", CELL_OF_ROW->tree ? LINE->depth : 0, "", LINE->account ?: ""))
TEXT_CELL(login, LINE->is_user ? str_copy(names_user(&row->view->names, LINE->uid)) : NULL)
TEXT_CELL(tres_name, str_copy(CELL_OF_ROW->tres))
TEXT_CELL(used, time_of(CELL_OF_ROW, used_ms(CELL_OF_ROW)))
TEXT_CELL(idle, time_of(CELL_OF_ROW, MAX(CELL_OF_ROW->capacity_ms - used_ms(CELL_OF_ROW), 0)))
TEXT_CELL(reported, time_of(CELL_OF_ROW, CELL_OF_ROW->capacity_ms))

// clang-format off
/* Those with no width are times, and as wide as the longest. */
const struct column sreport_columns[] = {
    {"Accounts",    0, "Account",     account,     .width = 15},
    {"Allocated",   0, "Allocated",   used},
    {"Cluster",     0, "Cluster",     cluster,     .width = 9},
    {"Idle",        0, "Idle",        idle},
    {"Login",       0, "Login",       login,       .width = 9},
    {"Proper",      0, "Proper Name", proper_name, .width = 15},
    {"Reported",    0, "Reported",    reported},
    {"TresName",    0, "TRES Name",   tres_name,   .width = 14},
    {"Used",        0, "Used",        used},

    /* None of these is recorded. They keep the others in their places, for scripts. */
    {"Down",        0, "Down"},
    {"Energy",      0, "Energy",      .width = 8},
    {"Planned",     0, "Planned"},
    {"PlannedDown", 0, "PLND Down"},
    {0},
};
// clang-format on
