/* --json: a list of rows, in the shape of Slurm's data parser v0.0.42. */
#pragma once

#include <jansson.h>

#include "base/buf.h"
#include "base/error.h"
#include "cli/output/row.h"

/* How a key's number or text is written. Several are {"set": , "infinite": , "number": }. */
enum key_form {
    AS_PLAIN, /* a number or a string; with neither function, "" */
    AS_FLAG,
    AS_SECONDS,  /* plain, from milliseconds */
    AS_SET,      /* a number that is always set */
    AS_OPTIONAL, /* not set if it is 0 */
    AS_LIMIT,    /* infinite if it is 0 */
    AS_TIME,     /* set, and in seconds from milliseconds */
    AS_WORDS,    /* a list, from a text with commas or pluses */
    AS_ZERO,     /* a plain number that Berth has none of */
};

/* An array of keys ends with one that has no path. Without a function, the value is 0 or empty. */
struct key {
    const char *path; /* such as "time.elapsed", for a key of a nested object */
    char *(*text)(const struct row *row);
    int64_t (*number)(const struct row *row);
    enum key_form form;
    json_t *(*value)(const struct row *row); /* for what has another shape */
};

#define VALUE_CELL(name, value) CELL(json_t *, name, value)

/* The rows so far. Only their text is kept. */
struct document {
    struct buf text;
};

/* Sets `json`, unless the option's value names another parser. */
int document_choose(bool *json, const char *parser, struct error *err);

json_t *document_object(const struct key *keys, const struct row *row);
/* Takes ownership of `text`. NULL gives "", and each byte that is not UTF-8 gives U+FFFD. */
json_t *document_string(char *text);
json_t *document_number(int64_t number, enum key_form form);
json_t *document_exit_code(struct exit_status exit);
/* Not set unless the job is one task of an array. */
json_t *document_array_task(const struct job *job);

/* Takes ownership of `object`. */
void document_add_object(struct document *document, json_t *object);
void document_add(struct document *document, const struct key *keys, const struct row *row);
/* The rows go under `list_name`, beside "meta", "errors" and "warnings". */
void document_print(const struct document *document, const char *list_name, struct view *view);
void document_done(struct document *document);
