/*
 * The relay beside srun. It admits the step's relays on other hosts, and joins each one's lanes to
 * srun without reading them. It runs until srun has closed the channel and has been given the rest.
 */
#pragma once

#include "proto/srun.h"

int hub_run(int channel_fd, const struct contact *contact, struct error *err);
