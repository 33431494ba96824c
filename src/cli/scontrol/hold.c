/* `scontrol hold`, `uhold` and `release`. A job that is refused does not stop the others. */
#include <string.h>

#include "base/str.h"
#include "cli/output/selection.h"
#include "cli/say.h"
#include "cli/scontrol/words.h"

static int hold_one(struct scontrol *scontrol, struct hold_request request, const char *text)
{
    AUTO(error) err = {0};
    struct job_ref ref;

    if (!job_ref_parse(&ref, text) || ref.one_task || ref.one_step)
        return scontrol_fail("Invalid job id specified for job %s", text);
    request.job_id = ref.job_id;
    if (client_call(&scontrol->client, MSG_HOLD, &request, MSG_OK, NULL, &err) == 0)
        return 0;

    int first_line = (int)strcspn(err.text, "\n");
    return scontrol_fail("%.*s for job %s%s", first_line, err.text, text, err.text + first_line);
}

static int hold_all(struct scontrol *scontrol, struct hold_request request, char *const *args)
{
    AUTO(strv) ids = {0};
    int status = 0;

    for (; *args; args++) {
        const char *equals = strchr(*args, '=');

        if (equals && strncasecmp(*args, "jobid", (size_t)(equals - *args)) != 0)
            return say_error("'%s' is not supported by this version of Berth; give job ids", *args);
        strv_split(&ids, equals ? equals + 1 : *args, ", ");
    }
    if (!ids.count)
        return scontrol_fail("Invalid job id specified");
    vec_each (id, &ids)
        status |= hold_one(scontrol, request, *id);
    return status;
}

int scontrol_hold(struct scontrol *scontrol, char *const *args)
{
    return hold_all(scontrol, (struct hold_request){0}, args);
}

int scontrol_uhold(struct scontrol *scontrol, char *const *args)
{
    return hold_all(scontrol, (struct hold_request){.as_user = true}, args);
}

int scontrol_release(struct scontrol *scontrol, char *const *args)
{
    return hold_all(scontrol, (struct hold_request){.release = true}, args);
}
