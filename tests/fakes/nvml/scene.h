/*
 * The machine that the stand-ins pretend to be: the text file that $FAKE_NVML names. Without one,
 * the driver is not loaded. It is read again on every call, so replace it with rename(2).
 *
 *   driver 525.105.17    the driver's version
 *   cuda 12000           the version of its CUDA API
 *   driver-not-loaded    nvmlInit fails with 9
 *   version-mismatch     nvmlInit fails with 18
 *   hang                 nvmlInit blocks until this line is removed
 *   devdir DIR           a GPU is hidden if opening DIR/nvidia<minor> is denied, as by a fence
 *   journal FILE         each change to a GPU's clocks or limits is added to it
 *   procdir DIR          where the CUDA stand-in's processes sign in, for NVML to list them too
 *   gpu KEY=VALUE ...    one for each GPU, in NVML's order; the first five keys are required:
 *       name="Tesla T4" uuid=GPU-... minor=0 pci=0000:0b:00.0 mem=MIB
 *       cpus=0-7,16-23               the CPUs near it
 *       nvlink=1,1,switch,off        each link's far end: a GPU's place in this file, from 0
 *       state=ok|lost|unknown|hang   its calls work, fail with 15, fail with 999, or block
 *       fail=nvmlDeviceGetName:3,... single calls that fail, each with its code
 *       cc=7.0 util=PERCENT temp=CELSIUS power=WATTS ecc=UNCORRECTED_ERRORS
 *       procs=PID:MIB[:UTIL],...     the processes that compute on it; by default they share `util`
 *       mps=PID:MIB,... graphics=PID:MIB,...   MPS's clients, and those that draw
 *       xid=13,79                    append a number to raise that Xid
 *       fabric=none|waiting|ok|failed   its registration with an NVSwitch fabric
 *       mig=1g.5gb:7,3g.20gb:2       MIG mode: each slice's profile and GPU instance; or mig=empty
 */
#pragma once

#include "base/record.h"

enum fake_state {
    FAKE_OK,
    FAKE_LOST,
    FAKE_UNKNOWN,
    FAKE_HANG,
};

enum fake_fabric {
    FABRIC_NONE,
    FABRIC_WAITING,
    FABRIC_OK,
    FABRIC_FAILED,
};

/* Each member is the key of the same name. */
struct fake_gpu {
    char *name;
    char *uuid;
    int64_t minor;
    char *pci;
    int64_t mem;
    struct bitmap cpus;
    struct strv nvlink;
    enum fake_state state;
    struct strv fail;
    char *cc;
    int64_t util;
    int64_t temp;
    int64_t power;
    int64_t ecc;
    struct strv procs;
    struct strv mps;
    struct strv graphics;
    struct ints xid;
    enum fake_fabric fabric;
    struct strv mig;
};
RECORD(fake_gpu);

struct scene {
    char *driver;
    int64_t cuda;
    bool driver_not_loaded;
    bool version_mismatch;
    bool hang;
    char *devdir;
    char *journal;
    char *procdir;
    VEC(struct fake_gpu) gpus;
};
RECORD(scene);

struct fake_pci {
    unsigned domain, bus, device;
};

/* Fills a zeroed scene. A bad line is reported on standard error. */
bool scene_load(struct scene *scene);
/* NULL if no GPU has this UUID. */
const struct fake_gpu *scene_find(const struct scene *scene, const char *uuid);
/* Whether this process is fenced off from the GPU. */
bool scene_hides(const struct scene *scene, const struct fake_gpu *gpu);
/* Parses a PCI address, whose domain may be left out. */
bool scene_parse_pci(const char *text, struct fake_pci *pci);
