#include "conf/report.h"

#include <inttypes.h>

#include "base/str.h"
#include "conf/words.h"

enum {
    REFUSALS_MAX = 1000 /* a file with more is not a configuration at all */
};

static struct finding *add(struct report *report, enum finding_kind kind, struct origin at,
                           const char *text)
{
    struct finding *finding = vec_push(report->findings);

    *finding = (struct finding){kind, str_printable(at.file), at.line, str_printable(text),
                                .rank = (at.order << 32) + (int64_t)report->findings->count};
    return finding;
}

static void refuse(struct report *report, struct origin at, const char *key, const char *text)
{
    if (report_is_full(report))
        return;
    add(report, key ? FINDING_UNSUPPORTED : FINDING_ERROR, at, text)->key = key;
    if (!(key && report->surveys) && ++report->refusals == REFUSALS_MAX)
        add(report, FINDING_ERROR, at, "there are too many errors to list; fix these first");
}

void report_add(struct report *report, enum finding_kind kind, struct origin at, const char *format,
                ...)
{
    AUTO_FREE char *text = STR_FORMAT_ARGS(format);

    if (kind == FINDING_WARNING)
        add(report, kind, at, text);
    else
        refuse(report, at, NULL, text);
}

void report_unsupported(struct report *report, struct origin at, const char *key, const char *what,
                        const char *reason)
{
    AUTO_FREE char *lower = word_lower(key);

    if (!strv_contains(&report->waivers, lower)) {
        AUTO_FREE char *text =
            str_format("%s is not supported: %s; remove it, or waive %s", what, reason, key);

        refuse(report, at, key, text);
    } else if (!strv_contains(&report->ignored, lower)) {
        strv_add(&report->ignored, lower);
        report_warning(report, at, "%s is waived, and so ignored: %s", what, reason);
        report_tag(report, TOPIC_ONLY_BERTH, NULL, NULL);
    }
}

void report_tag(struct report *report, enum finding_topic topic, const struct pair *pair,
                const char *detail)
{
    if (report_is_full(report))
        return;

    struct finding *last = &report->findings->items[report->findings->count - 1];
    last->topic = topic;
    last->pair = pair;
    last->detail = str_copy(detail);
}

bool report_is_full(const struct report *report)
{
    return report->refusals >= REFUSALS_MAX;
}

void report_done(struct report *report)
{
    strv_done(&report->waivers);
    strv_done(&report->ignored);
}

char *origin_format(struct origin at)
{
    return str_format("%s:%" PRId64, at.file, at.line);
}
