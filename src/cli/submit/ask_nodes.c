/* Which nodes a job gets, and how its tasks are dealt out to them. */
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/submit/ask.h"
#include "model/units.h"

int ask_nodes(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;
    AUTO_FREE char *copy = str_copy(value);
    char *high = copy;
    const char *low = strsep(&high, "-");
    int64_t min, max;

    if (!units_parse_count(low, &min) || !units_parse_count(high ?: low, &max) || !min)
        return error_set(err, ERANGE,
                         "\"%s\" is not a valid node count\nGive MIN or MIN-MAX, as in 1 or 1-4.",
                         value);
    if (max < min)
        return error_set(err, ERANGE,
                         "Maximum node count %" PRId64 " is less than minimum node count %" PRId64
                         "\nGive the smaller number first.",
                         max, min);
    options->spec.demand.nodes = min;
    options->spec.demand.max_nodes = high ? max : 0;
    return 0;
}

/* It may be a pipe, and sbatch goes over its flags twice. So it is read later, as a --nodelist. */
int ask_nodefile(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;

    if (access(value, R_OK) < 0)
        return error_set(err, ERANGE, "Invalid --nodefile node file\ncannot read %s: %s", value,
                         strerror(errno));
    str_move(&options->spec.demand.nodelist, str_format("%s%s", *value == '/' ? "" : "./", value));
    return 0;
}

static bool is_default(const char *method)
{
    return !*method || str_equal(method, "*");
}

static bool parse_node_method(struct demand *demand, const char *method)
{
    const char *size = strcasecmp(method, "plane") == 0 ? getenv("SLURM_DIST_PLANESIZE")
                                                        : str_after(method, "plane=");

    demand->plane_size = 0;
    if (size) {
        demand->distribution = DISTRIBUTION_PLANE;
        return str_to_int(size, 1, TASKS_MAX, &demand->plane_size);
    }
    if (strcasecmp(method, "cyclic") == 0)
        demand->distribution = DISTRIBUTION_CYCLIC;
    else if (strcasecmp(method, "arbitrary") == 0)
        demand->distribution = DISTRIBUTION_ARBITRARY;
    else if (strcasecmp(method, "block") == 0 || is_default(method))
        demand->distribution = DISTRIBUTION_BLOCK;
    else
        return false;
    return true;
}

static bool is_cpu_method(const char *method)
{
    return is_default(method) || !strcasecmp(method, "block") || !strcasecmp(method, "cyclic") ||
           !strcasecmp(method, "fcyclic");
}

/* Parses "NODES[:SOCKETS[:CORES]]". */
static bool parse_methods(struct demand *demand, char *methods)
{
    if (!parse_node_method(demand, strsep(&methods, ":")))
        return false;
    for (int level = 0; methods; level++)
        if (level == 2 || !is_cpu_method(strsep(&methods, ":")))
            return false;
    return true;
}

int ask_distribution(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;
    struct demand *demand = &options->spec.demand;
    AUTO(strv) parts = {0};

    demand->pack = false;
    strv_split(&parts, value, ",");
    vec_each (part, &parts) {
        if (strcasecmp(*part, "pack") == 0)
            demand->pack = true;
        else if (strcasecmp(*part, "nopack") != 0 && !parse_methods(demand, *part))
            return error_set(err, ERANGE,
                             "Invalid --distribution specification\n"
                             "'%s' should be block, cyclic, arbitrary or plane=SIZE.",
                             value);
    }
    str_set(&options->distribution, value);
    return 0;
}

int ask_exclusive(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;
    struct demand *demand = &options->spec.demand;

    if (!value || strcasecmp(value, "exclusive") == 0)
        demand->exclusive = EXCLUSIVE_NODE;
    else if (strcasecmp(value, "user") == 0)
        demand->exclusive = EXCLUSIVE_USER;
    else if (strcasecmp(value, "mcs") == 0 || strcasecmp(value, "topo") == 0)
        return error_set(err, ENOTSUP,
                         "--exclusive=%s is not supported by this version of Berth\n"
                         "Give --exclusive or --exclusive=user.",
                         value);
    else
        return error_set(err, ERANGE,
                         "Invalid --exclusive specification\nIt takes `user` or nothing, not '%s'.",
                         value);
    demand->oversubscribe = false;
    return 0;
}
