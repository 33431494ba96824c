/* From a stranger's text to a request, within the bounds that hold whatever the state is. */
#pragma once

#include "proto/message.h"

int intake_decode(struct message *request, const char *text, size_t length, struct error *err);
