/*
 * Runs MailProg, once the event that a mail tells of is on disk. Mails go one at a time and in
 * order. One that fails is logged and not tried again, and those that wait are lost at a stop.
 */
#pragma once

#include "controller/controller.h"

struct mailer *mailer_new(struct controller *controller);
/* Before loop_done(): start nothing more. */
void mailer_shut(struct mailer *mailer);
void mailer_free(struct mailer *mailer);

/* Takes the job's contents. */
void mailer_send(struct mailer *mailer, struct job *job, enum mail_event event);
