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

        if (word_is(pair->key, "required")) {
            report_unsupported(source->report, pair->at, key->name, what, key->reason);
        } else {
            report_warning(source->report, pair->at, "%s is ignored: %s", what, key->reason);
            report_tag(source->report, TOPIC_ONLY_BERTH, NULL, NULL);
        }
    }
}

static void read_all(const char *path, struct config *config, struct report report,
                     struct conf_files *files)
{
    AUTO(reader) reader = {config, report};
    AUTO(source) source = {&reader.report};

    *config = config_default();
    config->path = absolute_path(path);
    source_read(&source, config->path, &files->slurm);
    if (!files->slurm.count && !reader.report.refusals)
        report_warning(
            &reader.report, (struct origin){config->path},
            "the file sets nothing, so the defaults hold; check that it is the right one");
    source_read_beside(&source, "gres.conf", &files->gres);
    source_read_beside(&source, "cgroup.conf", &files->cgroup);
    check_plugstack(&source, &files->slurm);

    cluster_read(&reader, &files->slurm, &files->cgroup);
    nodes_read(&reader, &files->slurm);
    partitions_read(&reader, &files->slurm);
    gres_file_read(&reader, &files->gres);
    listing_fill(config, &files->slurm, &files->cgroup, &reader.report.waivers);
    findings_sort(report.findings);
    files->paths = TAKE(source.files);
    files->includes = TAKE(source.includes);
}

void conf_read(const char *path, struct config *config, struct findings *findings)
{
    AUTO(conf_files) files = {0};

    read_all(path, config, (struct report){findings}, &files);
}

void conf_survey(const char *path, struct config *config, struct findings *findings,
                 struct conf_files *files)
{
    read_all(path, config, (struct report){findings, .surveys = true}, files);
}

void conf_files_done(struct conf_files *files)
{
    strv_done(&files->paths);
    statements_done(&files->slurm);
    statements_done(&files->gres);
    statements_done(&files->cgroup);
    statements_done(&files->includes);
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

void conf_read_setting(const char *path, const char *name, struct settings *settings)
{
    const struct key *key = keys_find(&cluster_keys, name);
    AUTO(findings) ignored = {0};
    AUTO(report) report = {&ignored};
    AUTO(source) source = {&report};
    AUTO(statements) slurm = {0};

    source_read(&source, path, &slurm);

    const struct pair *pair = statements_find(&slurm, name);
    if (pair)
        value_read(key->type, (char *)settings + key->offset, pair->value, NULL);
}

int conf_load_node(const char *origin, const char *pairs, struct node_config *node,
                   struct error *err)
{
    static const char *const controllers[] = {"NodeHostname", "NodeAddr", "State", "Reason",
                                              "MemSpecLimit"};
    AUTO(config) config = config_default();
    AUTO(findings) findings = {0};
    AUTO(reader) reader = {&config, .report.findings = &findings};
    AUTO(joined_line) line = {.at = {origin}};
    AUTO(statements) statements = {0};

    buf_printf(&line.text, "NodeName=node %s", pairs);
    statements_add(&statements, &line, &reader.report);
    for (size_t i = 0; i < COUNT_OF(controllers); i++)
        if (statements_find(&statements, controllers[i]))
            report_error(&reader.report, line.at, "only slurm.conf can give a node's %s",
                         controllers[i]);
    if (statements_find(&statements, "NodeName") != statements.items->items)
        report_error(&reader.report, line.at, "NodeName= cannot be given here; use -N");
    nodes_read(&reader, &statements);
    vec_each (finding, &findings) {
        AUTO_FREE char *text = finding_format(finding);

        if (finding->kind != FINDING_WARNING)
            return error_set(err, EINVAL, "%s", text);
    }
    *node = TAKE(config.nodes.items[0]);
    return 0;
}

struct config conf_default(void)
{
    struct config config = config_default();
    const struct statements none = {0};

    listing_fill(&config, &none, &none, &(struct strv){0});
    return config;
}
