/* Whether AutoDetect= can work: by the files and the release, and then on this machine. */
#include <fcntl.h>
#include <unistd.h>

#include "doctor/checks.h"
#include "doctor/refit.h"
#include "model/hostlist.h"
#include "os/file.h"

#define NOT_BY_LDD \
    "`ldd` does not show this: Slurm loads the plugin, and the library, only once it runs."

enum {
    NO_LIBRARY_SURVIVED = 2205, /* the first release that is known to start without one */
    CACHE_MAX_BYTES = 16 << 20,
};

static const struct method {
    int release; /* the first that is believed to have it */
    const char *plugin;
    const char *library; /* as slurmd asks for it, which is by the name that only compilers need */
} methods[AUTODETECT_FULL + 1] = {
    [AUTODETECT_NVML] = {1905, "gpu_nvml", "libnvidia-ml.so"},
    [AUTODETECT_NVIDIA] = {2411, "gpu_nvidia"},
    [AUTODETECT_RSMI] = {2002, "gpu_rsmi", "librocm_smi64.so"},
    [AUTODETECT_ONEAPI] = {2205, "gpu_oneapi"},
    [AUTODETECT_FULL] = {2505},
};

static void check_release(struct site *site, const struct pair *pair)
{
    int method = words_find(autodetect_names, pair->value);

    if (method < 0 || !release_is_before(site->release, methods[method].release))
        return;

    bool is_certain = site->release <= RELEASE_TRIED && methods[method].release > RELEASE_TRIED;
    struct diagnosis *diagnosis =
        diagnose(&site->diagnoses, CODE_AUTODETECT_UNAVAILABLE, error_if(is_certain), pair,
                 "Slurm " RELEASE_FORMAT " %s no AutoDetect=%s", RELEASE_PARTS(site->release),
                 is_certain ? "has" : "probably has", pair->value);
    diagnosis_explain(diagnosis,
                      "slurmd logs \"unknown autodetect flag\", and detects nothing. A node "
                      "whose GPUs have no File= is drained.");
    diagnosis_advise(diagnosis,
                     "Upgrade, or give each GPU a line; `berth gpus --conf-lines` prints them.");
}

/* One file for all nodes sends those with no GPU looking for the vendor's library too. */
static void check_cpu_nodes(struct site *site)
{
    const struct pair *pair = NULL;
    AUTO(strv) names = {0};

    vec_each (group, &site->groups) {
        if (methods[group->autodetect].library && !group->is_named &&
            !gres_total(&group->node->gres, "gpu")) {
            pair = group->autodetect_at;
            strv_add_all(&names, group->names.items);
        }
    }
    if (!pair || site->release >= NO_LIBRARY_SURVIVED)
        return;

    AUTO_FREE char *brief = names_in_brief(&names);
    AUTO_FREE char *list = hostlist_compress(&names);
    AUTO_FREE char *line = str_format("NodeName=%s AutoDetect=off", list);
    struct diagnosis *diagnosis =
        diagnose(&site->diagnoses, CODE_AUTODETECT_UNAVAILABLE, SEVERITY_WARNING, pair,
                 "AutoDetect=%s also holds for %s, with no GPU", pair->value, brief);
    diagnosis_explain(diagnosis,
                      "Before Slurm " RELEASE_FORMAT
                      ", slurmd stops where the vendor's library is not installed.",
                      RELEASE_PARTS(NO_LIBRARY_SURVIVED));
    diagnosis_advise(diagnosis, "Turn it off for them.");
    fix_append(fix_for(site, diagnosis), GRES_CONF, line);
}

void check_autodetect(struct site *site)
{
    vec_each (statement, &site->files.gres) {
        const struct pair *pair = statement_find(statement, "AutoDetect");

        if (pair)
            check_release(site, pair);
    }
    check_cpu_nodes(site);
}

/* As the loader would look. Loading it is the probe's job, and can hang. */
static bool loader_finds(const char *library)
{
    AUTO_CLOSE int fd = open("/etc/ld.so.cache", O_RDONLY | O_CLOEXEC);
    AUTO(buf) cache = {0};
    AUTO(strv) dirs = {0};

    strv_split(&dirs, getenv("LD_LIBRARY_PATH") ?: "", ":");
    strv_split(
        &dirs,
        "/lib64:/usr/lib64:/lib:/usr/lib:/usr/lib/x86_64-linux-gnu:/usr/lib/aarch64-linux-gnu",
        ":");
    vec_each (dir, &dirs) {
        AUTO_FREE char *path = str_format("%s/%s", *dir, library);

        if (access(path, R_OK) == 0)
            return true;
    }
    return fd >= 0 && file_read_fd(fd, CACHE_MAX_BYTES, &cache, NULL) == 0 &&
           memmem(buf_text(&cache), cache.length, library, strlen(library) + 1);
}

