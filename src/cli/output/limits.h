/* Limits and other tallies as sacctmgr and sshare print them: "cpu=8,gres/gpu=2,mem=10G". */
#pragma once

#include "model/book.h"

/* Those of one kind, or NULL if there is none. With a `tres`, only its number. */
char *limits_format(const struct limits *limits, enum limit_kind kind, const char *tres);
