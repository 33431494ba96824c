#include "model/reservation.h"

static const char *const reservation_changes[] = {"create", "replace", "delete", NULL};

// clang-format off
SCHEMA(node_reservation,
    FIELD(node_reservation, name),
    FIELD(node_reservation, start_ms),
    FIELD(node_reservation, end_ms),
    FIELD(node_reservation, period_ms),
    FIELD(node_reservation, nodes),
    FIELD(node_reservation, node_count),
    FIELD(node_reservation, partition),
    FIELD(node_reservation, users),
    FIELD(node_reservation, uids),
    FIELD(node_reservation, accounts),
    FIELD(node_reservation, maintenance),
    FIELD(node_reservation, ignore_jobs),
    FIELD(node_reservation, comment));

SCHEMA(reservation_list,
    LIST_FIELD(reservation_list, all, node_reservation));

SCHEMA(reservation_request,
    ENUM_FIELD(reservation_request, change, reservation_changes),
    RECORD_FIELD(reservation_request, reservation, node_reservation));
// clang-format on

int64_t reservation_next_ms(const struct node_reservation *reservation, int64_t from_ms)
{
    int64_t period_ms = reservation->period_ms;

    if (reservation->end_ms > from_ms)
        return reservation->start_ms;
    if (!period_ms)
        return INT64_MAX;
    return reservation->start_ms + ((from_ms - reservation->end_ms) / period_ms + 1) * period_ms;
}
