/* The GPUs that the files expect, against the bus, the driver and /dev. */
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "doctor/checks.h"
#include "doctor/refit.h"
#include "gpu/conf_lines.h"
#include "gpu/merge.h"
#include "os/file.h"
#include "os/process.h"

struct visit {
    struct site *site;
    const struct group *group;
    const struct gpu_survey *survey;
    int64_t expected;
};

static bool is_absent(const char *path)
{
    struct stat status;

    return stat(path, &status) < 0 && errno == ENOENT;
}

/* Its only trouble may be that nothing has asked for its file yet. */
static bool awaits_file(const struct gpu *gpu)
{
    return gpu->file && !gpu->failed && is_absent(gpu->file);
}

static void check_health(const struct visit *visit)
{
    struct diagnoses *all = &visit->site->diagnoses;
    const char *problem = visit->survey->problem;

    if (visit->survey->driver_state == DRIVER_UNKNOWN && problem) {
        struct diagnosis *diagnosis = diagnose(all, CODE_GPU_UNUSABLE, error_if(visit->expected),
                                               NULL, "%.*s", (int)strcspn(problem, "\n"), problem);

        diagnosis_explain(diagnosis,
                          "slurmd's own detection, and every job, will meet the same driver.");
        diagnosis_pass_on(diagnosis, problem);
    }
    vec_each (gpu, &visit->survey->gpus) {
        if (!gpu->problem || awaits_file(gpu))
            continue;

        struct diagnosis *diagnosis = diagnose(
            all, CODE_GPU_UNUSABLE, error_if(visit->expected), NULL,
            "the GPU at %s%s%s is unusable: %.*s", gpu->pci ?: "an unknown address",
            gpu->uuid ? ", " : "", gpu->uuid ?: "", (int)strcspn(gpu->problem, "\n"), gpu->problem);
        diagnosis_explain(diagnosis,
                          "Slurm does not watch GPUs. It keeps giving this one to jobs, and once "
                          "slurmd restarts and misses it, the whole node is lost.");
        diagnosis_pass_on(diagnosis, gpu->problem);
    }
}

/* A GPU that is still on its way does not know its file. */
static bool will_appear(const struct gpu_list *gpus, const char *path)
{
    vec_each (gpu, gpus)
        if (gpu->vendor == GPU_NVIDIA &&
            (gpu->file ? str_equal(gpu->file, path) || device_files_find(&gpu->more_files, path)
                       : str_after(path, "/dev/nvidia") != NULL))
            return true;
    return false;
}

static void report_absent(const struct visit *visit, const struct gpu_line *line,
                          const struct strv *files, bool is_late)
{
    AUTO_FREE char *list = names_in_brief(files);
    struct diagnosis *diagnosis = diagnose(
        &visit->site->diagnoses, is_late ? CODE_BOOT_RACE : CODE_DEVICE_FILE_MISSING,
        SEVERITY_ERROR,
        statement_find(line->statement, line->gres->multiple_files ? "MultipleFiles" : "File"),
        "%s %s not exist%s", list, files->count > 1 ? "do" : "does",
        is_late ? ", though the hardware is there" : "");

    diagnosis_explain(diagnosis, "slurmd waits 20 seconds for a device file, and then exits.");
    if (is_late)
        diagnosis_advise(diagnosis, "NVIDIA's driver makes them only when asked. Ask as root, now "
                                    "and before each start of slurmd:\nberth gpus --wait");
    else if (!refit_to_machine(visit->site, diagnosis))
        diagnosis_advise(
            diagnosis,
            "Load the driver; or if the line is for other nodes, start it with their NodeName=.");
}

static void check_files(const struct visit *visit)
{
    vec_each (line, &visit->group->lines) {
        AUTO(strv) late = {0}, unknown = {0};

        vec_each (path, &(*line)->gres->files)
            if (is_absent(*path))
                strv_add(will_appear(&visit->survey->gpus, *path) ? &late : &unknown, *path);
        if (late.count)
            report_absent(visit, *line, &late, true);
        if (unknown.count)
            report_absent(visit, *line, &unknown, false);
    }
}

