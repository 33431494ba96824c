/* The options that say when a job runs, for how long, and who is told. Their target is a
 * job_options. */
#pragma once

#include "cli/submit/job_options.h"

option_fn terms_array, terms_begin, terms_nice, terms_priority, terms_kill_on_invalid_dep;
option_fn terms_time_min, terms_deadline;
option_fn terms_time, terms_signal, terms_no_kill, terms_open_mode, terms_mail_type;
