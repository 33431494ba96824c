#include "base/str.h"
#include "conf/keys.h"
#include "model/settings.h"

static bool read_logins(const struct value_type *type, void *field, const char *text)
{
    bool yes;

    (void)type;
    if (*text == '/')
        return value_path.read(&value_path, field, text);
    if (!value_yes.read(&value_yes, &yes, text))
        return false;
    str_set(field, yes ? "user.slice" : NULL);
    return true;
}

static const struct value_type logins_type = {"YES, NO or a v2 cgroup's directory", read_logins};

// clang-format off
#define CGROUP(key, type, member, ...) HONOURED(key, type, settings, cgroup.member, __VA_ARGS__)
#define FINDS_CGROUPS "Berth finds the cgroups that it was started in"
#define NO_KMEM "the kernel's memory counts towards the job's limit"
#define OWN_LIMIT "a job's limit follows only from what it asked for"

const struct key_table cgroup_keys = {"cgroup.conf", NULL, (const struct key[]){
    NO_EFFECT("AllowedDevicesFile", "the fence closes only GPUs",
              .warning = "has no effect, and never re-opens a GPU that a job was not given; remove it"),
    NO_EFFECT("AllowedKmemSpace", NO_KMEM),
    CGROUP("AllowedRAMSpace", value_percent, ram_percent, "the memory limit, as a share of what the job asked for"),
    CGROUP("AllowedSwapSpace", value_percent, swap_percent, "swap on top of that, as a share of the same"),
    NO_EFFECT("CgroupAutomount", FINDS_CGROUPS),
    NO_EFFECT("CgroupMountpoint", FINDS_CGROUPS),
    NO_EFFECT("CgroupPlugin", FINDS_CGROUPS),
    NO_EFFECT("CgroupReleaseAgentDir", "Berth removes its cgroups itself"),
    NO_EFFECT("CgroupSlice", FINDS_CGROUPS),
    CGROUP("ConstrainCores", value_no, no_cpus, "keeps a job on its CPUs; YES by default"),
    CGROUP("ConstrainDevices", value_no, no_fence, "keeps a job from other GPUs; YES by default"),
    NO_EFFECT("ConstrainKmemSpace", NO_KMEM),
    CGROUP("ConstrainRAMSpace", value_no, no_memory, "keeps a job to its memory; YES by default"),
    CGROUP("ConstrainSwapSpace", value_no, free_swap, "keeps a job to its swap; YES by default"),
    NO_EFFECT("EnableControllers", FINDS_CGROUPS),
    NO_EFFECT("EnableExtraControllers", FINDS_CGROUPS),
    CGROUP("FenceLogins", logins_type, fenced_logins, "keeps user.slice, or that cgroup, off the GPUs; Slurm has no such key"),
    NO_EFFECT("IgnoreSystemd", FINDS_CGROUPS),
    NO_EFFECT("IgnoreSystemdOnFailure", FINDS_CGROUPS),
    NO_EFFECT("MaxKmemPercent", NO_KMEM),
    UNSUPPORTED("MaxRAMPercent", OWN_LIMIT, .idle = WORDS("100", "100.0")),
    UNSUPPORTED("MaxSwapPercent", OWN_LIMIT, .idle = WORDS("100", "100.0")),
    NO_EFFECT("MemorySwappiness", "the host's setting holds, as it does with cgroup v2"),
    NO_EFFECT("MinKmemSpace", NO_KMEM),
    UNSUPPORTED("MinRAMSpace", OWN_LIMIT, .idle = WORDS("0", "30", "30M")),
    NO_EFFECT("SignalChildrenProcesses", "it changes only which processes get a signal first"),
    NO_EFFECT("SystemdTimeout", FINDS_CGROUPS),
    NO_EFFECT("TaskAffinity", "the cgroup keeps a job on its CPUs"),
    {0},
}};
// clang-format on
