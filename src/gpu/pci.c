#include "gpu/pci.h"

#include <stdio.h>
#include <string.h>

#include "base/str.h"

char *pci_normalise(const char *text)
{
    unsigned domain, bus, device, function;

    if (sscanf(text, "%8x:%2x:%2x.%1x", &domain, &bus, &device, &function) != 4 || device > 0x1f)
        return NULL;
    return str_format("%04x:%02x:%02x.%x", domain, bus, device, function);
}

int pci_compare(const char *a, const char *b)
{
    /* Only the domain varies in width. */
    return (int)strlen(a) - (int)strlen(b) ?: strcmp(a, b);
}

char *pci_identity(const char *pci)
{
    return str_format("PCI-%s", pci);
}
