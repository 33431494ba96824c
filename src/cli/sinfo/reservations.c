#include "cli/sinfo/reservations.h"

#include <stdio.h>

#include "base/str.h"
#include "cli/output/listing.h"
#include "cli/output/reservation_cells.h"

static const struct column columns[] = {
    {NULL, 'n', "RESV_NAME", cell_reservation_name},
    {NULL, 't', "STATE", cell_reservation_state},
    {NULL, 'S', "START_TIME", .number = cell_reservation_start_ms, AS_STAMP},
    {NULL, 'e', "END_TIME", .number = cell_reservation_end_ms, AS_STAMP},
    {NULL, 'l', "DURATION", .number = cell_reservation_length_s, AS_CLOCK},
    {NULL, 'N', "NODELIST", cell_reservation_nodes},
    {0},
};

int reservations_print(struct client *client, struct view *view, bool with_header,
                       struct error *err)
{
    AUTO(reservation_list) list = {0};
    size_t width = strlen(columns->header);

    if (client_call(client, MSG_GET_RESERVATIONS, NULL, MSG_RESERVATIONS, &list, err) < 0)
        return -1;
    vec_each (reservation, &list.all)
        width = MAX(width, strlen(reservation->name));

    AUTO_FREE char *format = str_format("%%%zun  %%.8t  %%.19S  %%.19e  %%.11l  %%N", width);
    AUTO(table) table = table_from_letters(columns, format);
    AUTO(listing) listing = {&table, &(struct order){0}};
    vec_each (reservation, &list.all)
        listing_add(&listing, &(struct row){view, .item = reservation});
    if (list.all.count)
        listing_print(&listing, with_header, stdout);
    else
        puts("No reservations in the system");
    return 0;
}
