/* The input is several files, with form feeds between them. A sound set is then run on the stage.
 */
#include "base/str.h"
#include "commands.h"
#include "conf/conf.h"
#include "conf/keys.h"
#include "folder.h"
#include "fuzz.h"
#include "proto/codec.h"
#include "stage.h"

enum {
    STAGED_NODES_MAX = 100 /* more would only take longer */
};

static const char *const files[] = {"slurm.conf", "gres.conf", "cgroup.conf", "more.conf",
                                    "plugstack.conf"};

static void check_codec(const struct config *config)
{
    AUTO_FREE char *text = codec_to_text(&config_schema, config);
    AUTO(config) again = {0};

    assert(codec_from_text(&config_schema, text, &again, NULL) == 0);
    assert_same_records(&config_schema, config, &again);
}

static void run_jobs(struct config *config)
{
    stage_open(config);
    stage_demand(&(struct demand){.cpus_per_task = 2, .gres = "gpu:2"});
    stage_demand(&(struct demand){.exclusive = EXCLUSIVE_NODE});
    stage_demand(&(struct demand){.nodes = 2, .mem_mib = 1000, .gres = "shard:1"});
    commands_run_line("scontrol show node");
    commands_run_line("sinfo -o %all");
    stage_close();
}

static void run(const char *input, size_t length)
{
    AUTO_FREE char *copy = str_copy(input);
    AUTO(config) config = {0};
    AUTO(error) err = {0};
    char *rest = copy;

    for (size_t i = 0; i < COUNT_OF(files); i++)
        folder_write(files[i], strsep(&rest, "\f"));
    if (conf_load(folder_conf_path(), &config, &err) < 0) {
        assert(strstr(err.text, ".conf")); /* it says where */
    } else if (config.nodes.count <= STAGED_NODES_MAX) {
        check_codec(&config);
        run_jobs(&config);
    }
}

static void add_words(struct strv *words)
{
    for (const struct key_table *const *table = key_tables; *table; table++)
        keys_each (key, *table)
            if (key->verdict == VERDICT_HONOURED)
                strv_addf(words, "%s%s=", (*table)->head ? " " : "\n", key->name);
    strv_add(words, "\nInclude ");
    strv_add(words, "\n#berth: waive ");
}

const struct fuzzer conf_fuzzer = {
    "conf", run,
    "\f \\\n %c * more.conf DEFAULT ALL YES NO UNLIMITED FORCE: gpu: shard: mps: :no_consume "
    "[0-3] /dev/nvidia nvml config_overrides CR_Core_Memory priority/multifactor preempt/qos "
    "GRES/gpu= bf_window= bf_max_job_test= 1e308 nan 0.5 -00:00:00 K M G T P %",
    add_words};
