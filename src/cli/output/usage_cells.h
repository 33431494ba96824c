/* What a step's tasks have used, for sacct and sstat. Each is unset if nothing was measured. */
#pragma once

#include "cli/output/row.h"

// clang-format off
#define USAGE_CELLS(X) \
    /* cell_NAME       part        of */ \
    X(ave_cpu,         AVERAGE,    CPU_MS) \
    X(min_cpu,         LEAST,      CPU_MS) \
    X(min_cpu_node,    LEAST_NODE, CPU_MS) \
    X(min_cpu_task,    LEAST_TASK, CPU_MS) \
    USAGE_MOST_CELLS(X, rss,       RSS_KIB) \
    USAGE_MOST_CELLS(X, vm,        VM_KIB) \
    USAGE_MOST_CELLS(X, pages,     PAGES) \
    USAGE_MOST_CELLS(X, read,      READ_BYTES) \
    USAGE_MOST_CELLS(X, written,   WRITTEN_BYTES) \
    USAGE_TRES_CELLS(X, in,        TRES_IN) \
    USAGE_TRES_CELLS(X, out,       TRES_OUT)

#define USAGE_MOST_CELLS(X, name, of) \
    X(ave_##name,        AVERAGE,    of) \
    X(max_##name,        MOST,       of) \
    X(max_##name##_node, MOST_NODE,  of) \
    X(max_##name##_task, MOST_TASK,  of)

#define USAGE_TRES_CELLS(X, name, of) \
    USAGE_MOST_CELLS(X, name, of) \
    X(min_##name,        LEAST,      of) \
    X(min_##name##_node, LEAST_NODE, of) \
    X(min_##name##_task, LEAST_TASK, of) \
    X(total_##name,      TOTAL,      of)
// clang-format on

#define DECLARE_USAGE_CELL(name, part, of) char *cell_##name(const struct row *row);
USAGE_CELLS(DECLARE_USAGE_CELL)

/* What the GPUs drew, in joules: "12.35K", and "12345". In a job's row, for all of its steps. */
char *cell_energy(const struct row *row);
char *cell_energy_raw(const struct row *row);

/* The rows that sacct's and sstat's tables share, each as X(NAME, WIDTH, CELL). */
// clang-format off
#define MAX_USAGE_COLUMNS(X) \
    X("MaxDiskRead",          12, cell_max_read), \
    X("MaxDiskReadNode",      15, cell_max_read_node), \
    X("MaxDiskReadTask",      15, cell_max_read_task), \
    X("MaxDiskWrite",         12, cell_max_written), \
    X("MaxDiskWriteNode",     16, cell_max_written_node), \
    X("MaxDiskWriteTask",     16, cell_max_written_task), \
    X("MaxPages",              8, cell_max_pages), \
    X("MaxPagesNode",         12, cell_max_pages_node), \
    X("MaxPagesTask",         14, cell_max_pages_task), \
    X("MaxRSS",               10, cell_max_rss), \
    X("MaxRSSNode",           10, cell_max_rss_node), \
    X("MaxRSSTask",           10, cell_max_rss_task), \
    X("MaxVMSize",            10, cell_max_vm), \
    X("MaxVMSizeNode",        14, cell_max_vm_node), \
    X("MaxVMSizeTask",        14, cell_max_vm_task)
#define TRES_USAGE_COLUMNS(X) \
    X("TRESUsageInAve",       14, cell_ave_in), \
    X("TRESUsageInMax",       14, cell_max_in), \
    X("TRESUsageInMaxNode",   18, cell_max_in_node), \
    X("TRESUsageInMaxTask",   18, cell_max_in_task), \
    X("TRESUsageInMin",       14, cell_min_in), \
    X("TRESUsageInMinNode",   18, cell_min_in_node), \
    X("TRESUsageInMinTask",   18, cell_min_in_task), \
    X("TRESUsageInTot",       14, cell_total_in), \
    X("TRESUsageOutAve",      15, cell_ave_out), \
    X("TRESUsageOutMax",      15, cell_max_out), \
    X("TRESUsageOutMaxNode",  19, cell_max_out_node), \
    X("TRESUsageOutMaxTask",  19, cell_max_out_task), \
    X("TRESUsageOutMin",      15, cell_min_out), \
    X("TRESUsageOutMinNode",  19, cell_min_out_node), \
    X("TRESUsageOutMinTask",  19, cell_min_out_task), \
    X("TRESUsageOutTot",      15, cell_total_out)
// clang-format on
