#include "web/exposition.h"

#include <inttypes.h>

#include "base/str.h"
#include "proto/codec.h"

enum {
    FIRST_BUCKET = 6, /* 64 microseconds */
    LAST_BUCKET = 24, /* 17 s */
    BUCKET_STEP = 2,
};

static void introduce(struct buf *out, const char *name, const char *help, const char *type)
{
    buf_printf(out, "# HELP berth_%s %s\n# TYPE berth_%s %s\n", name, help, name, type);
}

struct family family_open(struct buf *out, const char *name, const char *help)
{
    introduce(out, name, help, str_equal(strrchr(name, '_'), "_total") ? "counter" : "gauge");
    return (struct family){out, name};
}

/* One value that is not UTF-8 would have the whole scrape refused. */
static void add_label_value(struct buf *out, const char *value)
{
    json_auto_t *valid = codec_plain_text(value);

    for (const char *c = json_string_value(valid); *c; c++) {
        if (*c == '\\' || *c == '"' || *c == '\n')
            buf_add_char(out, '\\');
        buf_add_char(out, (char)(*c == '\n' ? 'n' : *c));
    }
}

void family_add(struct family family, double value, const char *const *labels)
{
    buf_printf(family.out, "berth_%s", family.name);
    for (const char *const *label = labels; label && *label; label += 2) {
        buf_printf(family.out, "%c%s=\"", label == labels ? '{' : ',', label[0]);
        add_label_value(family.out, label[1] ?: "");
        buf_add_char(family.out, '"');
    }
    buf_printf(family.out, "%s %.15g\n", labels ? "}" : "", value);
}

void family_of_timing(struct buf *out, const char *name, const char *help,
                      const struct timing *timing)
{
    int64_t count = 0;

    introduce(out, name, help, "histogram");
    for (size_t bucket = 0; bucket <= LAST_BUCKET; bucket++) {
        count += bucket < timing->buckets.count ? timing->buckets.items[bucket] : 0;
        if (bucket >= FIRST_BUCKET && bucket % BUCKET_STEP == 0)
            buf_printf(out, "berth_%s_bucket{le=\"%.6f\"} %" PRId64 "\n", name,
                       (double)(1 << bucket) / 1e6, count);
    }
    buf_printf(out, "berth_%s_bucket{le=\"+Inf\"} %" PRId64 "\n", name, timing->count);
    buf_printf(out, "berth_%s_sum %.6f\n", name, (double)timing->total_us / 1e6);
    buf_printf(out, "berth_%s_count %" PRId64 "\n", name, timing->count);
}
