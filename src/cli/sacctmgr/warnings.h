/* What a change to the book will not achieve on this cluster. */
#pragma once

#include "cli/sacctmgr/edit.h"

void warnings_print(struct client *client, const struct edit *edit);
