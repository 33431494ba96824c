#pragma once

#include "cli/output/listing.h"

/* The lines as they are printed, with `end` in place of each newline. */
static inline char *listed(const struct listing *listing, char end)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);

    listing_print(listing, false, out);
    fclose(out);
    for (char *c = text; (c = strchr(c, '\n'));)
        *c = end;
    return text;
}
