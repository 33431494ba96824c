/*
 * A stand-in for nvidia-smi that answers the two questions of gpu-check from nvml/scene.h's file,
 * and refuses everything else. $FAKE_SMI names another file, so that it can disagree with NVML.
 */
#include <inttypes.h>
#include <stdio.h>

#include "../nvml/scene.h"
#include "base/str.h"

enum {
    EXIT_BAD_ARGUMENT = 2,
    EXIT_NOT_FOUND = 6,
    EXIT_NO_DRIVER = 9,
};

#define LIST_QUERY "--query-gpu=uuid,pci.bus_id,memory.total,name --format=csv,noheader,nounits"

static int list(const struct scene *scene)
{
    vec_each (gpu, &scene->gpus) {
        struct fake_pci pci;

        scene_parse_pci(gpu->pci, &pci);
        printf("%s, %08X:%02X:%02X.0, %" PRId64 ", %s\n", gpu->uuid, pci.domain, pci.bus,
               pci.device, gpu->mem, gpu->name);
    }
    return 0;
}

static int describe(const struct fake_gpu *gpu)
{
    if (!gpu)
        return EXIT_NOT_FOUND;
    printf("\n==============NVSMI LOG==============\n\n");
    printf("    %-38s: %s\n", "GPU UUID", gpu->uuid);
    printf("    %-38s: %" PRId64 "\n", "Minor Number", gpu->minor);
    return 0;
}

int main(int argc, char **argv)
{
    AUTO(scene) scene = {0};
    AUTO(strv) words = {0};
    const char *own_file = getenv("FAKE_SMI");

    strv_add_all(&words, argv + 1);
    AUTO_FREE char *query = strv_join(&words, " ");
    if (own_file)
        setenv("FAKE_NVML", own_file, 1);
    if (!scene_load(&scene) || scene.driver_not_loaded) {
        puts("NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver.");
        return EXIT_NO_DRIVER;
    }
    if (str_equal(query, LIST_QUERY))
        return list(&scene);
    if (argc == 4 && str_after(query, "-q -i "))
        return describe(scene_find(&scene, argv[3]));
    fprintf(stderr, "the stand-in for nvidia-smi does not know '%s'\n", query);
    return EXIT_BAD_ARGUMENT;
}
