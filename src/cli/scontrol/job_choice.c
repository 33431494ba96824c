#include "cli/scontrol/job_choice.h"

#include "base/str.h"

int job_choice_add_matching(struct job_choice *choice, struct scontrol *scontrol,
                            const struct job_filter *filter)
{
    AUTO(job_page) page = {0};
    AUTO(error) err = {0};

    if (client_list(&scontrol->client, MSG_LIST_JOBS, &(struct job_query){*filter}, &page, &err) <
        0)
        return scontrol_fail("slurm_load_jobs error: %s", err.text);
    vec_each (job, &page.jobs) {
        AUTO(job_ref) ref = job_ref_of(job);

        *vec_push(&choice->ids) = job_ref_format(&ref);
    }
    return 0;
}

void job_choice_done(struct job_choice *choice)
{
    strv_done(&choice->ids);
}

/* Slurm names a job after the complaint, and an array's tasks before it. */
static int complain(const char *id, const struct job_ref *ref, const char *text)
{
    int first_line = (int)strcspn(text, "\n");

    if (ref->tasks.count)
        return scontrol_fail("%s: %s", id, text);
    return scontrol_fail("%.*s for job %s%s", first_line, text, id, text + first_line);
}

int job_choice_send(const struct job_choice *choice, struct scontrol *scontrol,
                    enum message_type type, const void *request, struct job_ref *ref)
{
    int status = 0;

    vec_each (id, &choice->ids) {
        AUTO(error) err = {0};

        if (!job_ref_parse(ref, *id))
            status = complain(*id, ref, "Invalid job id specified");
        else if (client_call(&scontrol->client, type, request, MSG_OK, NULL, &err) < 0)
            status = complain(*id, ref, err.text);
        job_ref_done(ref);
    }
    return status;
}
