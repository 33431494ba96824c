/*
 * The part of NVML's binary interface that Berth uses, so that no vendor header is needed to build.
 *
 * Names follow NVIDIA's by rule: NV_X is NVML_X, `struct nv_pci_info` is `nvmlPciInfo_t`,
 * and `bus_id` is `busId`. tests/e2e/test_nvml_api.py relies on that to check all of this file
 * against nvml.h. Enumerations are passed as `unsigned`.
 */
#pragma once

enum {
    NV_SUCCESS = 0,
    NV_ERROR_INVALID_ARGUMENT = 2,
    NV_ERROR_NOT_SUPPORTED = 3,
    NV_ERROR_NO_PERMISSION = 4,
    NV_ERROR_NOT_FOUND = 6,
    NV_ERROR_INSUFFICIENT_SIZE = 7,
    NV_ERROR_INSUFFICIENT_POWER = 8,
    NV_ERROR_DRIVER_NOT_LOADED = 9,
    NV_ERROR_GPU_IS_LOST = 15,
    NV_ERROR_RESET_REQUIRED = 16,
    NV_ERROR_OPERATING_SYSTEM = 17,
    NV_ERROR_LIB_RM_VERSION_MISMATCH = 18,
    NV_ERROR_NOT_READY = 27,
    NV_ERROR_GPU_NOT_FOUND = 28,
    NV_ERROR_UNKNOWN = 999,
};

enum {
    NV_DEVICE_NAME_V2_BUFFER_SIZE = 96,
    NV_DEVICE_UUID_V2_BUFFER_SIZE = 96,
    NV_SYSTEM_DRIVER_VERSION_BUFFER_SIZE = 80,
    NV_FEATURE_ENABLED = 1,
    NV_NVLINK_DEVICE_TYPE_SWITCH = 2,
    NV_DEVICE_MIG_ENABLE = 1,
    NV_MEMORY_ERROR_TYPE_UNCORRECTED = 1,
    NV_VOLATILE_ECC = 0,
    NV_TEMPERATURE_GPU = 0,
    NV_GPU_FABRIC_STATE_NOT_SUPPORTED = 0,
    NV_GPU_FABRIC_STATE_COMPLETED = 3,
};

/* NVIDIA writes these like `nvmlEventTypeXidCriticalError`. */
enum {
    NV_EVENT_TYPE_DOUBLE_BIT_ECC_ERROR = 2,
    NV_EVENT_TYPE_XID_CRITICAL_ERROR = 8,
    NV_GPU_FABRIC_INFO_V2 = 0x02000024,
};

struct nv_device;
struct nv_event_set;

struct nv_pci_info {
    char bus_id_legacy[16];
    unsigned domain;
    unsigned bus;
    unsigned device;
    unsigned pci_device_id;
    unsigned pci_sub_system_id;
    char bus_id[32];
};

struct nv_memory {
    unsigned long long total;
    unsigned long long free;
    unsigned long long used;
};

struct nv_process_info {
    unsigned pid;
    unsigned long long used_gpu_memory;
    unsigned gpu_instance_id;
    unsigned compute_instance_id;
};

struct nv_utilization {
    unsigned gpu;
    unsigned memory;
};

struct nv_process_utilization_sample {
    unsigned pid;
    unsigned long long time_stamp;
    unsigned sm_util;
    unsigned mem_util;
    unsigned enc_util;
    unsigned dec_util;
};

struct nv_event_data {
    struct nv_device *device;
    unsigned long long event_type;
    unsigned long long event_data;
    unsigned gpu_instance_id;
    unsigned compute_instance_id;
};

struct nv_gpu_fabric_info {
    unsigned char cluster_uuid[16];
    unsigned status;
    unsigned clique_id;
    unsigned char state;
};

struct nv_gpu_fabric_info_v2 {
    unsigned version;
    unsigned char cluster_uuid[16];
    unsigned status;
    unsigned clique_id;
    unsigned char state;
    unsigned health_mask;
};

/*
 * A symbol's plain name is its oldest version, so the suffixes matter. A call that is not required
 * may be absent from the library.
 */
