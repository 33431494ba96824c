/* Amounts of memory as Slurm prints them. */
#pragma once

#include "base/mem.h"

#define SIZE_UNITS "KMGTP"

struct size_style {
    bool as_is; /* --noconvert */
    char unit;  /* --units: one of SIZE_UNITS, or 0 */
};

/*
 * `count` is in `unit`. Unless the style says otherwise, a larger unit is taken while that leaves a
 * whole or a half: "1500M", "1.50G", "2G". Zero has no unit.
 */
char *sizes_format(int64_t count, char unit, struct size_style style);
