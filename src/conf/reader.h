/* The state of one conf_read(), which the code for each kind of line shares. */
#pragma once

#include "conf/keys.h"
#include "conf/name_index.h"
#include "model/config.h"

struct node_sets {
    VEC_OF(struct ints); /* places in config->nodes */
};

struct reader {
    struct config *config;
    struct report report;
    struct name_index nodes;     /* to places in config->nodes */
    struct name_index set_names; /* to places in `sets` */
    struct node_sets sets;
    struct strv set_features; /* for each of those; "" if it has none */
    size_t spent_bytes;
};

/*
 * A short line can stand for a great many names. This counts roughly how much memory it will take,
 * and is false, with an error, once the configuration is too large.
 */
bool reader_afford(struct reader *reader, struct origin at, size_t count, size_t bytes_each);
/* hostlist_expand() for a pair's value. False after an error. */
bool reader_expand(struct reader *reader, const struct pair *pair, struct strv *names);
/*
 * The places of the nodes that a value names, directly, by NodeSet or as ALL: each once, in
 * rising order. Reports names that no line defines.
 */
void reader_resolve(struct reader *reader, const struct pair *pair, struct ints *places);
void reader_done(struct reader *reader);