static struct diagnosis *report(struct site *site, const struct group *group, const char *cause)
{
    int64_t with_files = 0;

    vec_each (line, &group->lines)
        with_files += (*line)->gres->multiple_files ? 1 : (int64_t)(*line)->gres->files.count;

    bool has_lines = with_files >= gres_total(&group->node->gres, "gpu");
    struct diagnosis *diagnosis =
        diagnose(&site->diagnoses, CODE_AUTODETECT_UNAVAILABLE, error_if(!has_lines),
                 group->autodetect_at, "AutoDetect=%s cannot work here: %.*s",
                 autodetect_names[group->autodetect], (int)strcspn(cause, "\n"), cause);
    diagnosis_explain(diagnosis, "slurmd detects nothing%s " NOT_BY_LDD,
                      has_lines ? ", and goes by the lines of gres.conf alone."
                                : ". " NODE_INVALID);
    return diagnosis;
}

static void report_plugin(struct site *site, const struct group *group, const struct method *method)
{
    AUTO_FREE char *dirs = strv_join(&site->install.plugin_dirs, ":");
    AUTO_FREE char *cause = str_format("Slurm has no %s.so in %s", method->plugin, dirs);
    struct diagnosis *diagnosis = report(site, group, cause);

    diagnosis_advise(diagnosis,
                     "Install the package that has the plugin, or build Slurm where the vendor's "
                     "headers are. Or do without: lines with File= need no plugin.");
    if (diagnosis->severity == SEVERITY_ERROR)
        refit_to_machine(site, diagnosis);
}

static void report_library(struct site *site, const struct group *group, const char *library)
{
    const char *loaded =
        group->autodetect == AUTODETECT_NVML ? site->referral->survey.library : NULL;
    AUTO_FREE char *cause = str_format("Slurm loads %s, and the loader has no such name", library);
    AUTO_FREE char *dir = loaded ? file_parent(loaded) : NULL;
    struct diagnosis *diagnosis = report(site, group, cause);

    diagnosis_advise(diagnosis, "Install the vendor's development package, which has that name.");
    if (loaded)
        diagnosis_advise(diagnosis,
                         "Or link it to the library that is there:\nln -s %s.1 %s/%s && ldconfig",
                         library, dir, library);
}

/* Later releases try the name that the driver installs too, and then have it in their library. */
static bool lacks_library(const struct site *site, const char *library)
{
    AUTO_FREE char *versioned = str_format("%s.1", library);

    return install_mentions(&site->install, library) && !loader_finds(library) &&
           !(install_mentions(&site->install, versioned) && loader_finds(versioned));
}

static void report_unchecked(struct site *site, const struct group *group)
{
    struct diagnosis *diagnosis =
        diagnose(&site->diagnoses, CODE_AUTODETECT_UNAVAILABLE, SEVERITY_NOTE, group->autodetect_at,
                 "no installed Slurm was found, so its plugin for AutoDetect=%s was not looked for",
                 autodetect_names[group->autodetect]);

    diagnosis_explain(diagnosis, "Whether Slurm has one is settled when it is built. " NOT_BY_LDD);
    diagnosis_advise(diagnosis, "Put the folder of its slurmd on PATH, and run this again.");
}

/* Admins ask this whether or not they use it yet. */
static void remark_on_nvml(struct site *site)
{
    const struct method *nvml = &methods[AUTODETECT_NVML];
    const struct gpu_survey *survey = &site->referral->survey;
    const char *verdict = "has its NVML plugin, and can load the library";

    if (!site->install.plugin_dirs.count || !survey->gpus.count ||
        survey->gpus.items->vendor != GPU_NVIDIA)
        return;
    if (install_lacks_plugin(&site->install, nvml->plugin))
        verdict = "has no NVML plugin";
    else if (!survey->library || lacks_library(site, nvml->library))
        verdict = "has its NVML plugin, but cannot load the library";
    strv_addf(&site->remarks, "%s %s. `ldd` does not show either.", site->install.daemon, verdict);
}

void check_detection(struct site *site)
{
    const struct group *group = group_of(site, site->here);
    const struct method *method = &methods[group->autodetect];
    const char *problem = site->referral->survey.problem;

    remark_on_nvml(site);
    if (!method->plugin || !gres_total(&site->here->gres, "gpu") ||
        release_is_before(site->release, method->release))
        return;
    if (install_lacks_plugin(&site->install, method->plugin))
        report_plugin(site, group, method);
    else if (group->autodetect == AUTODETECT_NVML && problem)
        diagnosis_pass_on(report(site, group, problem), problem);
    else if (method->library && lacks_library(site, method->library))
        report_library(site, group, method->library);
    else if (!site->install.plugin_dirs.count)
        report_unchecked(site, group);
}