static void report_difference(const struct visit *visit, enum code code, enum severity severity,
                              const char *effect)
{
    AUTO_FREE char *found = conf_lines_gres(&visit->survey->gpus);
    AUTO_FREE char *expected = refit_expected(visit->site->here);
    struct diagnosis *diagnosis =
        diagnose(&visit->site->diagnoses, code, severity, group_pair(visit->group, "Gres"),
                 "Gres= has %s, but this machine has %s", *expected ? expected : "no GPU",
                 *found ? found : "none that works");

    diagnosis_explain(diagnosis, "%s", effect);
    if (code == CODE_GPU_COUNT_MISMATCH)
        diagnosis_advise(diagnosis,
                         "First see with `lspci` and `dmesg` whether one has left the bus.");
    if (!refit_to_machine(visit->site, diagnosis))
        diagnosis_advise(diagnosis, "`berth gpus` tells what was looked for.");
}

/* Unlike Berth, Slurm matches a type only against the model's name. */
static struct inventory merge_as_slurm(const struct visit *visit)
{
    AUTO(node_setup) setup = config_node_setup(&visit->site->config, visit->site->here->name);
    AUTO(device_files) existing = merge_examine_files(&setup);
    AUTO(gpu_survey) found = gpu_survey_copy(visit->survey);

    vec_each (gpu, &found.gpus)
        str_set(&gpu->architecture, NULL);
    if (group_detects(visit->group))
        vec_each (line, &setup.gres_lines)
            str_set(&line->type, NULL);
    return merge_inventory(&setup, &visit->site->referral->machine, &found, &existing, NULL);
}

/* Files that are not NVIDIA's may be of a kind that the probe does not know, or placeholders. */
static bool expects_what_probe_sees(const struct visit *visit)
{
    bool is_nvidia = group_vendor(visit->group) == GPU_NVIDIA;

    if (group_detects(visit->group))
        return visit->survey->gpus.count || (is_nvidia && !visit->survey->problem);
    return visit->survey->gpus.count && (is_nvidia || !visit->group->lines.count);
}

/* With detection, a line is a check on what is found. */
static bool has_line_of_other_type(const struct visit *visit)
{
    vec_each (each, &visit->group->lines) {
        const struct gres_line *line = (*each)->gres;

        vec_each (gpu, &visit->survey->gpus)
            if (line->type && gpu->type && !gpu->mig_profile &&
                strv_contains(&line->files, gpu->file ?: "") && !strcasestr(gpu->type, line->type))
                return true;
    }
    return false;
}

static void check_count(const struct visit *visit)
{
    AUTO(inventory) inventory = merge_as_slurm(visit);
    int64_t found = (int64_t)visit->survey->gpus.count,
            matched = found - (int64_t)inventory.left_out.count;

    if (found < visit->expected && expects_what_probe_sees(visit))
        report_difference(visit, CODE_GPU_COUNT_MISMATCH, SEVERITY_ERROR,
                          group_detects(visit->group)
                              ? NODE_INVALID
                              : "Jobs are given GPUs that are not there, if slurmd starts at all.");
    else if (group_detects(visit->group) && found >= visit->expected &&
             (matched < visit->expected || has_line_of_other_type(visit)))
        report_difference(visit, CODE_TYPE_MISMATCH, SEVERITY_ERROR,
                          "With AutoDetect, a GPU counts only if its type in Gres= and in "
                          "gres.conf is part of its name. " NODE_INVALID);
    else if (found > visit->expected && (!visit->expected || expects_what_probe_sees(visit)))
        report_difference(visit, CODE_GPUS_UNUSED, SEVERITY_WARNING,
                          "No job can ask for the rest. Slurm fences only those that it knows, so "
                          "every job can open the others.");
}

static const struct gpu *gpu_with_file(const struct gpu_list *gpus, const struct gres_line *line)
{
    vec_each (gpu, gpus)
        if (gpu->file && strv_contains(&line->files, gpu->file))
            return gpu;
    return NULL;
}

