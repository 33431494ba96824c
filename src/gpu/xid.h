/* Xids, the numbers by which NVIDIA's driver reports errors. */
#pragma once

#include "base/mem.h"

enum {
    XID_DOUBLE_BIT_ECC = 48
};

/* What is wrong with the hardware; NULL for an Xid that is an application's, or only a notice. */
const char *xid_hardware_fault(int64_t xid);
