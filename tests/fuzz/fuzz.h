/*
 * A fuzzer gives any bytes to a parser, and goes on with the result as the programs do. It asserts
 * what has to hold, and the sanitizers watch for the rest.
 */
#pragma once

#include <assert.h>

#include "base/record.h"
#include "cli/options.h"

struct fuzzer {
    const char *name;
    /* A NUL follows the input, which may have others in it. */
    void (*run)(const char *input, size_t length);
    /* Its dictionary: some words with blanks between them, and those of the product's tables. */
    const char *words;
    void (*add_words)(struct strv *words);
    /* In place of the usual way of fuzzer_mutate(). */
    char *(*mutate)(const char *input, unsigned seed);
};

extern const struct fuzzer conf_fuzzer, hostlist_fuzzer, gres_fuzzer, options_fuzzer,
    directives_fuzzer, formats_fuzzer, messages_fuzzer, pmi_fuzzer, token_fuzzer;

/* Prints the names and exits, if there is none such. */
const struct fuzzer *fuzzer_named(const char *name);
void fuzzer_run(const struct fuzzer *fuzzer, const void *bytes, size_t length);
/*
 * Changes an input in a way that libFuzzer would seldom find, or gives NULL. The usual one is to
 * replace one of its numbers with an edge.
 */
char *fuzzer_mutate(const struct fuzzer *fuzzer, const char *input, unsigned seed);

/* Numbers at which something is likely to overflow or be refused. */
extern const int64_t fuzz_edges[];
extern const size_t fuzz_edge_count;

void fuzz_add_options(struct strv *words, const struct option_row *rows);
void assert_same_records(const struct schema *schema, const void *a, const void *b);
void assert_same_strings(const struct strv *a, const struct strv *b);
