/* Hosts' keys and tokens. For state.c. */
#pragma once

#include "store/sql.h"

int registry_write(struct store *store, const struct changes *changes, struct error *err);
int registry_load(struct store *store, struct registry *registry, struct error *err);
