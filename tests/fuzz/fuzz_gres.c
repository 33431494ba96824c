/* The input's lines are the values of --gres, --gpus and their kin, in a fixed order. */
#include "base/str.h"
#include "fuzz.h"
#include "model/shape.h"
#include "stage.h"

static void check_items(const char *list)
{
    AUTO(gres_specs) specs = {0};

    gres_list_parse(&specs, list, NULL);
    vec_each (spec, &specs) {
        AUTO_FREE char *text = gres_spec_format(spec);
        AUTO(gres_specs) again = {0};

        assert(spec->count >= 0);
        if (str_after(text, "gres/") || str_after(text, "gres:")) /* that would be dropped again */
            continue;
        assert(gres_list_parse(&again, text, NULL) == 0 && again.count == 1);
        assert_same_records(&gres_spec_schema, spec, again.items);
    }
}

static char *take_value(char **lines)
{
    char *line = strsep(lines, "\n");

    return line && *line ? line : NULL;
}

static void run(const char *input, size_t length)
{
    AUTO_FREE char *copy = str_copy(input);
    char *rest = copy;
    struct demand demand = {0};
    char **texts[] = {&demand.gres,          &demand.gpus,     &demand.gpus_per_node,
                      &demand.gpus_per_task, &demand.gpu_freq, &demand.gpus_per_socket};
    int64_t *numbers[] = {&demand.nodes,           &demand.ntasks,       &demand.ntasks_per_gpu,
                          &demand.mem_per_gpu_mib, &demand.cpus_per_gpu, &demand.sockets_per_node};

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = take_value(&rest);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        *numbers[i] = strtoll(take_value(&rest) ?: "", NULL, 10);
    check_items(demand.gres);

    struct totals totals = shape_totals(&demand);
    assert(totals.cpus >= 0 && totals.gpus >= 0 && totals.tasks >= totals.nodes);
    if (totals.nodes) {
        stage_open(NULL);
        stage_demand(&demand);
        stage_demand(&demand);
        stage_close();
    }
}

const struct fuzzer gres_fuzzer = {
    "gres", run, "gpu gpu: gres/ gres: a100: gpumem: shard: mps: nic: none memory= high K M G T P"};
