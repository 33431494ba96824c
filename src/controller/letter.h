/* One mail about a job, as MailProg is given it: with Slurm's subject lines and variables. */
#pragma once

#include "model/job.h"
#include "model/settings.h"

struct letter {
    struct strv argv; /* PROGRAM -s SUBJECT RECIPIENTS */
    struct strv env;
};

/* What the letter is about. */
struct mail_notice {
    struct job job;
    enum mail_event event;
    int64_t at_ms;
};

/* Asks NSS, so it can block. Fails if the recipients are not plain names or addresses. */
int letter_write(struct letter *letter, const struct mail_notice *notice,
                 const struct settings *settings, struct error *err);
void letter_done(struct letter *letter);
