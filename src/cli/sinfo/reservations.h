/* sinfo -T. */
#pragma once

#include "cli/output/row.h"

int reservations_print(struct client *client, struct view *view, bool with_header,
                       struct error *err);
