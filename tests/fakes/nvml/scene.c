#include "scene.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "base/buf.h"
#include "base/str.h"
#include "os/file.h"
#include "os/process.h"

static const char *const state_names[] = {"ok", "lost", "unknown", "hang", NULL};
static const char *const fabric_names[] = {"none", "waiting", "ok", "failed", NULL};

// clang-format off
SCHEMA(fake_gpu,
    FIELD(fake_gpu, name),
    FIELD(fake_gpu, uuid),
    FIELD(fake_gpu, minor),
    FIELD(fake_gpu, pci),
    FIELD(fake_gpu, mem),
    FIELD(fake_gpu, cpus),
    FIELD(fake_gpu, nvlink),
    ENUM_FIELD(fake_gpu, state, state_names),
    FIELD(fake_gpu, fail),
    FIELD(fake_gpu, cc),
    FIELD(fake_gpu, util),
    FIELD(fake_gpu, temp),
    FIELD(fake_gpu, power),
    FIELD(fake_gpu, ecc),
    FIELD(fake_gpu, procs),
    FIELD(fake_gpu, mps),
    FIELD(fake_gpu, graphics),
    FIELD(fake_gpu, xid),
    ENUM_FIELD(fake_gpu, fabric, fabric_names),
    FIELD(fake_gpu, mig));

SCHEMA(scene,
    FIELD(scene, driver),
    FIELD(scene, cuda),
    FIELD(scene, driver_not_loaded),
    FIELD(scene, version_mismatch),
    FIELD(scene, hang),
    FIELD(scene, devdir),
    FIELD(scene, journal),
    FIELD(scene, procdir),
    LIST_FIELD(scene, gpus, fake_gpu));
// clang-format on

/*
 * Blanks separate words, except between double quotes. A word that starts with `#` ends the line.
 */
static struct strv words_of(const char *line)
{
    static const char blanks[] = " \t\r";
    struct strv words = {0};

    for (line += strspn(line, blanks); *line && *line != '#'; line += strspn(line, blanks)) {
        struct buf word = {0};

        for (bool quoted = false; *line && (quoted || !strchr(blanks, *line)); line++) {
            if (*line == '"')
                quoted = !quoted;
            else
                buf_add_char(&word, *line);
        }
        *vec_push(&words) = buf_take(&word);
    }
    return words;
}

static bool parse_numbers(struct ints *numbers, const char *text)
{
    AUTO(strv) items = {0};

    strv_split(&items, text, ",");
    vec_each (item, &items)
        if (!str_to_int(*item, 0, INT32_MAX, vec_push(numbers)))
            return false;
    return true;
}

static bool parse_value(const struct field *field, void *value, const char *text)
{
    switch (field->type) {
    case FIELD_INT:
        return str_to_int(text, 0, INT32_MAX, value);
    case FIELD_ENUM:
        return (*(int *)value = field_enum_value(field, text)) >= 0;
    case FIELD_STRING:
        str_set(value, text);
        return *text;
    case FIELD_STRV:
        strv_split(value, text, ",");
        return true;
    case FIELD_INTS:
        return parse_numbers(value, text);
    case FIELD_BITMAP:
        return bitmap_parse(value, text);
    default:
        return false;
    }
}

static bool parse_key(const struct schema *schema, void *record, const char *key, const char *text)
{
    schema_each (field, schema)
        if (str_equal(field->name, key))
            return text && parse_value(field, field_in(field, record), text);
    return false;
}

static bool parse_gpu(struct scene *scene, char **words)
{
    AUTO(fake_gpu) gpu = {.minor = -1, .cc = str_copy("7.0"), .temp = 35, .power = 40};

    for (; *words; words++) {
        char *value = *words;
        const char *key = strsep(&value, "=");

        if (!parse_key(&fake_gpu_schema, &gpu, key, value))
            return false;
    }
    if (!gpu.name || !gpu.uuid || gpu.minor < 0 || !gpu.mem || !gpu.pci ||
        !scene_parse_pci(gpu.pci, &(struct fake_pci){0}) || scene_find(scene, gpu.uuid))
        return false;
    *vec_push(&scene->gpus) = TAKE(gpu);
    return true;
}

