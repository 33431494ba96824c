#include "cli/submit/trial.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/output/times.h"
#include "cli/say.h"
#include "client/client.h"
#include "os/clock.h"

int trial_run(const struct submission *submission)
{
    AUTO(client) client = client_open(NULL);
    AUTO(forecast) forecast = {0};
    AUTO(error) err = {0};

    if (client_call(&client, MSG_TEST_SUBMIT, submission, MSG_FORECAST, &forecast, &err) < 0) {
        fprintf(stderr, "allocation failure: %s\n", err.text);
        return 1;
    }
    if (!forecast.start_ms) {
        say("Job %" PRId64 " would be accepted, but there is no telling when it would start",
            forecast.job_id);
        return 0;
    }

    AUTO_FREE char *start =
        times_format_stamp(forecast.start_ms, getenv("SLURM_TIME_FORMAT"), clock_wall_ms());
    say("Job %" PRId64 " to start at %s using %" PRId64 " processors on nodes %s in partition %s",
        forecast.job_id, start, forecast.cpus, forecast.nodes, forecast.partition);
    return 0;
}

int trial_of_allocation(const struct job_options *options)
{
    struct submission submission = {options->spec};

    submission.spec.kind = JOB_ALLOCATION;
    submission.spec.name = submission.spec.name ?: "test";
    return trial_run(&submission);
}
