#include "model/mail.h"

#include "base/buf.h"
#include "base/str.h"

#define NAME_START "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

enum {
    RECIPIENTS_MAX_BYTES = 1024
};

/* In the order in which Slurm lists them. */
static const struct {
    const char *name;
    enum mail_event event;
    bool in_all;
} types[] = {
    {"ARRAY_TASKS", MAIL_ARRAY_TASKS},
    {"INVALID_DEPEND", MAIL_INVALID_DEPEND, true},
    {"BEGIN", MAIL_BEGIN, true},
    {"END", MAIL_END, true},
    {"FAIL", MAIL_FAIL, true},
    {"REQUEUE", MAIL_REQUEUE, true},
    {"TIME_LIMIT_50", MAIL_TIME_LIMIT_50},
    {"TIME_LIMIT_80", MAIL_TIME_LIMIT_80},
    {"TIME_LIMIT_90", MAIL_TIME_LIMIT_90},
    {"TIME_LIMIT", MAIL_TIME_LIMIT},
};

/* STAGE_OUT is about burst buffers, so it never comes to pass. */
static bool add_type(struct bitmap *events, const char *word)
{
    bool all = strcasecmp(word, "ALL") == 0;
    bool known = all || strcasecmp(word, "STAGE_OUT") == 0 || strcasecmp(word, "NONE") == 0;

    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (all ? types[i].in_all : strcasecmp(word, types[i].name) == 0) {
            bitmap_set(events, types[i].event);
            known = true;
        }
    }
    return known;
}

bool mail_events_parse(struct bitmap *events, const char *list)
{
    AUTO(strv) words = {0};
    bool none = false;

    strv_split(&words, list, ",");
    vec_each (word, &words) {
        if (!add_type(events, *word))
            return false;
        none |= strcasecmp(*word, "NONE") == 0;
    }
    if (none)
        bitmap_done(events);
    return words.count;
}

char *mail_events_format(const struct bitmap *events)
{
    struct buf list = {0};

    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (bitmap_has(events, types[i].event)) {
            buf_separate(&list, ",");
            buf_add_str(&list, types[i].name);
        }
    }
    return list.data;
}

bool mail_recipients_are_plain(const char *list)
{
    AUTO(strv) recipients = {0};

    strv_split(&recipients, list, ",");
    vec_each (recipient, &recipients)
        if (!strchr(NAME_START, **recipient) ||
            (*recipient)[strspn(*recipient, NAME_START ".-+=@")])
            return false;
    return recipients.count && strlen(list) <= RECIPIENTS_MAX_BYTES;
}
