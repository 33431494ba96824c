/* Facts about this host. */
#pragma once

#include "base/mem.h"

/* Its name up to the first dot. */
char *host_short_name(void);
/* Differs after each boot. */
char *host_boot_id(void);
/* 128 random bits in hexadecimal. */
char *host_random_id(void);
