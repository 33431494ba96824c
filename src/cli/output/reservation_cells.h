/* What scontrol and sinfo show of a reservation, which is a row's item. */
#pragma once

#include "cli/output/row.h"

#define ROW_RESERVATION ((const struct node_reservation *)row->item)

/* The flags that make one come again. The last has no name. */
extern const struct recurrence {
    const char *flag;
    int64_t period_ms;
} recurrences[];

char *cell_reservation_name(const struct row *row);
char *cell_reservation_state(const struct row *row);
char *cell_reservation_nodes(const struct row *row);
int64_t cell_reservation_start_ms(const struct row *row);
int64_t cell_reservation_end_ms(const struct row *row);
int64_t cell_reservation_length_s(const struct row *row);
