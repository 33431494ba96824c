#include "fuzz.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/buf.h"
#include "base/str.h"
#include "proto/codec.h"

#define DIGITS "0123456789"

static const struct fuzzer *const fuzzers[] = {
    &conf_fuzzer,    &hostlist_fuzzer, &gres_fuzzer, &options_fuzzer, &directives_fuzzer,
    &formats_fuzzer, &messages_fuzzer, &pmi_fuzzer,  &token_fuzzer,
};

// clang-format off
const int64_t fuzz_edges[] = {
    INT64_MIN, INT32_MIN, -3, -2, -1, 0, 1, 2, 3, 4, 8, 64, 1000, 4096, 65535, 65536, 1 << 20, 4000000,
    INT32_MAX, UINT32_MAX, INT64_C(1) << 40, INT64_C(1) << 55, INT64_MAX / 1000, INT64_MAX / 2, INT64_MAX,
};
// clang-format on
const size_t fuzz_edge_count = COUNT_OF(fuzz_edges);

const struct fuzzer *fuzzer_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(fuzzers); i++)
        if (str_equal(fuzzers[i]->name, name))
            return fuzzers[i];
    fputs("The first argument has to be one of:", stderr);
    for (size_t i = 0; i < COUNT_OF(fuzzers); i++)
        fprintf(stderr, " %s", fuzzers[i]->name);
    fputc('\n', stderr);
    exit(2);
}

void fuzzer_run(const struct fuzzer *fuzzer, const void *bytes, size_t length)
{
    AUTO_FREE char *input = memcpy(mem_zeroed(length + 1), bytes, length);

    fuzzer->run(input, length);
}

static char *mutate_number(const char *input, unsigned seed)
{
    AUTO(ints) starts = {0};

    for (const char *at = input; *(at += strcspn(at, DIGITS)); at += strspn(at, DIGITS))
        *vec_push(&starts) = at - input;
    if (!starts.count)
        return NULL;

    const char *number = input + starts.items[(size_t)rand_r(&seed) % starts.count];
    return str_format("%.*s%" PRId64 "%s", (int)(number - input), input,
                      fuzz_edges[(size_t)rand_r(&seed) % fuzz_edge_count],
                      number + strspn(number, DIGITS));
}

char *fuzzer_mutate(const struct fuzzer *fuzzer, const char *input, unsigned seed)
{
    return (fuzzer->mutate ?: mutate_number)(input, seed);
}

void fuzz_add_options(struct strv *words, const struct option_row *rows)
{
    for (const struct option_row *row = rows; row->name; row++)
        strv_addf(words, " --%s%s", row->name, row->value ? "=" : " ");
}

void assert_same_records(const struct schema *schema, const void *a, const void *b)
{
    AUTO_FREE char *left = codec_to_text(schema, a), *right = codec_to_text(schema, b);

    assert(str_equal(left, right));
}

void assert_same_strings(const struct strv *a, const struct strv *b)
{
    assert(a->count == b->count);
    for (size_t i = 0; i < a->count; i++)
        assert(str_equal(a->items[i], b->items[i]));
}
