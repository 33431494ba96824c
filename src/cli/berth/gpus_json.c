/* `berth gpus` for programs. Every key is always there, and is null when its value is unknown. */
#include "cli/berth/gpus_print.h"

#include <stdio.h>

#include "proto/codec.h"

static json_t *number_or_null(int64_t number, bool known)
{
    return known ? json_integer(number) : json_null();
}

static json_t *cpus_of(const struct gpu *gpu, const struct machine *machine)
{
    AUTO(bitmap) cpus = machine_os_cpus(machine, &gpu->cpus);
    json_t *array = json_array();

    bitmap_each (cpu, &cpus)
        json_array_append_new(array, json_integer(cpu));
    return array;
}

static json_t *links_of(const struct gpu *gpu)
{
    json_t *array = json_array();

    for (size_t peer = 0; peer < gpu->links.count; peer++)
        if (gpu->links.items[peer])
            json_array_append_new(
                array, json_pack("{sisi}", "gpu", (int)peer, "count", (int)gpu->links.items[peer]));
    return array;
}

static json_t *more_files_of(const struct gpu *gpu)
{
    json_t *array = json_array();

    vec_each (file, &gpu->more_files)
        json_array_append_new(array, codec_plain_text(file->path));
    return array;
}

static json_t *gpu_to_json(const struct gpu *gpu, ptrdiff_t index, const struct machine *machine)
{
    json_t *json = json_object();

    json_object_set_new(json, "index", json_integer(index));
    json_object_set_new(json, "uuid", codec_plain_text(gpu->uuid));
    json_object_set_new(json, "name", codec_plain_text(gpu->model));
    json_object_set_new(json, "type", codec_plain_text(gpu->type));
    json_object_set_new(json, "vendor", json_string(gpu_vendor_name(gpu->vendor)));
    json_object_set_new(json, "architecture", codec_plain_text(gpu->architecture));
    json_object_set_new(json, "mig_profile", codec_plain_text(gpu->mig_profile));
    json_object_set_new(json, "pci", codec_plain_text(gpu->pci));
    json_object_set_new(json, "file", codec_plain_text(gpu->file));
    json_object_set_new(json, "major", number_or_null(gpu->major, gpu->file));
    json_object_set_new(json, "minor", number_or_null(gpu->minor, gpu->file));
    json_object_set_new(json, "more_files", more_files_of(gpu));
    json_object_set_new(json, "memory_mib", number_or_null(gpu->mem_mib, gpu->mem_mib));
    json_object_set_new(json, "cpus", cpus_of(gpu, machine));
    json_object_set_new(json, "links", links_of(gpu));
    json_object_set_new(json, "switch_links", json_integer(gpu->switch_links));
    json_object_set_new(json, "problem", codec_plain_text(gpu->problem));
    return json;
}

void gpus_print_json(const struct machine *machine, const struct gpu_survey *survey)
{
    json_auto_t *json = json_object();
    json_t *gpus = json_array();

    vec_each (gpu, &survey->gpus)
        json_array_append_new(gpus, gpu_to_json(gpu, gpu - survey->gpus.items, machine));
    json_object_set_new(json, "library", codec_plain_text(survey->library));
    json_object_set_new(json, "driver", codec_plain_text(survey->driver));
    json_object_set_new(json, "problem", codec_plain_text(survey->problem));
    json_object_set_new(json, "gpus", gpus);
    json_dumpf(json, stdout, JSON_INDENT(2));
    putchar('\n');
}
