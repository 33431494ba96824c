/* CPUs, memory and generic resources. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/str.h"
#include "cli/submit/ask.h"
#include "model/units.h"

int ask_count(const char *option, const char *value, int64_t least, int64_t *count,
              struct error *err)
{
    if (!str_to_int(value, least, INT32_MAX, count))
        return error_set(err, OPTION_MISUSED,
                         "Invalid numeric value \"%s\" for %s.\n"
                         "Give a whole number from %" PRId64 " to %d.",
                         value, option, least, INT32_MAX);
    return 0;
}

static void note_rival(struct rivals *rivals, const char *option)
{
    if (!rivals->first)
        rivals->first = option;
    else if (!str_equal(rivals->first, option))
        rivals->other = option;
}

/* Defines ask_NAME. `choose` stores its value in the demand's `member`, in place of any rival's. */
#define RIVAL(name, choose, member, option)                                       \
    int ask_##name(void *target, const char *value, struct error *err)            \
    {                                                                             \
        struct job_options *options = target;                                     \
        return choose(options, &options->spec.demand.member, option, value, err); \
    }

static int choose_cpus(struct job_options *options, int64_t *slot, const char *option,
                       const char *value, struct error *err)
{
    options->spec.demand.cpus_per_task = options->spec.demand.cpus_per_gpu = 0;
    note_rival(&options->cpu_options, option);
    return ask_count(option, value, 1, slot, err);
}

RIVAL(cpus_per_gpu, choose_cpus, cpus_per_gpu, "--cpus-per-gpu")
RIVAL(cpus_per_task, choose_cpus, cpus_per_task, "--cpus-per-task")

/* These go with each other, and set aside a --hint in the same source. */
static int choose_threads(struct job_options *options, int64_t *slot, const char *option,
                          const char *value, struct error *err)
{
    note_rival(&options->thread_options, option);
    return ask_count(option, value, 1, slot, err);
}

RIVAL(ntasks_per_core, choose_threads, ntasks_per_core, "--ntasks-per-core")
RIVAL(threads_per_core, choose_threads, threads_per_core, "--threads-per-core")

/* Parses "SOCKETS[:CORES[:THREADS]]". Each is a minimum, so the end of a range says nothing. */
int ask_node_shape(void *target, const char *value, struct error *err)
{
    static const char *const places[] = {"first arg of -B", "second arg of -B", "third arg of -B"};
    struct job_options *options = target;
    struct demand *demand = &options->spec.demand;
    int64_t *slots[] = {&demand->sockets_per_node, &demand->cores_per_socket,
                        &demand->threads_per_core};
    AUTO_FREE char *copy = str_copy(value);
    char *rest = copy;

    note_rival(&options->thread_options, "-B");
    for (size_t i = 0; rest && i < COUNT_OF(slots); i++) {
        char *range = strsep(&rest, i + 1 < COUNT_OF(slots) ? ":" : "");

        *slots[i] = 0;
        if (*range && !str_equal(range, "*") &&
            ask_count(places[i], strsep(&range, "-"), 1, slots[i], err) < 0)
            return -1;
    }
    return 0;
}

static const struct hint {
    const char *name;
    int64_t threads_per_core;
    const char *help;
} hints[] = {
    {"compute_bound", 1, "use one thread of each core"},
    {"memory_bound", 1, "the same"},
    {"nomultithread", 1, "the same"},
    {"multithread", 0, "use every thread"},
};

static const struct hint *find_hint(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (strcasecmp(name, hints[i].name) == 0)
            return &hints[i];
    return NULL;
}

int ask_hint(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;

    if (str_equal(value, "help")) {
        puts("Application hint options:");
        for (size_t i = 0; i < COUNT_OF(hints); i++)
            printf("    %-16s%s\n", hints[i].name, hints[i].help);
        exit(1); /* as in Slurm */
    }
    if (!find_hint(value))
        return error_set(err, OPTION_MISUSED,
                         "unrecognized --hint argument \"%s\", see --hint=help", value);
    note_rival(&options->thread_options, "--hint");
    str_set(&options->hint, value);
    return 0;
}

void ask_follow_hint(struct job_options *options)
{
    options->spec.demand.threads_per_core = find_hint(options->hint)->threads_per_core;
}

static int parse_size(const char *option, const char *value, int64_t *mib, struct error *err)
{
    if (!units_parse_mib(value, mib))
        return error_set(err, ERANGE,
                         "Invalid %s specification\n'%s' should be a whole number of megabytes, or "
                         "one with K, M, G or T after it, as in 16G.",
                         option, value);
    return 0;
}

