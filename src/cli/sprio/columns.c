#include "cli/sprio/columns.h"

#include "base/buf.h"
#include "base/str.h"

#define LINE ((const struct priority_line *)row->item)
#define JOB (LINE->job)

/* Defines NAME_part, a factor as a fraction, and NAME_points, what it adds to the priority. */
#define FACTOR(name)                                                                    \
    NUMBER_CELL(name##_rank, JOB ? JOB->fractions.name : FRACTION_ONE)                  \
    TEXT_CELL(name##_part, str_format("%.7f", (double)name##_rank(row) / FRACTION_ONE)) \
    NUMBER_CELL(name##_points,                                                          \
                (name##_rank(row) * LINE->weights->name + FRACTION_ONE / 2) / FRACTION_ONE)

FACTOR(age)
FACTOR(association)
FACTOR(fair_share)
FACTOR(job_size)
FACTOR(partition)
FACTOR(qos)

static char *tres(const struct row *row, bool weighted)
{
    struct buf text = {0};

    vec_each (weight, &LINE->weights->tres) {
        double part =
            JOB ? (double)tallies_get(&JOB->fractions.tres, weight->name) / FRACTION_ONE : 1;

        if (part == 0)
            continue;
        buf_separate(&text, ",");
        buf_printf(&text, "%s=%.*f", weight->name, weighted ? 0 : 2,
                   weighted ? part * (double)weight->count : part);
    }
    return text.data;
}

#define JOB_CELL(name, text) TEXT_CELL(name, JOB ? (text) : NULL)
JOB_CELL(job_id, str_of_int(JOB->job_id))
JOB_CELL(partition_name, str_copy(JOB->partition))
JOB_CELL(account, str_copy(JOB->account))
JOB_CELL(qos_name, str_copy(JOB->qos))
JOB_CELL(user, str_copy(names_user(&row->view->names, JOB->uid)))
JOB_CELL(nice_value, str_of_int(JOB->nice))
JOB_CELL(priority, str_of_int(JOB->priority))
JOB_CELL(priority_part, str_format("%.14f", (double)JOB->priority / UINT32_MAX))
TEXT_CELL(cluster, str_copy(row->view->cluster.name))
TEXT_CELL(tres_points, tres(row, true))
TEXT_CELL(tres_parts, tres(row, false))
NUMBER_CELL(job_rank, JOB->job_id)
NUMBER_CELL(nice_rank, JOB->nice)
NUMBER_CELL(priority_rank, JOB->priority)
/* Its weight is 1, and no job has any. */
NUMBER_CELL(site, !JOB)

// clang-format off
const struct column sprio_columns[] = {
    {NULL, 'a', "AGE",       age_part, age_rank},
    {NULL, 'A', "AGE",       .number = age_points},
    {NULL, 'b', "ASSOC",     association_part, association_rank},
    {NULL, 'B', "ASSOC",     .number = association_points},
    {NULL, 'c', "CLUSTER",   cluster},
    {NULL, 'f', "FAIRSHARE", fair_share_part, fair_share_rank},
    {NULL, 'F', "FAIRSHARE", .number = fair_share_points},
    {NULL, 'i', "JOBID",     job_id, job_rank, .unset = "Weights"},
    {NULL, 'j', "JOBSIZE",   job_size_part, job_size_rank},
    {NULL, 'J', "JOBSIZE",   .number = job_size_points},
    {NULL, 'n', "QOSNAME",   qos_name},
    {NULL, 'N', "NICE",      nice_value, nice_rank},
    {NULL, 'o', "ACCOUNT",   account},
    {NULL, 'p', "PARTITION", partition_part, partition_rank},
    {NULL, 'P', "PARTITION", .number = partition_points},
    {NULL, 'q', "QOS",       qos_part, qos_rank},
    {NULL, 'Q', "QOS",       .number = qos_points},
    {NULL, 'r', "PARTITION", partition_name},
    {NULL, 'S', "SITE",      .number = site},
    {NULL, 't', "TRES",      tres_parts},
    {NULL, 'T', "TRES",      tres_points},
    {NULL, 'u', "USER",      user},
    {NULL, 'y', "PRIORITY",  priority_part, priority_rank},
    {NULL, 'Y', "PRIORITY",  priority, priority_rank},
    {0},
};
// clang-format on
