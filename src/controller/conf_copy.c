#include "controller/conf_copy.h"

#include <errno.h>
#include <inttypes.h>

#include "base/str.h"
#include "os/file.h"
#include "os/host.h"

#define FIRST_LINE \
    "# Written by Berth: the settings in force. Changes to this file have no effect.\n"

int conf_copy_write(const char *path, const struct settings *settings, struct error *err)
{
    AUTO_FREE char *old = file_read(path, NULL);
    AUTO_FREE char *host = host_short_name();

    if (old && *old && !str_after(old, FIRST_LINE))
        return error_set(err, EEXIST,
                         "%s was not written by Berth, which keeps a file of its own there\n"
                         "Move it away, or choose another place with --dir.",
                         path);

    AUTO_FREE char *text = str_format(FIRST_LINE "ClusterName=%s\n"
                                                 "SlurmctldHost=%s\n"
                                                 "GresTypes=gpu\n"
                                                 "KillWait=%" PRId64 "\n"
                                                 "MinJobAge=%" PRId64 "\n"
                                                 "PartitionName=%s Nodes=ALL Default=YES\n",
                                      settings->cluster, host, settings->kill_wait_ms / 1000,
                                      settings->min_job_age_ms / 1000, "main");
    return file_replace(path, text, 0644, false, err);
}
