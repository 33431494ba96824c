/* `scontrol wait_job JOB`: returns once the job can run steps. */
#include <inttypes.h>

#include "base/str.h"
#include "cli/say.h"
#include "cli/scontrol/words.h"

int scontrol_wait_job(struct scontrol *scontrol, char *const *args)
{
    struct wait_request wait = {.for_start = true};
    AUTO(job) job = {0};
    AUTO(error) err = {0};

    if (!str_to_int(args[0], 1, INT64_MAX, &wait.job_id))
        return scontrol_fail("Invalid job_id %s", args[0]);
    if (client_send(&scontrol->client, MSG_WAIT, &wait, &err) < 0 ||
        client_receive(&scontrol->client, MSG_JOB, &job, -1, &err) < 0) {
        say("Problem running job %" PRId64 "\n%s", wait.job_id, err.text);
        return 1;
    }

    bool ready = job.state == STATE_RUNNING || job.state == STATE_SUSPENDED;
    say(ready ? "Nodes are ready for job %" PRId64 : "Job %" PRId64 " no longer running", job.id);
    return !ready;
}
