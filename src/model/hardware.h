/*
 * What a machine has, as its probe found it.
 *
 * CPUs are hardware threads, numbered in topology order so that neighbours share a core and then a
 * socket. Only `machine.os_cpus` holds the kernel's numbers for them.
 */
#pragma once

#include "base/record.h"

struct machine {
    int64_t cpus;
    int64_t sockets;
    int64_t cores; /* over all sockets */
    int64_t mem_mib;
    struct ints os_cpus; /* the kernel's number for each CPU */
};
RECORD(machine);

/* The same CPUs by the kernel's numbers. */
struct bitmap machine_os_cpus(const struct machine *machine, const struct bitmap *cpus);
/* The reverse, without those that are not the machine's. */
struct bitmap machine_cpus_from_os(const struct machine *machine, const struct bitmap *os_cpus);

enum {
    NVIDIA_MAJOR = 195,
    NVIDIA_GPU_MINORS = 254, /* the two above are nvidia-modeset and nvidiactl, which all share */
    SIMULATED_GPUS_MAX = 64,
};

enum gpu_vendor {
    GPU_NVIDIA,
    GPU_SIMULATED,
    GPU_AMD,
    GPU_INTEL,
    GPU_UNKNOWN_VENDOR,
};

/* The variables through which a job is told of a GPU, as in gres.conf's Flags=. */
enum gpu_variable {
    GPU_VARIABLE_CUDA,   /* CUDA_VISIBLE_DEVICES */
    GPU_VARIABLE_ROCR,   /* ROCR_VISIBLE_DEVICES */
    GPU_VARIABLE_ZE,     /* ZE_AFFINITY_MASK */
    GPU_VARIABLE_OPENCL, /* GPU_DEVICE_ORDINAL */
    GPU_VARIABLE_COUNT,
};

/*
 * `major` is 0 if the file is missing or is not a character device, so that nothing can be fenced.
 */
struct device_file {
    char *path;
    int64_t major;
    int64_t minor;
};
RECORD(device_file);

struct device_files {
    VEC_OF(struct device_file);
};

/* The one with this path, or NULL. */
const struct device_file *device_files_find(const struct device_files *files, const char *path);
void device_files_done(struct device_files *files);

/* What the probe tells the health rules about a GPU. They do not pass it on. */
struct gpu_vitals {
    char *parent_uuid;  /* of a MIG slice */
    bool preparing;     /* its problem is a stage on the way to being ready, and no fault */
    bool gone;          /* the driver says that only a reset brings it back */
    bool bus_only;      /* the driver does not report it */
    int64_t xid;        /* the latest hardware Xid that this probe has seen, or 0 */
    int64_t xid_ms;     /* when, on the steady clock */
    bool counts_ecc;    /* the next is known */
    int64_t ecc_errors; /* uncorrected ones, since it was last reset */
};
RECORD(gpu_vitals);

/* A process that uses a GPU and belongs to no job. */
struct outsider {
    int64_t pid;
    int64_t uid; /* -1 if the process cannot be seen from here */
};
RECORD(outsider);

/* A GPU's index is its place in its node's list, which is in PCI order. */
struct gpu {
    char *uuid;  /* its identity; NULL if it has a problem or is unverified */
    char *model; /* "Tesla V100S-PCIE-32GB" */
    char *type;  /* what jobs ask for: "tesla_v100s-pcie-32gb" */
    enum gpu_vendor vendor;
    char *pci;  /* "0000:0b:00.0" */
    char *file; /* its device file; NULL if unknown, or for a placeholder that has none */
    int64_t major;
    int64_t minor;
    int64_t mem_mib;
    struct bitmap cpus;   /* those near it; empty if unknown */
    struct ints links;    /* direct NVLinks to each GPU, by index; empty if it has none */
    int64_t switch_links; /* NVLinks that end at an NVSwitch */
    char *problem;        /* why no job can have it, or NULL */
    bool failed;          /* the problem is a fault that a job on it does not survive */
    char *architecture;   /* "kepler", or NULL */
    char *mig_profile;    /* "1g.10gb" for a MIG slice, whose `file` and `pci` are its parent's */
    struct device_files more_files; /* that a job on it needs too, and no other job may open */
    struct gpu_vitals vitals;
    VEC(struct outsider) outsiders;
    bool limits_memory;  /* its driver can hold a cgroup to an amount of it */
    struct strv bridges; /* the PCI root and bridges on the way down to it; empty if unknown */
    /* These two are set by the merge. */
    bool unverified;         /* only a file speaks of it */
    struct bitmap variables; /* by enum gpu_variable */
};
RECORD(gpu);

struct gpu_list {
    VEC_OF(struct gpu);
};

/* How NVIDIA's driver took the questions, and so what it means that a GPU is not listed. */
enum driver_state {
    DRIVER_ANSWERS, /* or it was not asked */
    DRIVER_WAKING,
    DRIVER_NOT_LOADED,
    DRIVER_UNUSABLE, /* its library is missing or does not fit; running jobs may not mind */
    DRIVER_UNKNOWN,  /* the probe itself does not answer, so nothing is known of any vendor's */
};

/* The result of looking for GPUs. Finding none is normal. */
struct gpu_survey {
    char *library; /* the path of the vendor library that was loaded, or NULL */
    char *driver;  /* its driver's version, or NULL */
    char *problem; /* why the library could not be loaded or used, or NULL */
    enum driver_state driver_state;
    struct gpu_list gpus;
};
RECORD(gpu_survey);

const char *gpu_vendor_name(enum gpu_vendor vendor);
/* The type of a GPU that no file names: its model in lower case, with `_` for blanks. */
char *gpu_type_of_model(const char *model);
/*
 * The capability file that tells a MIG slice from the others of its card, or NULL for a whole GPU.
 */
const char *gpu_slice_file(const struct gpu *gpu);
/* The index of the GPU with this UUID, or -1. */
int gpu_list_find(const struct gpu_list *gpus, const char *uuid);
