/* `scontrol hold`, `release`, `requeue`, `suspend` and the like. */
#include "base/str.h"
#include "cli/say.h"
#include "cli/scontrol/job_choice.h"

/* The value in KEY=VALUE, if KEY is at least `shortest` letters of `key`. */
static const char *value_of(const char *pair, const char *key, size_t shortest)
{
    size_t length = strcspn(pair, "=");

    return pair[length] && word_abbreviates(pair, length, key, shortest) ? pair + length + 1 : NULL;
}

static struct job_filter filter_for(enum job_action action)
{
    struct job_filter filter = {0};

    if (action == JOB_HOLD || action == JOB_HOLD_AS_USER || action == JOB_RELEASE)
        bitmap_set(&filter.states, STATE_PENDING);
    else if (action != JOB_RESUME)
        bitmap_set(&filter.states, STATE_RUNNING);
    if (action == JOB_RESUME || action == JOB_REQUEUE || action == JOB_REQUEUE_AND_HOLD)
        bitmap_set(&filter.states, STATE_SUSPENDED);
    return filter;
}

/* Of the jobs with this name, those that are in a state for the action. */
static int choose_by_name(struct job_choice *choice, struct scontrol *scontrol,
                          enum job_action action, const char *name)
{
    AUTO(job_filter) filter = filter_for(action);

    strv_add(&filter.names, name);
    return job_choice_add_matching(choice, scontrol, &filter);
}

/* The same for the jobs and whole arrays in a list. */
static int choose_incomplete(struct job_choice *choice, struct scontrol *scontrol,
                             enum job_action action, const char *list)
{
    AUTO(job_filter) filter = filter_for(action);
    AUTO(strv) ids = {0};

    job_ref_split(&ids, list);
    vec_each (id, &ids)
        if (!str_to_int(*id, 1, INT64_MAX, vec_push(&filter.ids)))
            return scontrol_fail("Invalid job id specified for job %s\n"
                                 "Incomplete takes the ids of jobs and whole arrays.",
                                 *id);
    return ids.count ? job_choice_add_matching(choice, scontrol, &filter) : 0;
}

static int order(struct scontrol *scontrol, enum job_action action, char *const *args)
{
    bool requeues = action == JOB_REQUEUE || action == JOB_REQUEUE_AND_HOLD;
    bool incomplete = requeues && args[1] && strcasecmp(args[0], "Incomplete") == 0;
    struct job_order request = {.action = action};
    AUTO(job_choice) choice = {0};
    int status = 0;

    for (args += incomplete; *args && !status; args++) {
        const char *name = value_of(*args, "Name", 1) ?: value_of(*args, "JobName", 4);
        const char *list = value_of(*args, "JobId", 1) ?: *args;

        if (requeues && value_of(*args, "State", 2))
            status = say_error("'%s' is not supported by this version of Berth", *args);
        else if (name)
            status = choose_by_name(&choice, scontrol, action, name);
        else if (!list[strspn(list, ", ")])
            status = scontrol_fail("Invalid job id specified");
        else if (incomplete)
            status = choose_incomplete(&choice, scontrol, action, list);
        else
            job_ref_split(&choice.ids, list);
    }
    return status ?: job_choice_send(&choice, scontrol, MSG_ORDER_JOB, &request, &request.job);
}

#define ORDER(word, action)                                           \
    int scontrol_##word(struct scontrol *scontrol, char *const *args) \
    {                                                                 \
        return order(scontrol, action, args);                         \
    }

ORDER(hold, JOB_HOLD)
ORDER(uhold, JOB_HOLD_AS_USER)
ORDER(release, JOB_RELEASE)
ORDER(requeue, JOB_REQUEUE)
ORDER(requeuehold, JOB_REQUEUE_AND_HOLD)
ORDER(suspend, JOB_SUSPEND)
ORDER(resume, JOB_RESUME)
