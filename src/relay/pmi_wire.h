/*
 * The two forms of a PMI message, each of which is pairs of a key and a value, the first being cmd:
 *
 *   PMI-1   cmd=put key=a value=b\n
 *   PMI-2   25    cmd=kvs-put;key=a;value=b;      after its length; ;; stands for ; in a value
 *
 * Every connection starts in the first.
 */
#pragma once

#include "base/buf.h"
#include "base/strv.h"

enum {
    PMI_MESSAGE_MAX_BYTES = 1 << 16
};

/* Takes a message off the front, as keys and values in turn. 0 if it is not whole, -1 if malformed.
 */
int pmi_wire_take(struct buf *received, int version, struct strv *pairs);
void pmi_wire_put(struct buf *out, int version, const struct strv *pairs);

/* NULL if there is no such key. */
const char *pmi_wire_value(const struct strv *pairs, const char *key);

/* PMI_process_mapping: "(vector,(NODE,NODES,RANKS_ON_EACH),...)". NULL if it would be too long. */
char *pmi_wire_mapping(const struct ints *rank_nodes, size_t max_length);
