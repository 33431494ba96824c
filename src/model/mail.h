/* What a job's mail is about, and who may get it. */
#pragma once

#include "model/job.h"

/* Adds the events of a list such as "BEGIN,END" or "ALL". NONE takes them all away. */
bool mail_events_parse(struct bitmap *events, const char *list);
/* The reverse, or NULL if there are none. */
char *mail_events_format(const struct bitmap *events);

/*
 * Whether `list` is only user names and addresses, with commas between them. Mail programs take
 * other text for an option, a file to write or a command to run.
 */
bool mail_recipients_are_plain(const char *list);
