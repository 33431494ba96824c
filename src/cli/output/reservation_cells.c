#include "cli/output/reservation_cells.h"

#include "base/str.h"
#include "model/hostlist.h"

#define HOUR_MS (INT64_C(3600) * 1000)

const struct recurrence recurrences[] = {
    {"HOURLY", HOUR_MS}, {"DAILY", 24 * HOUR_MS}, {"WEEKLY", HOUR_MS * 24 * 7}, {0}};

char *cell_reservation_name(const struct row *row)
{
    return str_copy(ROW_RESERVATION->name);
}

char *cell_reservation_state(const struct row *row)
{
    int64_t now_ms = row->view->now_ms;

    return str_copy(reservation_next_ms(ROW_RESERVATION, now_ms) <= now_ms ? "ACTIVE" : "INACTIVE");
}

char *cell_reservation_nodes(const struct row *row)
{
    return hostlist_compress(&ROW_RESERVATION->nodes);
}

int64_t cell_reservation_start_ms(const struct row *row)
{
    return ROW_RESERVATION->start_ms;
}

int64_t cell_reservation_end_ms(const struct row *row)
{
    return ROW_RESERVATION->end_ms;
}

int64_t cell_reservation_length_s(const struct row *row)
{
    return (ROW_RESERVATION->end_ms - ROW_RESERVATION->start_ms) / 1000;
}