/* A size of 0 is all of the node's, in any of the options. */
static int choose_memory(struct job_options *options, int64_t *slot, const char *option,
                         const char *value, struct error *err)
{
    struct demand *demand = &options->spec.demand;
    int64_t mib;

    if (parse_size(option, value, &mib, err) < 0)
        return -1;
    note_rival(&options->memory_options, option);
    demand->mem_mib = demand->mem_per_cpu_mib = demand->mem_per_gpu_mib = 0;
    if (mib)
        *slot = mib;
    else
        demand->mem_mib = MEM_ALL;
    return 0;
}

RIVAL(mem, choose_memory, mem_mib, "--mem")
RIVAL(mem_per_cpu, choose_memory, mem_per_cpu_mib, "--mem-per-cpu")
RIVAL(mem_per_gpu, choose_memory, mem_per_gpu_mib, "--mem-per-gpu")

int ask_tmp(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;

    return parse_size("--tmp", value, &options->spec.demand.tmp_mib, err);
}

int ask_gres(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;

    (void)err;
    if (str_equal(value, "help")) {
        puts("Valid gres options are:\ngpu[[:type]:count]");
        exit(0);
    }
    str_set(&options->spec.demand.gres, value);
    return 0;
}

int ask_gres_flags(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;
    AUTO(strv) flags = {0};

    strv_split(&flags, value, ",");
    options->spec.demand.enforce_binding = false;
    vec_each (flag, &flags) {
        if (strcasecmp(*flag, "enforce-binding") == 0)
            options->spec.demand.enforce_binding = true;
        else if (strcasecmp(*flag, "one-task-per-sharing") == 0)
            return error_set(err, ENOTSUP,
                             "--gres-flags=%s is not supported by this version of Berth", *flag);
        else if (strcasecmp(*flag, "disable-binding") != 0 &&
                 strcasecmp(*flag, "allow-task-sharing") != 0 &&
                 strcasecmp(*flag, "multiple-tasks-per-sharing") != 0)
            return error_set(err, ERANGE,
                             "Invalid --gres-flags specification\n"
                             "'%s' should be enforce-binding or disable-binding.",
                             *flag);
    }
    return 0;
}

/* In "cpu=4" or "gres/gpu:a100=2": what follows the resource's name, or NULL if it is another. */
static char *after_resource(char *item, const char *name)
{
    size_t length = strlen(name);

    if (strncasecmp(item, name, length) != 0 || !item[length] || !strchr(":=", item[length]))
        return NULL;
    return item + length + 1;
}

static char *after_gpu(char *item)
{
    return after_resource(item, "gres/gpu") ?: after_resource(item, "gres:gpu");
}

int ask_tres_per_task(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;
    AUTO(strv) items = {0}, gpus = {0};

    strv_split(&items, value, ",");
    vec_each (item, &items) {
        const char *cpus = after_resource(*item, "cpu");
        char *gpu = after_gpu(*item), *equals = gpu ? strchr(gpu, '=') : NULL;

        if (!cpus && !gpu)
            return error_set(err, ERANGE,
                             "Invalid --tres-per-task specification\n'%s' should be cpu=COUNT or "
                             "gres/gpu[:TYPE]=COUNT; other resources are not supported.",
                             *item);
        if (cpus && ask_cpus_per_task(options, cpus, err) < 0)
            return -1;
        if (equals)
            *equals = ':';
        if (gpu)
            strv_add(&gpus, gpu);
    }
    if (gpus.count)
        str_move(&options->spec.demand.gpus_per_task, strv_join(&gpus, ","));
    return 0;
}

int ask_tres_bind(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;
    AUTO_FREE char *copy = str_copy(value);
    const char *how = after_gpu(copy);

    if (!how || strchr(how, '+'))
        return error_set(err, ERANGE,
                         "Invalid --tres-bind specification\n"
                         "'%s' should be gres/gpu:HOW; other resources are not supported.",
                         value);
    str_set(&options->gpu_bind, how);
    return 0;
}

int ask_licenses(void *target, const char *value, struct error *err)
{
    (void)target;
    if (*value)
        return error_set(err, OPTION_MISUSED,
                         "Invalid license specification\n"
                         "There is no license '%s': this version of Berth does not count them.",
                         value);
    return 0;
}
