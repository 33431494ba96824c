/*
 * Records: plain structs that a table describes. Copying, freeing, the wire format and the store's
 * columns all follow from that one table.
 *
 * A member's name is its name on the wire, in the spool and in the database, so renaming one is a
 * change of format. A zeroed record is valid and empty, and an absent field reads as zero.
 */
#pragma once

#include "base/bitmap.h"
#include "base/strv.h"

enum field_type {
    FIELD_BOOL,
    FIELD_INT, /* int64_t */
    FIELD_ENUM,
    FIELD_STRING, /* char *, which may be NULL */
    FIELD_STRV,
    FIELD_INTS,
    FIELD_BITMAP,
    FIELD_RECORD, /* another record, in place */
    FIELD_LIST,   /* a VEC of records */
};

struct field {
    const char *name;
    enum field_type type;
    size_t offset;
    const struct schema *schema; /* of a RECORD, or of a LIST's items */
    const char *const *names;    /* of an ENUM's values, NULL-terminated */
    bool secret;                 /* no listing has it */
    bool bulk;                   /* a message's one long STRING, which follows its JSON as it is */
};

struct schema {
    size_t size;
    const struct field *fields; /* up to one with no name */
};

#define schema_each(field, schema) \
    for (const struct field *field = (schema)->fields; (field)->name; (field)++)

/* Declares NOUN_schema, NOUN_copy() and NOUN_done() for `struct NOUN`. */
#define RECORD(noun)                                                                         \
    extern const struct schema noun##_schema;                                                \
    __attribute__((unused)) static inline struct noun noun##_copy(const struct noun *record) \
    {                                                                                        \
        struct noun copy;                                                                    \
        record_copy(&noun##_schema, &copy, record);                                          \
        return copy;                                                                         \
    }                                                                                        \
    static inline void noun##_done(struct noun *record)                                      \
    {                                                                                        \
        record_done(&noun##_schema, record);                                                 \
    }                                                                                        \
    struct noun

// clang-format off
/* Defines NOUN_schema from its fields. */
#define SCHEMA(noun, ...) \
    const struct schema noun##_schema = {sizeof(struct noun), (const struct field[]){__VA_ARGS__, {0}}}

#define SECRET_FIELD(noun, member) FIELD_WITH(noun, member, .secret = true)
#define BULK_FIELD(noun, member) FIELD_WITH(noun, member, .bulk = true)
#define FIELD(noun, member) FIELD_WITH(noun, member, .secret = false)
#define FIELD_WITH(noun, member, trait) \
    {.name = #member, .offset = offsetof(struct noun, member), trait, \
     .type = _Generic(((struct noun *)0)->member, \
         bool: FIELD_BOOL, int64_t: FIELD_INT, char *: FIELD_STRING, \
         struct strv: FIELD_STRV, struct ints: FIELD_INTS, struct bitmap: FIELD_BITMAP)}
#define ENUM_FIELD(noun, member, value_names) \
    {.name = #member, .offset = offsetof(struct noun, member), .type = FIELD_ENUM, .names = (value_names)}
#define RECORD_FIELD(noun, member, of) \
    {.name = #member, .offset = offsetof(struct noun, member), .schema = &of##_schema, \
     .type = _Generic(((struct noun *)0)->member, struct of: FIELD_RECORD)}
#define LIST_FIELD(noun, member, of) \
    {.name = #member, .offset = offsetof(struct noun, member), .schema = &of##_schema, \
     .type = _Generic(((struct noun *)0)->member.items, struct of *: FIELD_LIST)}
// clang-format on

/* The address of a field. As with strchr(), the caller keeps track of constness. */
static inline void *field_in(const struct field *field, const void *record)
{
    return (char *)record + field->offset;
}

/* The value of an ENUM field that has this name, or -1. */
int field_enum_value(const struct field *field, const char *name);

/* Frees what a field's value holds, and zeroes it. */
void field_done(const struct field *field, void *value);

/* A deep copy. What `to` held is overwritten, not freed. */
void record_copy(const struct schema *schema, void *to, const void *from);
/* Copies one member, such as "demand.gres", in place of the old. False if there is none such. */
bool record_copy_member(const struct schema *schema, void *to, const void *from, const char *path);
/* Of its numbers and strings, and those of the records in it; lists are left out. */
uint64_t record_hash(const struct schema *schema, const void *record, uint64_t seed);
/* Roughly how many bytes it holds. Its JSON can be up to six times as long. */
size_t record_size(const struct schema *schema, const void *record);
/* Frees what the record holds, and zeroes it. */
void record_done(const struct schema *schema, void *record);
