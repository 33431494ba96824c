/* Messages on standard error for the user of a command, as log.h has them for a daemon. */
#pragma once

/* Each line of the message gets the prefix, and has its control characters replaced. */
void tell(const char *prefix, const char *message);
/* For the programs that a subcommand of `berth` becomes. Returns 1, the usual exit status. */
int tell_failure(const char *message);
