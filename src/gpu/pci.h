/* PCI addresses. NVML writes "00000000:0B:00.0"; we write "0000:0b:00.0", as the kernel does. */
#pragma once

#include "base/mem.h"

/* An address in our form, or NULL if `text` is not that of a device. */
char *pci_normalise(const char *text);
/* Orders two addresses in our form as the bus does. */
int pci_compare(const char *a, const char *b);
/* What stands for the UUID of a GPU that tells none. */
char *pci_identity(const char *pci);
