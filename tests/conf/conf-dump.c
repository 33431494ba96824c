/* Prints what a slurm.conf and the files beside it say, and what is wrong with them, as JSON. */
#include <stdio.h>

#include "conf/conf.h"
#include "proto/codec.h"

static json_t *encode_findings(const struct findings *findings, enum finding_kind kind)
{
    json_t *lines = json_array();

    vec_each (finding, findings) {
        AUTO_FREE char *line = finding_format(finding);

        if (finding->kind == kind)
            json_array_append_new(lines, json_string(line) ?: json_string("(not UTF-8)"));
    }
    return lines;
}

int main(int argc, char **argv)
{
    AUTO(config) config = {0};
    AUTO(findings) findings = {0};

    if (argc != 2) {
        fputs("usage: conf-dump SLURM_CONF\n", stderr);
        return 2;
    }
    conf_read(argv[1], &config, &findings);

    AUTO_FREE char *text = codec_to_text(&config_schema, &config);
    json_t *dump = json_pack("{s:o, s:o, s:o, s:o}", "config", json_loads(text, 0, NULL), "errors",
                             encode_findings(&findings, FINDING_ERROR), "unsupported",
                             encode_findings(&findings, FINDING_UNSUPPORTED), "warnings",
                             encode_findings(&findings, FINDING_WARNING));
    int result = json_dumpf(dump, stdout, JSON_INDENT(1));
    json_decref(dump);
    return result < 0;
}
