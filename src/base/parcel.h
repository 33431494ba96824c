/*
 * A record in one small allocation, for keeping very many in memory. Most members of most records
 * are zero, and take no room.
 *
 * Strings are moved into the parcel. All else is kept as it is, even members that the schema does
 * not list, so lists stay where they are and a parcel means nothing outside its process.
 */
#pragma once

#include "base/record.h"

struct parcel;

/* Takes all that the record holds, and leaves it zeroed. */
struct parcel *parcel_pack(const struct schema *schema, void *record);
/* Overwrites `view` with the record, which borrows all that it points to. It allocates nothing. */
void parcel_peek(const struct parcel *parcel, void *view);
/* Gives the record back, and frees the parcel. */
void parcel_unpack(struct parcel *parcel, void *record);
