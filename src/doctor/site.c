#include "doctor/site.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/str.h"
#include "conf/keys.h"
#include "os/file.h"
#include "os/host.h"

static void find_files(struct site *site)
{
    static const char *const names[] = {[GRES_CONF] = "gres.conf", [CGROUP_CONF] = "cgroup.conf"};
    AUTO_FREE char *dir = file_parent(site->config.path);
    struct stat status;

    site->paths[SLURM_CONF] = str_copy(site->config.path);
    for (enum site_file file = GRES_CONF; file < SITE_FILE_COUNT; file++) {
        site->paths[file] = str_format("%s/%s", dir, names[file]);
        site->is_missing[file] = lstat(site->paths[file], &status) < 0 && errno == ENOENT;
    }
}

/* Such an error has no line, unlike one about a file that an Include names. */
static int check_readable(const struct site *site, struct error *err)
{
    vec_each (finding, &site->findings)
        if (finding->kind == FINDING_ERROR && !finding->line)
            return error_set(err, EIO, "%s: %s", finding->file, finding->text);
    if (!site->files.slurm.count)
        return error_set(err, EINVAL, "%s sets nothing; check that it is the right file",
                         site->config.path);
    return 0;
}

/* A card of another make, as for a display, is none of the node's business. */
static void keep_own_vendor(struct site *site)
{
    enum gpu_vendor vendor = group_vendor(group_of(site, site->here));
    struct gpu_list *gpus = &site->found.gpus;

    site->found = gpu_survey_copy(&site->referral->survey);
    for (size_t i = gpus->count; vendor != GPU_UNKNOWN_VENDOR && i--;) {
        if (gpus->items[i].vendor != vendor) {
            gpu_done(&gpus->items[i]);
            vec_remove(gpus, i);
        }
    }
}

int site_load(struct site *site, const struct referral *referral, struct error *err)
{
    const char *version = referral->slurm_version;

    site->referral = referral;
    if (version && !(site->release = release_parse(version)))
        return error_set(err, EINVAL, "--slurm-version takes a release such as 24.11, not '%s'",
                         version);
    conf_survey(referral->conf, &site->config, &site->findings, &site->files);
    if (check_readable(site, err) < 0)
        return -1;
    find_files(site);
    site->is_complete = true;
    vec_each (finding, &site->findings)
        site->is_complete &= finding->topic != TOPIC_MISSING_FILE;
    vec_each (statement, &site->files.slurm)
        if (keys_of_statement(statement) == &cluster_keys)
            *vec_push(&site->settings) = statement;
    site->is_configless =
        value_has(site_value(site, SLURM_CONF, "SlurmctldParameters"), "enable_configless");
    if (!referral->offline) {
        site->host = str_copy(referral->node) ?: host_short_name();
        site->here = config_find_node(&site->config, site->host);
    }
    if (!referral->offline || referral->is_own_conf) {
        site->install = install_find(site_value(site, SLURM_CONF, "PluginDir"));
        site->release = site->release ?: site->install.release;
    }
    if (groups_form(site, err) < 0)
        return -1;
    if (site->here)
        keep_own_vendor(site);
    return 0;
}

void site_done(struct site *site)
{
    diagnoses_done(&site->diagnoses);
    strv_done(&site->remarks);
    vec_each (group, &site->groups) {
        strv_done(&group->names);
        vec_free(&group->lines);
        vec_free(&group->shares);
        free(group->key);
    }
    vec_free(&site->groups);
    vec_free(&site->gpu_lines);
    vec_free(&site->settings);
    gpu_survey_done(&site->found);
    ints_done(&site->group_of);
    name_index_done(&site->nodes);
    for (enum site_file file = 0; file < SITE_FILE_COUNT; file++)
        free(site->paths[file]);
    pages_done(&site->pages);
    install_done(&site->install);
    free(site->host);
    findings_done(&site->findings);
    conf_files_done(&site->files);
    config_done(&site->config);
}

const struct statements *site_statements(const struct site *site, enum site_file file)
{
    if (file == SLURM_CONF)
        return &site->files.slurm;
    return file == GRES_CONF ? &site->files.gres : &site->files.cgroup;
}

const struct pair *site_find(const struct site *site, enum site_file file, const char *key)
{
    const struct pair *last = NULL;

    if (file != SLURM_CONF)
        return statements_find(site_statements(site, file), key);
    vec_each (statement, &site->settings)
        last = statement_find(*statement, key) ?: last;
    return last;
}

const char *site_value(const struct site *site, enum site_file file, const char *key)
{
    const struct pair *pair = site_find(site, file, key);

    return pair ? pair->value : "";
}

bool site_uses_plugin(const struct site *site, const char *key, const char *plugin)
{
    const char *value = site_value(site, SLURM_CONF, key);

    return value_has(value, plugin) || value_has(value, strchr(plugin, '/') + 1);
}

bool site_shares_gres_conf(const struct site *site, const struct group *group)
{
    return group->is_named || group->is_here || site->is_configless ||
           (site->config.nodes.count == 1 && !site->is_missing[GRES_CONF]);
}
