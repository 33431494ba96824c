#include "cli/output/document.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/str.h"
#include "base/version.h"

#define PARSER "v0.0.42"
#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

enum {
    UTF8_MAX_BYTES = 4
};

int document_choose(bool *json, const char *parser, struct error *err)
{
    *json = !parser || str_equal(parser, "latest") ||
            str_equal(str_after(parser, "data_parser/") ?: parser, PARSER);
    if (*json)
        return 0;
    return error_set(err, ERANGE, "--json=%s is not supported by this version of Berth\n%s", parser,
                     "Give --json alone, for " PARSER ".");
}

/* The length of the character that `text` starts with, or 0 if it is not UTF-8. */
static size_t character_length(const char *text)
{
    for (size_t length = 1; length <= UTF8_MAX_BYTES && text[length - 1]; length++) {
        json_auto_t *character = json_stringn(text, length);

        if (character)
            return length;
    }
    return 0;
}

static json_t *repaired_string(const char *text)
{
    AUTO(buf) valid = {0};

    while (*text) {
        size_t length = character_length(text);

        if (length)
            buf_add(&valid, text, length);
        else
            buf_add_str(&valid, REPLACEMENT_CHARACTER);
        text += MAX(length, 1);
    }
    return json_string(buf_text(&valid));
}

json_t *document_string(char *text)
{
    const char *bytes = text ?: "";
    json_t *string = json_string(bytes) ?: repaired_string(bytes);

    free(text);
    return string;
}

json_t *document_number(int64_t number, enum key_form form)
{
    json_int_t value = form == AS_SECONDS || form == AS_TIME ? number / 1000 : number;

    if (form == AS_FLAG)
        return json_boolean(number);
    if (form == AS_PLAIN || form == AS_SECONDS || form == AS_ZERO)
        return json_integer(value);
    return json_pack("{sbsbsI}", "set", number || form == AS_SET || form == AS_TIME, "infinite",
                     !number && form == AS_LIMIT, "number", value);
}

json_t *document_exit_code(struct exit_status exit)
{
    const char *status = exit.signal ? "SIGNALED" : exit.code ? "ERROR" : "SUCCESS";
    const char *name = exit.signal ? sigabbrev_np((int)exit.signal) : NULL;

    return json_pack("{s[s]sos{soss}}", "status", status, "return_code",
                     document_number(exit.code, exit.signal ? AS_OPTIONAL : AS_SET), "signal", "id",
                     document_number(exit.signal, AS_OPTIONAL), "name", name ?: "");
}

json_t *document_array_task(const struct job *job)
{
    bool is_task = job->array.id && !job->array.waiting.count;

    return is_task ? document_number(job->array.task, AS_SET) : document_number(0, AS_OPTIONAL);
}

static json_t *words_of(char *text)
{
    AUTO(strv) words = {0};
    json_t *list = json_array();

    strv_split(&words, text ?: "", ",+");
    free(text);
    vec_each (word, &words)
        json_array_append_new(list, document_string(TAKE(*word)));
    return list;
}

static json_t *value_of(const struct key *key, const struct row *row)
{
    if (key->value)
        return key->value(row);
    if (key->form == AS_WORDS)
        return words_of(key->text ? key->text(row) : NULL);
    if (key->number || key->form != AS_PLAIN)
        return document_number(key->number ? key->number(row) : 0, key->form);
    return document_string(key->text ? key->text(row) : NULL);
}

static void set_at(json_t *object, const char *path, json_t *value)
{
    for (const char *dot; (dot = strchr(path, '.')); path = dot + 1) {
        AUTO_FREE char *name = str_copy_n(path, (size_t)(dot - path));

        if (!json_object_get(object, name))
            json_object_set_new(object, name, json_object());
        object = json_object_get(object, name);
    }
    json_object_set_new(object, path, value);
}

json_t *document_object(const struct key *keys, const struct row *row)
{
    json_t *object = json_object();

    for (const struct key *key = keys; key->path; key++)
        set_at(object, key->path, value_of(key, row));
    return object;
}

/* Takes ownership of `json`. Each of its lines after the first starts with `margin`. */
static void add_indented(struct buf *out, json_t *json, const char *margin)
{
    AUTO_FREE char *text = json_dumps(json, JSON_INDENT(2) | JSON_ENSURE_ASCII);

    json_decref(json);
    for (char *rest = text; rest;) {
        buf_add_str(out, strsep(&rest, "\n"));
        buf_add_str(out, rest ? "\n" : "");
        buf_add_str(out, rest ? margin : "");
    }
}

void document_add_object(struct document *document, json_t *object)
{
    buf_separate(&document->text, ",");
    buf_add_str(&document->text, "\n    ");
    add_indented(&document->text, object, "    ");
}

void document_add(struct document *document, const struct key *keys, const struct row *row)
{
    document_add_object(document, document_object(keys, row));
}

static char *version_part(size_t index)
{
    AUTO(strv) parts = {0};

    strv_split(&parts, SLURM_VERSION, ".");
    return str_copy(parts.items[index]);
}

TEXT_CELL(parser_name, str_copy("data_parser/" PARSER))
TEXT_CELL(caller, str_copy(names_user(&row->view->names, getuid())))
TEXT_CELL(caller_group, str_copy(names_group(&row->view->names, getgid())))
TEXT_CELL(command, str_copy(program_invocation_short_name))
TEXT_CELL(major, version_part(0))
TEXT_CELL(minor, version_part(1))
TEXT_CELL(micro, version_part(2))
TEXT_CELL(release, str_copy(SLURM_VERSION))
TEXT_CELL(cluster, str_copy(row->view->cluster.name))

// clang-format off
static const struct key meta_keys[] = {
    {"plugin.type"},
    {"plugin.name"},
    {"plugin.data_parser",  parser_name},
    {"plugin.accounting_storage"},
    {"client.source"},
    {"client.user",         caller},
    {"client.group",        caller_group},
    {"command",             command, .form = AS_WORDS},
    {"slurm.version.major", major},
    {"slurm.version.micro", micro},
    {"slurm.version.minor", minor},
    {"slurm.release",       release},
    {"slurm.cluster",       cluster},
    {0},
};
// clang-format on

void document_print(const struct document *document, const char *list_name, struct view *view)
{
    AUTO(buf) meta = {0};

    add_indented(&meta, document_object(meta_keys, &(struct row){view}), "  ");
    printf("{\n  \"%s\": [%s\n  ],\n", list_name, buf_text(&document->text));
    printf("  \"meta\": %s,\n  \"errors\": [],\n  \"warnings\": []\n}\n", buf_text(&meta));
}

void document_done(struct document *document)
{
    buf_done(&document->text);
}