/* A line with no flag for variables takes those of the line above. */
static void check_variables(const struct visit *visit)
{
    struct diagnosis *diagnosis = NULL;

    vec_each (line, &visit->group->lines)
        vec_each (flag, &(*line)->gres->flags)
            if (strstr(*flag, "_env"))
                return;
    vec_each (line, &visit->group->lines) {
        const struct gpu *gpu = gpu_with_file(&visit->survey->gpus, (*line)->gres);
        const struct pair *flags = statement_find((*line)->statement, "Flags");

        if (!gpu || gpu->vendor != GPU_AMD)
            continue;
        if (!diagnosis) {
            diagnosis = diagnose(&visit->site->diagnoses, CODE_VENDOR_VARIABLES, SEVERITY_WARNING,
                                 (*line)->statement->items,
                                 "these are AMD's GPUs, but jobs get every vendor's variable");
            diagnosis_explain(
                diagnosis,
                "ROCm applies CUDA_VISIBLE_DEVICES to what ROCR_VISIBLE_DEVICES has left, so "
                "a job that is given GPU 1 finds none.");
            diagnosis_advise(diagnosis, "Have Slurm set only AMD's.");
        }

        AUTO_FREE char *value = str_format("%s%s%s", flags ? flags->value : "", flags ? "," : "",
                                           conf_lines_flag(GPU_AMD));
        fix_set(fix_for(visit->site, diagnosis), (*line)->statement, "Flags", value);
    }
}

/* Without detection, Slurm numbers GPUs by their files; CUDA and NVML go by the bus. */
static void check_order(const struct visit *visit)
{
    const struct gpu_list *gpus = &visit->survey->gpus;

    for (size_t i = 1; i < gpus->count; i++) {
        const struct gpu *before = &gpus->items[i - 1], *gpu = &gpus->items[i];

        if (gpu->vendor != GPU_NVIDIA || before->vendor != GPU_NVIDIA || !gpu->file ||
            !before->file || strverscmp(before->file, gpu->file) <= 0)
            continue;

        struct diagnosis *diagnosis =
            diagnose(&visit->site->diagnoses, CODE_GPU_ORDER, SEVERITY_NOTE,
                     visit->group->lines.items[0]->statement->items,
                     "%s comes before %s on the PCI bus", before->file, gpu->file);
        diagnosis_explain(diagnosis,
                          "Slurm numbers these GPUs by their files, and nvidia-smi by the bus. So "
                          "SLURM_JOB_GPUS names other GPUs than a monitor does, and with no fence "
                          "so does CUDA_VISIBLE_DEVICES.");
        diagnosis_advise(
            diagnosis, "Use AutoDetect=nvml, which goes by the bus, and let monitors go by UUID.");
        return;
    }
}

static bool is_of_slurm_job(int64_t pid)
{
    AUTO_FREE char *path = str_format("/proc/%" PRId64 "/cgroup", pid);
    AUTO_FREE char *cgroups = file_read(path, NULL);

    return process_descends_from(pid, "slurmstepd") ||
           (cgroups && strstr(cgroups, "/slurm") && strstr(cgroups, "/step_"));
}

static void check_outsiders(const struct visit *visit)
{
    vec_each (gpu, &visit->survey->gpus) {
        AUTO(buf) pids = {0};

        vec_each (outsider, &gpu->outsiders) {
            if (outsider->uid >= 0 && !is_of_slurm_job(outsider->pid)) {
                buf_separate(&pids, ", ");
                buf_printf(&pids, "%" PRId64 " (uid %" PRId64 ")", outsider->pid, outsider->uid);
            }
        }
        if (!pids.length)
            continue;

        struct diagnosis *diagnosis =
            diagnose(&visit->site->diagnoses, CODE_GPU_OUTSIDER, SEVERITY_WARNING, NULL,
                     "the GPU at %s is used outside every job, by process %s",
                     gpu->pci ?: "an unknown address", pids.data);
        diagnosis_explain(diagnosis, "Slurm counts the GPU as free, and gives it to the next job.");
        diagnosis_advise(diagnosis, "End the process. A container that a job started through a "
                                    "daemon, and a login, are outside the job.");
    }
}

void check_devices(struct site *site)
{
    const struct visit visit = {site, group_of(site, site->here), &site->found,
                                gres_total(&site->here->gres, "gpu")};

    check_health(&visit);
    check_files(&visit);
    if (site->referral->machine.cpus && visit.survey->driver_state != DRIVER_UNKNOWN)
        check_count(&visit);
    if (visit.group->lines.count && !group_detects(visit.group)) {
        check_variables(&visit);
        check_order(&visit);
    }
    if (visit.expected)
        check_outsiders(&visit);
}
