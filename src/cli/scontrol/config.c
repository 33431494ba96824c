/* `scontrol reconfigure` and `scontrol show config`. */
#include <stdio.h>
#include <string.h>

#include "base/str.h"
#include "cli/clusters.h"
#include "cli/output/times.h"
#include "cli/say.h"
#include "cli/scontrol/words.h"

int scontrol_reconfigure(struct scontrol *scontrol, char *const *args)
{
    AUTO(config_report) report = {0};
    AUTO(error) err = {0};

    (void)args;
    if (client_call(&scontrol->client, MSG_RECONFIGURE, NULL, MSG_CONFIG, &report, &err) < 0)
        return scontrol_fail("slurm_reconfigure error: %s", err.text);
    vec_each (warning, &report.warnings)
        say("warning: %s", *warning);
    return 0;
}

static void print_setting(const char *setting)
{
    AUTO_FREE char *printable = str_printable(setting);
    char *value = printable;
    const char *key = strsep(&value, "=");

    printf("%-23s = %s\n", key, value ?: "");
}

/* Slurm takes the name of a key here, and lists them all just the same. */
int scontrol_show_config(struct scontrol *scontrol, char *const *args)
{
    const struct view *view = &scontrol->view;
    AUTO_FREE char *now = times_format_stamp(view->now_ms, view->time_form, view->now_ms);
    AUTO(cluster_status) outline = {0};
    AUTO(config_report) report = {0};
    AUTO(error) err = {0};

    (void)args;
    if (client_call(&scontrol->client, MSG_SHOW_CONFIG, NULL, MSG_CONFIG, &report, &err) < 0 ||
        clusters_load_outline(&scontrol->client, &outline, &err) < 0)
        return scontrol_fail("slurm_load_ctl_conf error: %s", err.text);
    printf("Configuration data as of %s\n", now);
    vec_each (setting, &report.listing)
        print_setting(*setting);
    printf("\nSlurmctld(primary) at %s is UP\n", outline.controller_host);
    return 0;
}
