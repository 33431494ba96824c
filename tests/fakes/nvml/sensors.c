/* Power, temperature, memory errors and clocks. The clocks are a V100S's, whatever the name. */
#include "library.h"

enum {
    MEMORY_MHZ = 1107,
    GRAPHICS_CLOCKS = 196,
};

/* 1597, 1590 ... 135 */
static unsigned graphics_mhz(unsigned step)
{
    return (3195 - 15 * step) / 2;
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned *milliwatts)
{
    DEVICE_CALL(milliwatts);
    *milliwatts = (unsigned)gpu.power * 1000;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensor,
                                      unsigned *celsius)
{
    DEVICE_CALL(celsius && sensor == NVML_TEMPERATURE_GPU);
    *celsius = (unsigned)gpu.temp;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetEccMode(nvmlDevice_t device, nvmlEnableState_t *current,
                                  nvmlEnableState_t *pending)
{
    DEVICE_CALL(current && pending);
    *current = *pending = 1;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTotalEccErrors(nvmlDevice_t device, nvmlMemoryErrorType_t type,
                                         nvmlEccCounterType_t counter, unsigned long long *errors)
{
    DEVICE_CALL(errors && type <= 1 && counter <= 1);
    *errors = type == NVML_MEMORY_ERROR_TYPE_UNCORRECTED ? (unsigned long long)gpu.ecc : 0;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetSupportedMemoryClocks(nvmlDevice_t device, unsigned *count, unsigned *mhz)
{
    DEVICE_CALL(count);
    TRY(library_need_room(count, 1, mhz));
    *mhz = MEMORY_MHZ;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetSupportedGraphicsClocks(nvmlDevice_t device, unsigned memory_mhz,
                                                  unsigned *count, unsigned *mhz)
{
    DEVICE_CALL(count);
    NEED(memory_mhz == MEMORY_MHZ, NOT_FOUND);
    TRY(library_need_room(count, GRAPHICS_CLOCKS, mhz));
    for (unsigned step = 0; step < GRAPHICS_CLOCKS; step++)
        mhz[step] = graphics_mhz(step);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned *mhz)
{
    DEVICE_CALL(mhz && type <= 3);
    *mhz = type == NVML_CLOCK_MEM ? MEMORY_MHZ : graphics_mhz(0);
    return NVML_SUCCESS;
}
