/*
 * How much Berth takes from a user. Each bound is above what people really bring, and is checked
 * before the memory or time that it guards is spent. docs/promises.md states them all.
 */
#pragma once

#include <stdint.h>

enum {
    /* A job */
    SCRIPT_MAX_BYTES = 4 << 20,
    PAYLOAD_MAX_BYTES = 8 << 20, /* with the script; its launch has to fit in one message */
    JOB_TEXT_MAX_BYTES = 8192,   /* each, since every user's squeue is sent them */
    TIME_LIMIT_MAX_MIN = INT32_MAX,
    SPANS_INDEX_MAX = 4000000,
    NODES_MAX = 1 << 16,
    TASKS_MAX = 1 << 20, /* these two hold for a step too */
    TASKS_PER_NODE_MAX = 4096,
    GPUS_MAX = 1 << 20,
    LIVE_STEPS_MAX = 10000,
    STEP_SPEC_MAX_BYTES = 16 << 10,

    /* Lists and formats */
    HOSTLIST_NAMES_MAX = 1 << 17,
    HOSTLIST_NAME_MAX_BYTES = 255,
    FILTER_ITEMS_MAX = 4096, /* of a list that each job is compared with */
    TABLE_WIDTH_MAX = 1 << 16,
    TABLE_LINE_MAX_BYTES = 1 << 20,

    /* A configuration */
    INCLUDE_DEPTH_MAX = 16,
    CONF_FILES_MAX = 16384,
    CONF_MAX_BYTES = 16 << 20, /* of all its files together */

    /* A message */
    MESSAGE_MAX_BYTES = 64 << 20,
    MESSAGE_VALUES_MAX = 1 << 20, /* these three: in the JSON of one that the controller is sent */
    MESSAGE_DEPTH_MAX = 32,
    MESSAGE_ROOM_BYTES = 64 << 20, /* for its sets and listed records, once they are read */

    /* One user, on one host */
    USER_CONNECTIONS_MAX = 16384, /* each has one request in hand at most */
    USER_REQUESTS_MAX_BYTES = MESSAGE_MAX_BYTES,
    USER_ANSWERS_MAX_BYTES = 256 << 20,
    USER_TURN_MS = 10, /* of the controller's time, after which others come first */

    /* One joined host, whatever it says of its users */
    HOST_REQUESTS_MAX = 4 * USER_CONNECTIONS_MAX,
    HOST_REQUESTS_MAX_BYTES = 4 * USER_REQUESTS_MAX_BYTES,
};

#define MEM_MAX_MIB (INT64_C(1) << 40)
/* Far enough below the largest number that many can be added up. */
#define GRES_COUNT_MAX (INT64_C(1) << 55)
