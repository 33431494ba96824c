/*
 * A controller's own handlers and core, with no socket, disk or clock, and nodes that do as they
 * are told. There is one at a time.
 */
#pragma once

#include "core/core.h"
#include "proto/message.h"

#define ROOT ((struct caller){0, 0})
#define ALICE ((struct caller){1000, 1000})

/* Takes the configuration. NULL gives n1 to n3, with 16 CPUs and four GPUs each. */
void stage_open(struct config *config);
/* Ends every step, and lets time pass, before it frees all. */
void stage_close(void);

/* Gives the answer to a request. What an agent would send is taken to be from n1. */
struct message stage_ask(struct caller caller, struct message *request);
/* The same for a copy of a body. Returns whether it was accepted. */
bool stage_try(struct caller caller, enum message_type type, const void *body);
/* Submits a job that asks for this, and then a step in it. */
void stage_demand(const struct demand *demand);
void stage_pass_time(int64_t seconds);
