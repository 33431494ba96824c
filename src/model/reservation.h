/* Nodes that are set aside for a time: for some users, or for maintenance. */
#pragma once

#include "base/record.h"

struct node_reservation {
    char *name; /* NULL in a request for a new one: the controller makes one up */
    int64_t start_ms;
    int64_t end_ms;
    int64_t period_ms; /* it comes again after so long: Flags=DAILY and so on; or 0 */
    struct strv nodes;
    int64_t node_count; /* in a request with no `nodes`: the controller chooses so many; 0: all */
    char *partition;    /* to choose them from, or NULL */
    struct strv users;  /* to show */
    struct ints uids;
    struct strv accounts;
    bool maintenance; /* it may overlap others */
    bool ignore_jobs; /* and running jobs */
    char *comment;
};
RECORD(node_reservation);

struct node_reservations {
    VEC_OF(struct node_reservation);
};

struct reservation_list {
    struct node_reservations all;
};
RECORD(reservation_list);

enum reservation_change {
    RESERVATION_CREATE,
    RESERVATION_REPLACE,
    RESERVATION_DELETE,
};

struct reservation_request {
    enum reservation_change change;
    struct node_reservation reservation;
};
RECORD(reservation_request);

/* The start of its first turn that ends after `from_ms`, or INT64_MAX if there is none. */
int64_t reservation_next_ms(const struct node_reservation *reservation, int64_t from_ms);
