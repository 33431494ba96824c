/* Calls about the driver as a whole, and those that give out handles. */
#include <string.h>

#include "base/str.h"
#include "library.h"

const char *nvmlErrorString(nvmlReturn_t code)
{
    static const char *const texts[] = {
        [NVML_SUCCESS] = "Success",
        [NVML_ERROR_UNINITIALIZED] = "Uninitialized",
        [NVML_ERROR_INVALID_ARGUMENT] = "Invalid Argument",
        [NVML_ERROR_NOT_SUPPORTED] = "Not Supported",
        [NVML_ERROR_NO_PERMISSION] = "Insufficient Permissions",
        [NVML_ERROR_NOT_FOUND] = "Not Found",
        [NVML_ERROR_INSUFFICIENT_SIZE] = "Insufficient Size",
        [NVML_ERROR_DRIVER_NOT_LOADED] = "Driver Not Loaded",
        [NVML_ERROR_TIMEOUT] = "Timeout",
        [NVML_ERROR_GPU_IS_LOST] = "GPU is lost",
        [NVML_ERROR_RESET_REQUIRED] = "GPU requires reset",
        [NVML_ERROR_LIB_RM_VERSION_MISMATCH] = "Driver/library version mismatch",
        [NVML_ERROR_ARGUMENT_VERSION_MISMATCH] = "Argument version mismatch",
    };

    return code < COUNT_OF(texts) && texts[code] ? texts[code] : "Unknown Error";
}

nvmlReturn_t nvmlSystemGetDriverVersion(char *version, unsigned size)
{
    AUTO(scene) scene = {0};

    TRY(library_ready());
    NEED(scene_load(&scene), UNKNOWN);
    return library_give_text(version, size, scene.driver);
}

nvmlReturn_t nvmlSystemGetCudaDriverVersion_v2(int *version)
{
    AUTO(scene) scene = {0};

    NEED(version, INVALID_ARGUMENT);
    NEED(scene_load(&scene), UNKNOWN);
    *version = (int)scene.cuda;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned *count)
{
    TRY(library_ready());
    NEED(count, INVALID_ARGUMENT);
    for (*count = 0; library_handle(*count);)
        ++*count;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t *handle)
{
    nvmlDevice_t device = library_handle(index);

    DEVICE_CALL(handle);
    *handle = device;
    return NVML_SUCCESS;
}

/* As documented, this fails if any GPU at all is lost. */
nvmlReturn_t nvmlDeviceGetHandleByUUID(const char *uuid, nvmlDevice_t *handle)
{
    nvmlDevice_t device, found = NULL;

    TRY(library_ready());
    for (unsigned index = 0; (device = library_handle(index)); index++) {
        DEVICE_CALL(uuid && handle);
        if (str_equal(gpu.uuid, uuid))
            found = device;
    }
    NEED(found, NOT_FOUND);
    *handle = found;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char *bus_id, nvmlDevice_t *handle)
{
    struct fake_pci pci;

    TRY(library_ready());
    NEED(bus_id && scene_parse_pci(bus_id, &pci), INVALID_ARGUMENT);
    for (unsigned index = 0; library_handle(index); index++)
        if (memcmp(&library_handle(index)->pci, &pci, sizeof pci) == 0)
            return nvmlDeviceGetHandleByIndex_v2(index, handle);
    return NVML_ERROR_NOT_FOUND;
}
