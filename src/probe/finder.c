#include "probe/finder.h"

#include "base/str.h"
#include "gpu/order.h"
#include "gpu/sources.h"
#include "gpu/sysfs.h"

static struct gpu_survey find_nvidia(struct finder *finder)
{
    if (finder->mode == AUTODETECT_NVIDIA)
        return procfs_survey("", finder->machine);

    AUTO(gpu_survey) survey = nvml_survey(&finder->nvml, finder->machine, finder->patience_ms);
    if (finder->mode == AUTODETECT_FULL && !survey.library) {
        AUTO(gpu_survey) listed = procfs_survey("", finder->machine);

        if (listed.gpus.count)
            return TAKE(listed);
    }
    return TAKE(survey);
}

static void add_other_vendors(struct gpu_survey *survey, const struct machine *machine)
{
    AUTO(gpu_survey) amd = kfd_survey_discrete("", machine);
    AUTO(gpu_survey) intel = drm_survey("", machine, false);

    /* NVML's trouble is of no interest on a machine that has only others' GPUs. */
    if (!survey->gpus.count && (amd.gpus.count || intel.gpus.count))
        str_set(&survey->problem, NULL);
    order_merge(&survey->gpus, &amd.gpus);
    order_merge(&survey->gpus, &intel.gpus);
}

static struct gpu_survey find(struct finder *finder)
{
    struct gpu_survey survey = {0};

    if (finder->mode == AUTODETECT_RSMI)
        return kfd_survey("", finder->machine);
    if (finder->mode == AUTODETECT_ONEAPI)
        return drm_survey("", finder->machine, true);
    if (finder->mode != AUTODETECT_OFF) {
        survey = find_nvidia(finder);
        pci_add_expected("", &survey.gpus);
    }
    if (finder->mode == AUTODETECT_FULL)
        add_other_vendors(&survey, finder->machine);
    return survey;
}

struct gpu_survey finder_look(struct finder *finder)
{
    struct gpu_survey survey = find(finder);

    vec_each (gpu, &survey.gpus)
        if (gpu->pci)
            gpu->bridges = sysfs_pci_bridges("", gpu->pci);
    return survey;
}
