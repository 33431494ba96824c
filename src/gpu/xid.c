#include "gpu/xid.h"

/* Those for which NVIDIA's remedy is a reset or more. docs/gpu-health.md has the same table. */
static const struct {
    int64_t xid;
    const char *fault;
} faults[] = {
    {XID_DOUBLE_BIT_ECC, "a double-bit ECC error"},
    {62, "an internal micro-controller has halted"},
    {64, "a bad row of memory could not be retired"},
    {74, "an NVLink error"},
    {79, "it has fallen off the bus"},
    {95, "an uncontained memory error"},
    {109, "a context switch timed out"},
    {110, "a security fault"},
    {119, "its system processor timed out"},
    {120, "an error in its system processor"},
    {140, "an unrecovered ECC error"},
    {143, "it failed to initialise"},
};

const char *xid_hardware_fault(int64_t xid)
{
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        if (faults[i].xid == xid)
            return faults[i].fault;
    return NULL;
}
