#include "probe/renewal.h"

#include <glob.h>

#include "base/buf.h"
#include "base/str.h"

enum {
    PAUSE_MIN_MS = 500,
    PAUSE_LOST_MS = 20 * 1000, /* the longest while a GPU has failed */
    PAUSE_MAX_MS = 5 * 60 * 1000,
    PAUSE_SHARE = 16, /* between those, this part of the time that the doubts have lasted */
};

static bool is_accounted_for(const char *path, const struct gpu_list *gpus)
{
    vec_each (gpu, gpus)
        if (!gpu->vitals.bus_only &&
            (str_equal(gpu->file, path) || str_equal(gpu->pci, strrchr(path, '/') + 1)))
            return true;
    return false;
}

static void add_strays(struct buf *doubts, const char *pattern, const struct gpu_list *gpus)
{
    glob_t found = {0};

    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (!is_accounted_for(found.gl_pathv[i], gpus))
            buf_printf(doubts, "%s\n", found.gl_pathv[i]);
    globfree(&found);
}

static char *list_doubts(const struct gpu_survey *survey)
{
    struct buf doubts = {0};

    buf_add_str(&doubts, survey->problem ?: "");
    vec_each (gpu, &survey->gpus)
        if (gpu->vendor == GPU_NVIDIA && (gpu->failed || gpu->vitals.bus_only))
            buf_printf(&doubts, "%s\n", gpu->pci ?: "?");
    add_strays(&doubts, "/dev/nvidia[0-9]*", &survey->gpus);
    add_strays(&doubts, "/proc/driver/nvidia/gpus/*", &survey->gpus);
    return buf_take(&doubts);
}

static int64_t longest_pause_ms(const struct gpu_survey *survey)
{
    vec_each (gpu, &survey->gpus)
        if (gpu->failed)
            return PAUSE_LOST_MS;
    return PAUSE_MAX_MS;
}

bool renewal_is_due(struct renewal *renewal, const struct gpu_survey *survey, int64_t now_ms)
{
    AUTO_FREE char *doubts = list_doubts(survey);

    if (!str_equal(doubts, renewal->doubts)) {
        str_set(&renewal->doubts, doubts);
        renewal->since_ms = now_ms;
    }

    int64_t pause_ms = MIN((now_ms - renewal->since_ms) / PAUSE_SHARE, longest_pause_ms(survey));
    return *doubts && now_ms - renewal->last_ms >= MAX(pause_ms, PAUSE_MIN_MS);
}

void renewal_done(struct renewal *renewal)
{
    free(renewal->doubts);
}
