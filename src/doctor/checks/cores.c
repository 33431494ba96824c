/* Cores= in gres.conf. Slurm numbers cores socket by socket, and does not count threads. */
#include <inttypes.h>

#include "doctor/checks.h"
#include "gpu/conf_lines.h"

enum {
    WHOLE_SOCKETS_RELEASE = 2605 /* the first whose manual is known to demand them */
};

enum fault {
    FAULT_NONE,
    FAULT_OUT_OF_RANGE,
    FAULT_OFF_SOCKET,
};

/* As Linux usually numbers it: every core's first thread, and then every core's second. */
static struct machine machine_as_configured(const struct node_config *node)
{
    int64_t sockets = node->sockets ?: node->cpus, cores = sockets * (node->cores_per_socket ?: 1);
    int64_t threads = node->threads_per_core ?: 1;
    struct machine machine = {cores * threads, sockets, cores};

    for (int64_t cpu = 0; cpu < MIN(machine.cpus, BITMAP_LIMIT); cpu++)
        *vec_push(&machine.os_cpus) = cpu / threads + cpu % threads * cores;
    return machine;
}

static struct machine machine_of(const struct site *site, const struct group *group)
{
    const struct machine *real = &site->referral->machine;
    AUTO(machine) configured = machine_as_configured(group->node);

    if (group->is_here && real->cpus && real->cores == configured.cores &&
        real->sockets == configured.sockets)
        return machine_copy(real);
    return TAKE(configured);
}

static enum fault judge(const struct machine *machine, const struct gres_line *line,
                        struct bitmap *right)
{
    AUTO(bitmap) written = {0};

    if (!line->cores || !bitmap_parse(&written, line->cores))
        return FAULT_NONE;
    if (bitmap_next(&written, (int)machine->cores) < 0) {
        *right = conf_lines_whole_sockets(machine, &written);
        return bitmap_count(right) == bitmap_count(&written) ? FAULT_NONE : FAULT_OFF_SOCKET;
    }

    AUTO(bitmap) cpus = machine_cpus_from_os(machine, &written);
    AUTO(bitmap) cores = conf_lines_cores(machine, &cpus);
    *right = conf_lines_whole_sockets(machine, &cores);
    return FAULT_OUT_OF_RANGE;
}

static struct diagnosis *report_range(struct site *site, const struct group *group,
                                      const struct machine *machine, const struct pair *pair)
{
    AUTO_FREE char *nodes = names_in_brief(&group->names);
    struct diagnosis *diagnosis = diagnose(&site->diagnoses, CODE_CORES_OUT_OF_RANGE,
                                           error_if(site_shares_gres_conf(site, group)), pair,
                                           "%s=%s goes past the cores of %s, which are 0-%" PRId64,
                                           pair->key, pair->value, nodes, machine->cores - 1);

    diagnosis_explain(
        diagnosis, "Slurm logs \"invalid GRES core specification\", and places jobs with no regard "
                   "to where the GPU is. `nvidia-smi topo -m` and lscpu give the kernel's numbers "
                   "for threads, but Slurm wants its own for cores.");
    diagnosis_advise(diagnosis, "Name the cores of the sockets that those threads are in.");
    return diagnosis;
}

static struct diagnosis *report_socket(struct site *site, const struct group *group,
                                       const struct machine *machine, const struct pair *pair)
{
    AUTO_FREE char *nodes = names_in_brief(&group->names);
    struct diagnosis *diagnosis = diagnose(
        &site->diagnoses, CODE_CORES_OFF_SOCKET,
        error_if(site->release >= WHOLE_SOCKETS_RELEASE && site_shares_gres_conf(site, group)),
        pair, "%s=%s is only part of a socket of %s, which has %" PRId64 " cores", pair->key,
        pair->value, nodes, machine->cores / machine->sockets);

    diagnosis_explain(diagnosis,
                      "Slurm places jobs by socket, so it does not keep them on these cores. By "
                      "Slurm " RELEASE_FORMAT " such a node is marked invalid.",
                      RELEASE_PARTS(WHOLE_SOCKETS_RELEASE));
    diagnosis_advise(diagnosis, "Name whole sockets.");
    return diagnosis;
}

/* One finding covers all of the group's lines that have the fault. */
static void check_for(struct site *site, const struct group *group, const struct machine *machine,
                      enum fault fault)
{
    struct diagnosis *diagnosis = NULL;

    vec_each (each, &group->lines) {
        struct gpu_line *line = *each;
        AUTO(bitmap) right = {0};

        if (line->has_cores_judged || judge(machine, line->gres, &right) != fault)
            continue;
        line->has_cores_judged = true;

        const struct pair *pair =
            statement_find(line->statement, line->gres->cores_are_cpus ? "CPUs" : "Cores");
        AUTO_FREE char *text = bitmap_format(&right);
        diagnosis = diagnosis
                        ?: (fault == FAULT_OFF_SOCKET ? report_socket
                                                      : report_range)(site, group, machine, pair);
        fix_pair(fix_for(site, diagnosis), pair, "Cores", text);
    }
}

/* The group has a line with Cores=. */
static void check_the_rest(struct site *site, const struct group *group,
                           const struct machine *machine)
{
    AUTO_FREE char *all = str_format("0-%" PRId64, machine->cores - 1);
    struct diagnosis *diagnosis = NULL;

    vec_each (line, &group->lines) {
        if ((*line)->gres->cores || !(*line)->gres->files.count)
            continue;
        if (!diagnosis) {
            AUTO_FREE char *nodes = names_in_brief(&group->names);

            diagnosis = diagnose(&site->diagnoses, CODE_CORES_ON_SOME_LINES, SEVERITY_WARNING,
                                 (*line)->statement->items,
                                 "only some of the GPUs of %s have Cores=", nodes);
            diagnosis_explain(diagnosis, "slurmctld wants it for all or for none, and logs an "
                                         "error each time that the node registers.");
            diagnosis_advise(diagnosis, "Give the others their socket's cores, or all.");
        }
        if ((*line)->readers == group->names.count)
            fix_set(fix_for(site, diagnosis), (*line)->statement, "Cores", all);
    }
}

static bool has_cores_to_judge(const struct group *group)
{
    vec_each (line, &group->lines)
        if ((*line)->gres->cores && !(*line)->has_cores_judged)
            return group->node->cpus && gres_total(&group->node->gres, "gpu");
    return false;
}

void check_cores(struct site *site)
{
    vec_each (group, &site->groups) {
        if (!has_cores_to_judge(group))
            continue;

        AUTO(machine) machine = machine_of(site, group);
        check_for(site, group, &machine, FAULT_OUT_OF_RANGE);
        check_for(site, group, &machine, FAULT_OFF_SOCKET);
        if (!group_detects(group))
            check_the_rest(site, group, &machine);
    }
}
