#include "gpu/sysfs.h"

#include <limits.h>
#include <unistd.h>

#include "base/str.h"
#include "gpu/pci.h"
#include "os/file.h"

char *sysfs_text(const char *dir, const char *name)
{
    AUTO_FREE char *path = str_format("%s/%s", dir, name);
    AUTO_FREE char *text = file_read(path, NULL);

    return text && *text ? TAKE(text) : NULL;
}

static uint64_t number_in(const char *text)
{
    return text ? strtoull(text, NULL, str_after(text, "0x") ? 16 : 10) : 0;
}

uint64_t sysfs_number(const char *dir, const char *name)
{
    AUTO_FREE char *text = sysfs_text(dir, name);

    return number_in(text);
}

char *sysfs_link(const char *dir, const char *name)
{
    AUTO_FREE char *path = str_format("%s/%s", dir, name);
    char target[PATH_MAX] = {0};

    return readlink(path, target, sizeof target - 1) < 0 ? NULL : str_printable(basename(target));
}

struct strv sysfs_list(const char *dir, const char *name)
{
    AUTO_FREE char *path = str_format("%s/%s", dir, name);
    struct strv names = {0};

    file_list_dir(path, &names, NULL);
    strv_sort_naturally(&names);
    return names;
}

char *sysfs_field(const char *text, const char *key)
{
    for (const char *line = text; line && *line; line += strcspn(line, "\n")) {
        line += strspn(line, "\n");

        const char *rest = str_after(line, key);
        size_t gap = rest ? strspn(rest, " \t") : 0;
        if (gap) {
            AUTO_FREE char *value = str_copy_n(rest + gap, strcspn(rest + gap, "\n"));

            return *value ? str_printable(value) : NULL;
        }
    }
    return NULL;
}

uint64_t sysfs_field_number(const char *text, const char *key)
{
    AUTO_FREE char *value = sysfs_field(text, key);

    return number_in(value);
}

char *sysfs_pci_dir(const char *root, const char *pci)
{
    return str_format("%s/sys/bus/pci/devices/%s", root, pci);
}

static int by_address(const void *a, const void *b)
{
    return pci_compare(*(char *const *)a, *(char *const *)b);
}

struct strv sysfs_list_pci(const char *dir, const char *name)
{
    AUTO(strv) names = sysfs_list(dir, name);
    struct strv addresses = {0};

    vec_each (each, &names) {
        char *pci = pci_normalise(*each);

        if (pci)
            *vec_push(&addresses) = pci;
    }
    if (addresses.count)
        qsort(addresses.items, addresses.count, sizeof *addresses.items, by_address);
    return addresses;
}

struct bitmap sysfs_near_cpus(const char *dir, const struct machine *machine)
{
    AUTO_FREE char *list = sysfs_text(dir, "local_cpulist");
    AUTO(bitmap) os_cpus = {0};

    if (list)
        bitmap_parse(&os_cpus, list);
    return machine_cpus_from_os(machine, &os_cpus);
}

char *sysfs_module_version(const char *root, const char *module)
{
    AUTO_FREE char *dir = str_format("%s/sys/module/%s", root, module);
    AUTO_FREE char *version = sysfs_text(dir, "version");

    return str_printable(version);
}

struct strv sysfs_pci_bridges(const char *root, const char *pci)
{
    AUTO_FREE char *dir = sysfs_pci_dir(root, pci), *path = realpath(dir, NULL);
    const char *top = path ? strstr(path, "/devices/pci") : NULL;
    struct strv bridges = {0};

    strv_split(&bridges, top ? top + strlen("/devices/") : "", "/");
    if (bridges.count)
        str_move(&bridges.items[--bridges.count], NULL); /* the device itself */
    return bridges;
}
