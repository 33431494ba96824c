#include <stdio.h>

#include "base/str.h"
#include "doctor/print.h"
#include "proto/codec.h"

static json_t *summary_of(const struct site *site)
{
    json_t *partitions = json_array();

    /* One with no `where` is Berth's own default. */
    vec_each (partition, &site->config.partitions)
        if (partition->where)
            json_array_append_new(partitions, codec_plain_text(partition->name));
    return json_pack("{sIsIso}", "nodes", (json_int_t)site->config.nodes.count, "gpus",
                     (json_int_t)site->gpus, "partitions", partitions);
}

/* The corrected lines, with a comment before those of another file; or else the advice. */
static json_t *fix_of(const struct diagnosis *diagnosis)
{
    AUTO(changes) changes = edits_changes(&diagnosis->edits);
    AUTO(strv) lines = {0};
    const char *file = diagnosis->file;

    vec_each (change, &changes) {
        if (!change->text.length)
            continue;
        if (!str_equal(change->page->path, file))
            strv_addf(&lines, "# in %s", file = change->page->path);
        strv_split(&lines, change->text.data, "\r\n");
    }

    AUTO_FREE char *text = strv_join(&lines, "\n");
    return codec_plain_text(lines.count ? text : diagnosis->advice);
}

static json_t *finding_of(const struct diagnosis *diagnosis)
{
    AUTO_FREE char *message = str_format("%s.%s%s", diagnosis->what, diagnosis->effect ? " " : "",
                                         diagnosis->effect ?: "");

    return json_pack("{sssssosososo}", "code", code_names[diagnosis->code], "severity",
                     severity_names[diagnosis->severity], "file", codec_plain_text(diagnosis->file),
                     "line", diagnosis->line ? json_integer(diagnosis->line) : json_null(),
                     "message", codec_plain_text(message), "fix", fix_of(diagnosis));
}

void print_json(const struct site *site)
{
    json_t *findings = json_array();

    vec_each (diagnosis, &site->diagnoses)
        json_array_append_new(findings, finding_of(diagnosis));

    json_auto_t *json = json_pack("{soso}", "summary", summary_of(site), "findings", findings);
    json_dumpf(json, stdout, JSON_INDENT(2));
    putchar('\n');
}
