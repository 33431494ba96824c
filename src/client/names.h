/* User and group names. Each is looked up once, since a look-up may cross the network. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct known_name {
    bool is_group;
    int64_t id;
    char *name;
};

struct names {
    VEC_OF(struct known_name);
};

/* An id that has no name is given as a number. The text lasts as long as `names`. */
const char *names_user(struct names *names, int64_t uid);
const char *names_group(struct names *names, int64_t gid);
void names_done(struct names *names);

/* The id of the one with this name or number, or -1. */
int64_t names_find_uid(const char *user);
int64_t names_find_gid(const char *group);
/* Adds those of a list with commas. */
int names_add_uids(struct ints *uids, const char *list, struct error *err);