// clang-format off
#define NV_CALLS(X) \
    /* symbol                              required  result, parameters */ \
    X(nvmlInit_v2,                         true,  unsigned, (void)) \
    X(nvmlErrorString,                     true,  const char *, (unsigned)) \
    X(nvmlSystemGetDriverVersion,          true,  unsigned, (char *, unsigned)) \
    X(nvmlDeviceGetCount_v2,               true,  unsigned, (unsigned *)) \
    X(nvmlDeviceGetHandleByIndex_v2,       true,  unsigned, (unsigned, struct nv_device **)) \
    X(nvmlDeviceGetName,                   true,  unsigned, (struct nv_device *, char *, unsigned)) \
    X(nvmlDeviceGetUUID,                   true,  unsigned, (struct nv_device *, char *, unsigned)) \
    X(nvmlDeviceGetPciInfo_v3,             true,  unsigned, (struct nv_device *, struct nv_pci_info *)) \
    X(nvmlDeviceGetMinorNumber,            true,  unsigned, (struct nv_device *, unsigned *)) \
    X(nvmlDeviceGetMemoryInfo,             true,  unsigned, (struct nv_device *, struct nv_memory *)) \
    X(nvmlDeviceGetCpuAffinity,            false, unsigned, (struct nv_device *, unsigned, unsigned long *)) \
    X(nvmlDeviceGetNvLinkState,            false, unsigned, (struct nv_device *, unsigned, unsigned *)) \
    X(nvmlDeviceGetNvLinkRemoteDeviceType, false, unsigned, (struct nv_device *, unsigned, unsigned *)) \
    X(nvmlDeviceGetNvLinkRemotePciInfo_v2, false, unsigned, (struct nv_device *, unsigned, struct nv_pci_info *)) \
    X(nvmlShutdown,                        false, unsigned, (void)) \
    X(nvmlDeviceGetCudaComputeCapability,  false, unsigned, (struct nv_device *, int *, int *)) \
    X(nvmlDeviceGetTotalEccErrors,         false, unsigned, (struct nv_device *, unsigned, unsigned, unsigned long long *)) \
    X(nvmlDeviceGetGpuFabricInfo,          false, unsigned, (struct nv_device *, struct nv_gpu_fabric_info *)) \
    X(nvmlDeviceGetGpuFabricInfoV,         false, unsigned, (struct nv_device *, struct nv_gpu_fabric_info_v2 *)) \
    X(nvmlDeviceGetMigMode,                false, unsigned, (struct nv_device *, unsigned *, unsigned *)) \
    X(nvmlDeviceGetMaxMigDeviceCount,      false, unsigned, (struct nv_device *, unsigned *)) \
    X(nvmlDeviceGetMigDeviceHandleByIndex, false, unsigned, (struct nv_device *, unsigned, struct nv_device **)) \
    X(nvmlDeviceGetGpuInstanceId,          false, unsigned, (struct nv_device *, unsigned *)) \
    X(nvmlDeviceGetComputeInstanceId,      false, unsigned, (struct nv_device *, unsigned *)) \
    X(nvmlDeviceGetSupportedEventTypes,    false, unsigned, (struct nv_device *, unsigned long long *)) \
    X(nvmlDeviceRegisterEvents,            false, unsigned, (struct nv_device *, unsigned long long, struct nv_event_set *)) \
    X(nvmlDeviceGetComputeRunningProcesses_v2, false, unsigned, (struct nv_device *, unsigned *, struct nv_process_info *)) \
    X(nvmlDeviceGetMPSComputeRunningProcesses_v2, false, unsigned, (struct nv_device *, unsigned *, struct nv_process_info *)) \
    X(nvmlDeviceGetGraphicsRunningProcesses_v2, false, unsigned, (struct nv_device *, unsigned *, struct nv_process_info *)) \
    X(nvmlDeviceGetUtilizationRates,       false, unsigned, (struct nv_device *, struct nv_utilization *)) \
    X(nvmlDeviceGetProcessUtilization,     false, unsigned, (struct nv_device *, struct nv_process_utilization_sample *, unsigned *, unsigned long long)) \
    X(nvmlDeviceGetPowerUsage,             false, unsigned, (struct nv_device *, unsigned *)) \
    X(nvmlDeviceGetTemperature,            false, unsigned, (struct nv_device *, unsigned, unsigned *)) \
    X(nvmlDeviceGetSupportedMemoryClocks,  false, unsigned, (struct nv_device *, unsigned *, unsigned *)) \
    X(nvmlDeviceGetSupportedGraphicsClocks, false, unsigned, (struct nv_device *, unsigned, unsigned *, unsigned *)) \
    X(nvmlDeviceSetGpuLockedClocks,        false, unsigned, (struct nv_device *, unsigned, unsigned)) \
    X(nvmlDeviceSetMemoryLockedClocks,     false, unsigned, (struct nv_device *, unsigned, unsigned)) \
    X(nvmlDeviceSetApplicationsClocks,     false, unsigned, (struct nv_device *, unsigned, unsigned)) \
    X(nvmlDeviceResetGpuLockedClocks,      false, unsigned, (struct nv_device *)) \
    X(nvmlDeviceResetMemoryLockedClocks,   false, unsigned, (struct nv_device *)) \
    X(nvmlDeviceResetApplicationsClocks,   false, unsigned, (struct nv_device *)) \
    X(nvmlEventSetCreate,                  false, unsigned, (struct nv_event_set **)) \
    X(nvmlEventSetWait_v2,                 false, unsigned, (struct nv_event_set *, struct nv_event_data *, unsigned)) \
    X(nvmlEventSetFree,                    false, unsigned, (struct nv_event_set *))
// clang-format on

/* From here on: R615's, written from NVIDIA's reference. No header has checked them. */
struct nv_set_memory_limits_v1 {
    const char *name_space;
    unsigned long long soft_limit;
    unsigned long long hard_limit;
};

#define NV_NEWER_CALLS(X)                            \
    X(nvmlDeviceSetMemoryLimits_v1, false, unsigned, \
      (struct nv_device *, struct nv_set_memory_limits_v1 *))
