/* `scontrol show reservation`. */
#include <stdio.h>

#include "base/str.h"
#include "cli/output/reservation_cells.h"
#include "cli/scontrol/sheet.h"
#include "cli/scontrol/words.h"

static int64_t count_cpus(const struct row *row, bool by_core)
{
    int64_t count = 0;

    vec_each (name, &ROW_RESERVATION->nodes) {
        const struct node_status *status = view_find_node(row->view, *name);
        const struct inventory *inventory = status ? &status->node.inventory : NULL;

        if (inventory)
            count += inventory->cpus / (by_core ? MAX(inventory->cpus_per_core, 1) : 1);
    }
    return count;
}

static char *flags(const struct row *row)
{
    AUTO(strv) words = {0};

    if (ROW_RESERVATION->maintenance)
        strv_add(&words, "MAINT");
    if (ROW_RESERVATION->ignore_jobs)
        strv_add(&words, "IGNORE_JOBS");
    for (const struct recurrence *recurrence = recurrences; recurrence->flag; recurrence++)
        if (recurrence->period_ms == ROW_RESERVATION->period_ms)
            strv_add(&words, recurrence->flag);
    return strv_join(&words, ",");
}

static char *list_of(const struct strv *names)
{
    return names->count ? strv_join(names, ",") : NULL;
}

TEXT_CELL(users, list_of(&ROW_RESERVATION->users))
TEXT_CELL(accounts, list_of(&ROW_RESERVATION->accounts))
TEXT_CELL(partition, str_copy(ROW_RESERVATION->partition))
TEXT_CELL(comment, str_copy(ROW_RESERVATION->comment))
NUMBER_CELL(node_count, (int64_t)ROW_RESERVATION->nodes.count)
NUMBER_CELL(cores, count_cpus(row, true))
NUMBER_CELL(cpus, count_cpus(row, false))

// clang-format off
static const struct column columns[] = {
    ITEM("ReservationName=", cell_reservation_name),
    ITEM(" StartTime=", .number = cell_reservation_start_ms, AS_STAMP),
    ITEM(" EndTime=", .number = cell_reservation_end_ms, AS_STAMP),
    ITEM(" Duration=", .number = cell_reservation_length_s, AS_CLOCK),
    ITEM("\nNodes=", cell_reservation_nodes),
    ITEM(" NodeCnt=", .number = node_count),
    ITEM(" CoreCnt=", .number = cores),
    ITEM(" Features=(null) PartitionName=", partition, .unset = "(null)"),
    ITEM(" Flags=", flags),
    ITEM("\nTRES=cpu=", .number = cpus),
    ITEM("\nUsers=", users, .unset = "(null)"),
    ITEM(" Groups=(null) Accounts=", accounts, .unset = "(null)"),
    ITEM(" Licenses=(null) State=", cell_reservation_state),
    FIXED(" BurstBuffer=(null)\nMaxStartDelay=(null)"),
    ITEM("\nComment=", comment),
    {0},
};
// clang-format on

int scontrol_show_reservations(struct scontrol *scontrol, char *const *args)
{
    AUTO(reservation_list) list = {0};
    AUTO(error) err = {0};
    bool found = false;

    if (scontrol_load_cluster(scontrol, NULL, "slurm_load_reservations") < 0)
        return 1;
    if (client_call(&scontrol->client, MSG_GET_RESERVATIONS, NULL, MSG_RESERVATIONS, &list, &err) <
        0)
        return scontrol_fail("slurm_load_reservations error: %s", err.text);
    vec_each (reservation, &list.all) {
        AUTO(buf) sheet = {0};

        if (args[0] && !str_equal(args[0], reservation->name))
            continue;
        sheet_add(&sheet, columns, &(struct row){&scontrol->view, .item = reservation});
        sheet_print(&sheet, scontrol->one_line);
        found = true;
    }
    if (!found && args[0])
        return scontrol_not_found("Reservation", args[0]);
    if (!found)
        puts("No reservations in the system");
    return 0;
}
