/*
 * Reading the kernel's small files about devices, each called `name` in the directory `dir`. What
 * cannot be read is NULL, 0 or empty: attributes vary with the driver, and devices come and go.
 */
#pragma once

#include "model/hardware.h"

char *sysfs_text(const char *dir, const char *name);
/* In decimal, or in hexadecimal after "0x". */
uint64_t sysfs_number(const char *dir, const char *name);
/* The last component of a symbolic link's target. */
char *sysfs_link(const char *dir, const char *name);
/* In the order of their numbers: "card2" comes before "card10". */
struct strv sysfs_list(const char *dir, const char *name);

/* In a text of "KEY VALUE" lines, which may be NULL: the value of `key`, made printable. */
char *sysfs_field(const char *text, const char *key);
uint64_t sysfs_field_number(const char *text, const char *key);

/* The directory of the device at this PCI address. */
char *sysfs_pci_dir(const char *root, const char *pci);
/* What lies above that device, from its root down: "pci0000:00", "0000:00:02.0". */
struct strv sysfs_pci_bridges(const char *root, const char *pci);
/* The addresses that are the names in a directory, in the bus's order. */
struct strv sysfs_list_pci(const char *dir, const char *name);
/* The machine's CPUs that are near the PCI device in `dir`. */
struct bitmap sysfs_near_cpus(const char *dir, const struct machine *machine);
/* The version of a loaded kernel module. Those that come with the kernel have none. */
char *sysfs_module_version(const char *root, const char *module);
