/* `sacctmgr show`. */
#include <stdio.h>

#include "base/str.h"
#include "cli/clusters.h"
#include "cli/output/tres.h"
#include "cli/sacctmgr/columns.h"
#include "cli/sacctmgr/verbs.h"
#include "cli/say.h"

#define OWN_LIMITS "MaxJobs,MaxNodes,MaxCPUs,MaxSubmit,MaxWall,MaxCPUMins,QOS,DefaultQOS"

// clang-format off
static const struct {
    const char *usual;
    const char *of_associations; /* what WithAssoc adds */
} formats[] = {
    [ENTITY_ACCOUNT] = {"Account,Description,Organization",
                        "Cluster,ParentName,User,Share,Priority,GrpJobs,GrpNodes,GrpCPUs,GrpMem,GrpSubmit,GrpWall,GrpCPUMins," OWN_LIMITS},
    [ENTITY_ASSOCIATION] = {"Cluster,Account,User,Partition,Share,Priority,GrpJobs,GrpTRES,GrpSubmit,GrpWall,GrpTRESMins,"
                            "MaxJobs,MaxTRES,MaxTRESPerNode,MaxSubmit,MaxWall,MaxTRESMins,QOS,DefaultQOS,GrpTRESRunMins"},
    [ENTITY_CLUSTER] = {"Cluster,ControlHost,ControlPort,RPC,Share,GrpJobs,GrpTRES,GrpSubmit,MaxJobs,MaxTRES,MaxSubmit,MaxWall,QOS,DefaultQOS"},
    [ENTITY_QOS] = {"Name,Priority,GraceTime,Preempt,PreemptExemptTime,PreemptMode,Flags,UsageThres,UsageFactor,GrpTRES,"
                    "GrpTRESMins,GrpTRESRunMins,GrpJobs,GrpSubmit,GrpWall,MaxTRES,MaxTRESPerNode,MaxTRESMins,MaxWall,"
                    "MaxTRESPU,MaxJobsPU,MaxSubmitPU,MaxTRESPA,MaxJobsPerAccount,MaxSubmitJobsPerAccount,MinTRES"},
    [ENTITY_TRES] = {"Type,Name,ID"},
    [ENTITY_USER] = {"User,DefaultAccount,AdminLevel", "Cluster,Account,Partition,Share,Priority," OWN_LIMITS},
};
// clang-format on

/* A row's item is one of tres_names(). */
struct resource {
    const char *name;
    int64_t id;
};

#define RESOURCE ((const struct resource *)row->item)
TEXT_CELL(tres_type, str_copy_n(RESOURCE->name, strcspn(RESOURCE->name, "/")))
TEXT_CELL(tres_name, str_copy(str_after(RESOURCE->name, "gres/")))
NUMBER_CELL(tres_id, RESOURCE->id)

static const struct column tres_columns[] = {
    {"Type", 0, "Type", tres_type, .width = 8},
    {"Name", 0, "Name", tres_name, .width = 15},
    {"ID", 0, "ID", .number = tres_id, .width = 6},
    {0},
};

static int show_resources(struct sacctmgr *sacctmgr, const struct clause *clause,
                          const struct sacct_report *report, struct error *err)
{
    static const int64_t slurms_ids[] = {1, 2, 4, 5}; /* generic resources count on from 1001 */
    AUTO(cluster_status) cluster = {0};

    if (clause->names.count || clause->conditions.count)
        return error_set(err, 0, "resources are only listed all together");
    if (clusters_load(&sacctmgr->client, NULL, &cluster, err) < 0)
        return -1;

    AUTO(strv) names = tres_names(&cluster);
    sacct_report_open(report, &sacctmgr->style);
    for (size_t i = 0; i < names.count; i++) {
        size_t fixed = COUNT_OF(slurms_ids);
        struct resource resource = {names.items[i],
                                    i < fixed ? slurms_ids[i] : (int64_t)(1001 + i - fixed)};

        sacct_report_print_row(report, &(struct row){.item = &resource});
    }
    return 0;
}

static int show_book(struct sacctmgr *sacctmgr, const struct clause *clause,
                     const struct sacct_report *report, struct error *err)
{
    AUTO(holding) holding = {0};
    AUTO(entries) chosen = {0};
    bool folds = formats[clause->entity].of_associations && !clause->with_associations;

    if (sacctmgr_load_book(sacctmgr, &holding, err) < 0 ||
        entries_choose(&chosen, &holding, clause, err) < 0)
        return -1;
    sacct_report_open(report, &sacctmgr->style);
    vec_each (entry, &chosen) {
        struct entry shown = *entry;

        if (folds) {
            shown.association = NULL;
            if (clause->entity == ENTITY_USER)
                shown.account = NULL;
            else
                shown.user = NULL;
        }
        if (!folds || entries_is_first(&chosen, entry))
            sacct_report_print_row(report, &(struct row){.item = &shown});
    }
    return 0;
}

static int choose_fields(struct sacct_report *report, const struct clause *clause,
                         struct error *err)
{
    const char *more = clause->with_associations ? formats[clause->entity].of_associations : NULL;
    AUTO_FREE char *usual = str_format("%s,%s", formats[clause->entity].usual, more ?: "");

    report->columns = clause->entity == ENTITY_TRES ? tres_columns : sacctmgr_columns;
    if (sacct_report_add_fields(report, clause->format ?: usual, err) < 0)
        return -1;
    vec_each (field, &report->fields)
        if (clause->tree && str_equal(field->column->header, "Account") &&
            field->width == field->column->width)
            field->width = -20;
    return 0;
}

int sacctmgr_show(struct sacctmgr *sacctmgr, char *const *args)
{
    AUTO(clause) clause = {.with_associations = sacctmgr->with_associations};
    AUTO(sacct_report) report = sacct_report_new(NULL, &sacctmgr->style);
    AUTO(error) err = {0};

    if (clause_parse(&clause, args, false, &err) < 0 || choose_fields(&report, &clause, &err) < 0)
        return say_error("%s", err.text);
    if (clause.settings.count)
        return say_error("`set` goes with modify, not with show");
    if ((clause.entity == ENTITY_TRES ? show_resources : show_book)(sacctmgr, &clause, &report,
                                                                    &err) < 0)
        return say_error("%s", err.text);
    return 0;
}
