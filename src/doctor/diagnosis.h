/* One thing that is wrong with a site, as stock Slurm will take it. */
#pragma once

#include "conf/statement.h"
#include "doctor/edit.h"

/* Sites filter by these names, so none ever changes. docs/doctor-codes.md has a section for each.
 */
// clang-format off
#define CODES(X) \
    X(AUTODETECT_UNAVAILABLE, "autodetect-unavailable") \
    X(BOOT_RACE,              "boot-race") \
    X(CGROUP_UNUSABLE,        "cgroup-unusable") \
    X(CORES_OFF_SOCKET,       "cores-off-socket") \
    X(CORES_ON_SOME_LINES,    "cores-on-some-lines") \
    X(CORES_OUT_OF_RANGE,     "cores-out-of-range") \
    X(CPU_COUNT_TOO_HIGH,     "cpu-count-too-high") \
    X(DEVICE_FILE_MISSING,    "device-file-missing") \
    X(DUPLICATE_DEVICE,       "duplicate-device") \
    X(GPU_ACCOUNTING,         "gpu-accounting") \
    X(GPU_COUNT_MISMATCH,     "gpu-count-mismatch") \
    X(GPU_ORDER,              "gpu-order") \
    X(GPU_OUTSIDER,           "gpu-outsider") \
    X(GPU_UNUSABLE,           "gpu-unusable") \
    X(GPU_WITHOUT_FILE,       "gpu-without-file") \
    X(GPUS_UNUSED,            "gpus-unused") \
    X(GRES_FIELDS_SWAPPED,    "gres-fields-swapped") \
    X(GRES_TYPE_UNDECLARED,   "gres-type-undeclared") \
    X(INVALID_LINE,           "invalid-line") \
    X(KEY_TOO_NEW,            "key-too-new") \
    X(MISSING_GRES_CONF,      "missing-gres-conf") \
    X(MISSING_INCLUDE,        "missing-include") \
    X(MISSING_KEY,            "missing-key") \
    X(NO_DELEGATION,          "no-delegation") \
    X(NO_DEVICE_FENCE,        "no-device-fence") \
    X(NODE_DRAINED,           "node-drained") \
    X(NOT_SUPPORTED,          "not-supported-by-berth") \
    X(OBSOLETE_KEY,           "obsolete-key") \
    X(OVERRIDDEN_VALUE,       "overridden-value") \
    X(REAL_MEMORY_TOO_HIGH,   "real-memory-too-high") \
    X(SELECT_TYPE,            "select-type") \
    X(SHARDS_UNLIMITED,       "shards-unlimited") \
    X(SHARE_MISMATCH,         "share-mismatch") \
    X(SHORT_KILL_TIMEOUT,     "short-kill-timeout") \
    X(SSH_UNFENCED,           "ssh-unfenced") \
    X(STALE_GRES,             "stale-gres") \
    X(TYPE_MISMATCH,          "type-mismatch") \
    X(UNKNOWN_KEY,            "unknown-key") \
    X(UNKNOWN_NODE,           "unknown-node") \
    X(VENDOR_VARIABLES,       "vendor-variables")

#define CODE_CONSTANT(constant, name) CODE_##constant,
enum code { CODES(CODE_CONSTANT) };
// clang-format on

enum severity {
    SEVERITY_ERROR,   /* a daemon stops, a node is out of service, or Slurm rejects the value */
    SEVERITY_WARNING, /* Slurm runs, but not as was meant; or the files cannot settle it */
    SEVERITY_NOTE,
    SEVERITY_COUNT,
};

extern const char *const code_names[], *const severity_names[];

struct diagnosis {
    enum code code;
    enum severity severity;
    char *file;              /* NULL if no file is to blame */
    int64_t line;            /* 0: the file as a whole */
    const struct pair *pair; /* the one to point at, or NULL */
    char *what;              /* a clause */
    char *effect;            /* sentences: what Slurm will do, and why. Or NULL */
    char *advice;            /* sentences, or NULL. Further lines are to be copied as they are */
    struct edits edits;
    size_t serial;
};

struct diagnoses {
    VEC_OF(struct diagnosis);
};

static inline enum severity error_if(bool is_certain)
{
    return is_certain ? SEVERITY_ERROR : SEVERITY_WARNING;
}

/* The result is good until the next is added. `pair` may be NULL. */
struct diagnosis *diagnose(struct diagnoses *all, enum code code, enum severity severity,
                           const struct pair *pair, const char *format, ...) PRINTF_LIKE(5, 6);
/* For one that has no pair. */
void diagnosis_place(struct diagnosis *diagnosis, const char *file, int64_t line);
/* Both add to what has been said. */
void diagnosis_explain(struct diagnosis *diagnosis, const char *format, ...) PRINTF_LIKE(2, 3);
void diagnosis_advise(struct diagnosis *diagnosis, const char *format, ...) PRINTF_LIKE(2, 3);
/* Advises what a problem of the probe's says after its first line. */
void diagnosis_pass_on(struct diagnosis *diagnosis, const char *problem);

size_t diagnoses_count(const struct diagnoses *all, enum severity severity);
/* The gravest first, and those of one severity by file and line. */
void diagnoses_sort(struct diagnoses *all);
void diagnoses_done(struct diagnoses *all);