static bool parse_line(struct scene *scene, const char *line)
{
    AUTO(strv) words = words_of(line);

    if (!words.items)
        return true;

    const char *first = words.items[0];
    if (str_equal(first, "gpu"))
        return parse_gpu(scene, words.items + 1);
    if (str_equal(first, "driver-not-loaded"))
        scene->driver_not_loaded = true;
    else if (str_equal(first, "version-mismatch"))
        scene->version_mismatch = true;
    else if (str_equal(first, "hang"))
        scene->hang = true;
    else
        return parse_key(&scene_schema, scene, first, words.items[1]);
    return true;
}

static bool links_lead_somewhere(const struct scene *scene)
{
    vec_each (gpu, &scene->gpus)
        vec_each (end, &gpu->nvlink)
            if (!str_equal(*end, "switch") && !str_equal(*end, "off") &&
                !str_to_int(*end, 0, (int64_t)scene->gpus.count - 1, &(int64_t){0})) {
                fprintf(stderr, "fake-nvml: %s has no NVLink peer '%s'\n", gpu->uuid, *end);
                return false;
            }
    return true;
}

/* Each file is named for a pid, and has "UUID MIB UTIL IS_MPS_CLIENT". */
static void add_signed_in(struct scene *scene)
{
    AUTO(strv) pids = {0};

    file_list_dir(scene->procdir, &pids, NULL);
    vec_each (pid, &pids) {
        AUTO_FREE char *path = str_format("%s/%s", scene->procdir, *pid),
                       *text = file_read(path, NULL);
        AUTO(strv) words = words_of(text ?: "");

        if (words.count != 4 || !process_is_alive(strtol(*pid, NULL, 10)))
            continue;
        vec_each (gpu, &scene->gpus) {
            if (!str_equal(gpu->uuid, words.items[0]))
                continue;
            strv_addf(*words.items[3] == '1' ? &gpu->mps : &gpu->procs, "%s:%s:%s", *pid,
                      words.items[1], words.items[2]);
            gpu->util += strtol(words.items[2], NULL, 10);
        }
    }
}

bool scene_load(struct scene *scene)
{
    const char *path = getenv("FAKE_NVML");
    AUTO_FREE char *text = path ? file_read(path, NULL) : NULL;
    char *rest = text;

    *scene = (struct scene){str_copy("525.105.17"), 12000, .driver_not_loaded = !text};
    for (int line = 1; rest; line++) {
        if (!parse_line(scene, strsep(&rest, "\n"))) {
            fprintf(stderr, "fake-nvml: %s:%d: bad line\n", path, line);
            return false;
        }
    }
    if (scene->procdir)
        add_signed_in(scene);
    return links_lead_somewhere(scene);
}

const struct fake_gpu *scene_find(const struct scene *scene, const char *uuid)
{
    vec_each (gpu, &scene->gpus)
        if (str_equal(gpu->uuid, uuid))
            return gpu;
    return NULL;
}

bool scene_hides(const struct scene *scene, const struct fake_gpu *gpu)
{
    if (!scene->devdir)
        return false;

    AUTO_FREE char *path = str_format("%s/nvidia%d", scene->devdir, (int)gpu->minor);
    AUTO_CLOSE int fd = open(path, O_RDWR | O_CLOEXEC);
    return fd < 0 && (errno == EPERM || errno == EACCES);
}

bool scene_parse_pci(const char *text, struct fake_pci *pci)
{
    if (sscanf(text, "%x:%x:%x", &pci->domain, &pci->bus, &pci->device) != 3) {
        pci->domain = 0;
        if (sscanf(text, "%x:%x", &pci->bus, &pci->device) != 2)
            return false;
    }
    return pci->bus < 256 && pci->device < 32;
}
