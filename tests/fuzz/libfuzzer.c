/* `berth-fuzz NAME [LIBFUZZER_ARGUMENT]...`: what libFuzzer's own main() calls. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

#include "base/str.h"
#include "fuzz.h"

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t room);

static const struct fuzzer *fuzzer;

/* Returns a descriptor that holds it. */
static int write_dictionary(void)
{
    int fd = memfd_create("dictionary", MFD_CLOEXEC);
    AUTO(strv) words = {0};

    strv_split(&words, fuzzer->words ?: "", " ");
    if (fuzzer->add_words)
        fuzzer->add_words(&words);
    for (size_t i = 0; i < fuzz_edge_count; i++)
        strv_addf(&words, "%" PRId64, fuzz_edges[i]);
    strv_add(&words, "18446744073709551616");
    vec_each (word, &words) {
        dprintf(fd, "\"");
        for (const char *c = *word; *c; c++)
            dprintf(fd, "\\x%02x", (unsigned char)*c);
        dprintf(fd, "\"\n");
    }
    return fd;
}

/* The name makes way for the dictionary. */
int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    static char *flag;

    (void)argc;
    fuzzer = fuzzer_named((*argv)[1]);
    (*argv)[1] = flag = str_format("-dict=/proc/self/fd/%d", write_dictionary());
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    fuzzer_run(fuzzer, bytes, length);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t room, unsigned seed)
{
    AUTO_FREE char *input = str_copy_n((const char *)bytes, length);
    bool is_ours = seed % 4 < (fuzzer->mutate ? 3 : 1);
    AUTO_FREE char *changed = is_ours ? fuzzer_mutate(fuzzer, input, seed) : NULL;

    if (!changed || strlen(changed) >= room)
        return LLVMFuzzerMutate(bytes, length, room);
    return (size_t)(stpcpy((char *)bytes, changed) - (char *)bytes);
}
