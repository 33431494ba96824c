/* `berth-fuzz NAME FILE...` without libFuzzer: runs the inputs once, and some changes of each. */
#include <fcntl.h>
#include <stdio.h>

#include "fuzz.h"
#include "os/file.h"

enum {
    INPUT_MAX_BYTES = 1 << 20,
    MUTATIONS = 8,
};

static void replay(const struct fuzzer *fuzzer, const char *path)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    AUTO(buf) input = {0};

    fprintf(stderr, "Running: %s\n", path);
    if (file_read_fd(fd, INPUT_MAX_BYTES, &input, NULL) < 0) {
        perror(path);
        exit(1);
    }
    fuzzer_run(fuzzer, buf_text(&input), input.length);
    for (unsigned seed = 1; seed <= MUTATIONS; seed++) {
        AUTO_FREE char *changed = fuzzer_mutate(fuzzer, buf_text(&input), seed);

        if (changed)
            fuzzer_run(fuzzer, changed, strlen(changed));
    }
}

int main(int argc, char **argv)
{
    const struct fuzzer *fuzzer = fuzzer_named(argv[1]);

    for (int i = 2; i < argc; i++)
        replay(fuzzer, argv[i]);
    return 0;
}
