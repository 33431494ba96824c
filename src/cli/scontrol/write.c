/* `scontrol write batch_script JOB [FILE]`. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/str.h"
#include "cli/say.h"
#include "cli/scontrol/words.h"
#include "os/file.h"

static int save(const char *path, const char *script, int64_t job_id)
{
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

    if (fd < 0 || file_write_all(fd, script, strlen(script)) < 0)
        return scontrol_fail("failed to write file `%s`: %s", path, strerror(errno));
    printf("batch script for job %" PRId64 " written to %s\n", job_id, path);
    return 0;
}

static int write_batch_script(struct scontrol *scontrol, char *const *args)
{
    AUTO(job_ref) ref = {0};
    AUTO(payload) payload = {0};
    AUTO(error) err = {0};

    if (!args[0] || !job_ref_parse(&ref, args[0]))
        return scontrol_fail("job script retrieval failed: Invalid job id specified");
    if (client_call(&scontrol->client, MSG_SHOW_SCRIPT, &ref, MSG_SCRIPT, &payload, &err) < 0)
        return scontrol_fail("job script retrieval failed: %s", err.text);
    if (str_equal(args[1], "-"))
        return fputs(payload.script, stdout) < 0;

    AUTO_FREE char *by_default = str_format("slurm-%" PRId64 ".sh", ref.id);
    return save(args[1] ?: by_default, payload.script, ref.id);
}

int scontrol_write(struct scontrol *scontrol, char *const *args)
{
    static const struct word things[] = {{"batch_script", write_batch_script}, {"config"}, {0}};
    const struct word *thing = word_find(things, args[0]);

    if (!thing)
        return scontrol_fail("invalid write argument:%s", args[0]);
    if (!thing->run)
        return say_error("'write %s' is not supported by this version of Berth", thing->name);
    return thing->run(scontrol, args + 1);
}
