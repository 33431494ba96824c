#include "cli/output/gpu_cells.h"

#include <inttypes.h>

#include "base/buf.h"
#include "base/str.h"
#include "model/config.h"
#include "model/units.h"

static const struct share *share_of(const struct job *job)
{
    return job->grants.count ? grant_share(job->grants.items) : NULL;
}

char *cell_gpu_share(const struct row *row)
{
    const struct share *share = share_of(row->job);

    return share ? gres_spec_format(
                       &(struct gres_spec){(char *)share_names[share->kind], NULL, share->count})
                 : NULL;
}

char *cell_gpu_mem_limit(const struct row *row)
{
    int64_t least = INT64_MAX;

    vec_each (grant, &row->job->grants)
        if (grant_share(grant) && grant_share(grant)->mem_mib)
            least = MIN(least, grant_share(grant)->mem_mib);
    return least < INT64_MAX ? units_format_mib(least) : NULL;
}

static bool has_only_slices(const struct job *job)
{
    vec_each (grant, &job->grants)
        vec_each (gpu, &grant->gpus)
            if (!gpu->slice_file)
                return false;
    return job->grants.count && job->grants.items->gpus.count;
}

char *cell_gpu_enforcement(const struct row *row)
{
    static const char *const names[MEANS_COUNT] = {
        [MEANS_DRIVER] = "driver",
        [MEANS_KERNEL] = "dmem",
        [MEANS_MPS] = "mps",
        [MEANS_MEASURED] = "measured",
    };
    struct buf list = {0};
    bool is_known = false;

    if (!share_of(row->job))
        return has_only_slices(row->job) ? str_copy("mig") : NULL;
    for (int means = 0; means < MEANS_COUNT; means++) {
        bool everywhere = true;

        vec_each (grant, &row->job->grants) {
            is_known |= grant->gpu_state.is_known;
            everywhere &= !grant->gpu_state.is_known || bitmap_has(&grant->gpu_state.means, means);
        }
        if (is_known && everywhere) {
            buf_separate(&list, ",");
            buf_add_str(&list, names[means]);
        }
    }
    return list.data ?: str_copy(is_known ? "none" : "unknown");
}

int64_t cell_gpu_idle_since_ms(const struct row *row)
{
    int64_t since_ms = 0;

    vec_each (grant, &row->job->grants)
        if (grant->gpu_state.idle_since_ms)
            since_ms = MIN(since_ms ?: INT64_MAX, grant->gpu_state.idle_since_ms);
    return row->job->state == STATE_RUNNING ? since_ms : 0;
}

static char *state_of(const struct node_status *status, int index)
{
    const struct gpu_list *gpus = &status->node.inventory.gpus;
    int64_t jobs = 0, mib = 0;

    vec_each (gpu, &status->shares) {
        if (grant_find_gpu(gpu, gpus) == index) {
            jobs++;
            mib += gpu->share.mem_mib;
        }
    }
    if (mib)
        return str_format("shared(%" PRId64 "/%" PRId64 "M)", mib, gpus->items[index].mem_mib);
    if (jobs || bitmap_has(&status->used_gpus, index))
        return str_copy(jobs ? "shared" : "whole");
    return str_copy(gpus->items[index].problem ? "out" : "free");
}

char *cell_gpu_states(const struct row *row)
{
    const struct node_status *status = row->node;
    struct buf list = {0};

    for (int index = 0; status->shares.count && index < (int)status->node.inventory.gpus.count;
         index++) {
        AUTO_FREE char *state = state_of(status, index);

        buf_separate(&list, ",");
        buf_printf(&list, "%d:%s", index, state);
    }
    return list.data;
}
