#include "conf/conf.h"

#include <errno.h>
#include <unistd.h>

#include "base/str.h"
#include "conf/cluster.h"
#include "conf/gres_file.h"
#include "conf/listing.h"
#include "conf/nodes.h"
#include "conf/partitions.h"
#include "conf/source.h"

/* Links are not followed: the other files are beside the name that was given. */
static char *absolute_path(const char *path)
{
    AUTO_FREE char *here = *path == '/' ? NULL : getcwd(NULL, 0);

    if (*path == '/')
        return str_copy(path);
    return str_format("%s/%s", here ?: ".", str_after(path, "./") ?: path);
}

/* PlugStackConfig names another file to read instead, and has a verdict of its own. */
static void check_plugstack(struct source *source, const struct statements *slurm)
{
    const struct key *key = keys_find(&cluster_keys, "PlugStackConfig");
    const struct pair *elsewhere = statements_find(slurm, key->name);
    AUTO(statements) plugins = {0};

    if (!elsewhere || !*elsewhere->value)
        source_read_plugstack(source, &plugins);
    vec_each (plugin, &plugins) {
        const struct pair *pair = plugin->items;
        AUTO_FREE char *what = str_format("the %s plugin %s", pair->key, pair->value);

        if (word_is(pair->key, "required"))
            report_unsupported(source->report, pair->at, key->name, what, key->reason);
        else
            report_warning(source->report, pair->at, "%s is ignored: %s", what, key->reason);
    }
}

void conf_read(const char *path, struct config *config, struct findings *findings)
{
    AUTO(reader) reader = {config, .report.findings = findings};
    AUTO(source) source = {&reader.report};
    AUTO(statements) slurm = {0};
    AUTO(statements) gres = {0};
    AUTO(statements) cgroup = {0};

    *config = config_default();
    config->path = absolute_path(path);
    source_read(&source, config->path, &slurm);
    if (!slurm.count && !reader.report.refusals)
        report_warning(
            &reader.report, (struct origin){config->path},
            "the file sets nothing, so the defaults hold; check that it is the right one");
    source_read_beside(&source, "gres.conf", &gres);
    source_read_beside(&source, "cgroup.conf", &cgroup);
    check_plugstack(&source, &slurm);

    cluster_read(&reader, &slurm, &cgroup);
    nodes_read(&reader, &slurm);
    partitions_read(&reader, &slurm);
    gres_file_read(&reader, &gres);
    listing_fill(config, &slurm, &cgroup, &reader.report.waivers);
    findings_sort(findings);
}

int conf_load(const char *path, struct config *config, struct error *err)
{
    AUTO(config) loaded = {0};
    AUTO(findings) findings = {0};
    AUTO(buf) refusals = {0};

    conf_read(path, &loaded, &findings);
    vec_each (finding, &findings) {
        AUTO_FREE char *line = finding_format(finding);

        if (finding->kind == FINDING_WARNING) {
            strv_add(&loaded.warnings, line);
        } else {
            buf_separate(&refusals, "\n");
            buf_add_str(&refusals, line);
        }
    }

    AUTO_FREE char *waiver = findings_waiver(&findings);
    if (waiver)
        buf_printf(&refusals, "\nTo run without what is not supported, add this line to %s:\n%s",
                   loaded.path, waiver);
    if (refusals.length)
        return error_set(err, EINVAL, "%s", refusals.data);
    *config = TAKE(loaded);
    return 0;
}

struct config conf_default(void)
{
    struct config config = config_default();
    const struct statements none = {0};

    listing_fill(&config, &none, &none, &(struct strv){0});
    return config;
}
