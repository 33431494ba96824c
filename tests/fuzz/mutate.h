/* Changes that follow a record's table, and so get past the codec to what uses the record. */
#pragma once

#include "base/record.h"

/* Gives one field, which may be deep inside, another value. `seed` is as for rand_r(). */
void mutate_record(const struct schema *schema, void *record, unsigned *seed);
