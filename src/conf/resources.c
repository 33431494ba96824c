#include "conf/resources.h"

#include <inttypes.h>

#include "base/str.h"
#include "conf/words.h"
#include "model/gpu_clocks.h"

/* In a name or type, these are a slip of the pen. */
#define PUNCTUATION ",;=\"'()"

enum {
    NAMES_MAX = 256,
    /* A larger number as a type is a model, such as 780 or 4090. */
    LIKELY_COUNT_MAX = 64,
};

char *resources_name(const char *written)
{
    bool is_known = words_find(WORDS("gpu", "mps", "shard", "nic"), written) >= 0;

    return is_known ? word_lower(written) : str_copy(written);
}

static bool read_types(const struct value_type *type, void *field, const char *text)
{
    AUTO(strv) written = {0};

    (void)type;
    strv_split(&written, text, ", ");
    if (written.count > NAMES_MAX || strpbrk(text, ":;="))
        return false;
    strv_done(field);
    strv_add(field, "gpu");
    vec_each (item, &written) {
        AUTO_FREE char *name = resources_name(*item);

        if (!strv_contains(field, name))
            strv_add(field, name);
    }
    return true;
}

static bool read_word(const struct value_type *type, void *field, const char *text)
{
    (void)type;
    return !strpbrk(text, ":" PUNCTUATION) && value_text.read(&value_text, field, text);
}

static bool parse_count(const char *text, int64_t *count)
{
    return value_gres_count.read(&value_gres_count, count, text);
}

/* `is_swapped` is set for NAME:COUNT:TYPE, which can mean only one thing. */
static bool parse_spec(const char *text, struct gres_spec *spec, bool *is_swapped)
{
    AUTO(strv) fields = {0};

    strv_split(&fields, text, ":");
    if (strpbrk(text, PUNCTUATION) || strstr(text, "::") || *text == ':' ||
        text[strlen(text) - 1] == ':')
        return false;
    spec->name = resources_name(fields.items[0]);
    spec->count = 1;

    int flag = words_find((const char *const *)fields.items + 1, "no_consume");
    if ((spec->no_consume = flag >= 0)) {
        free(fields.items[flag + 1]);
        vec_remove(&fields, (size_t)flag + 1);
    }
    if (fields.count == 2 && !parse_count(fields.items[1], &spec->count)) {
        spec->type = str_copy(fields.items[1]);
        return spec->type[strspn(spec->type, "0123456789.+-")] != '\0';
    }
    if (fields.count == 3) {
        *is_swapped = !parse_count(fields.items[2], &spec->count);
        spec->type = str_copy(fields.items[*is_swapped ? 2 : 1]);
        return !*is_swapped || str_to_int(fields.items[1], 1, LIKELY_COUNT_MAX, &spec->count);
    }
    return fields.count <= 2;
}

static bool read_specs(const struct value_type *type, void *field, const char *text)
{
    AUTO(gres_specs) specs = {0};
    AUTO(strv) items = {0};
    bool is_swapped;

    (void)type;
    strv_split(&items, text, ", ");
    vec_each (item, &items)
        if (specs.count == NAMES_MAX || !parse_spec(*item, vec_push(&specs), &is_swapped))
            return false;
    gres_specs_done(field);
    *(struct gres_specs *)field = TAKE(specs);
    return true;
}

static bool read_clocks(const struct value_type *type, void *field, const char *text)
{
    return gpu_clocks_parse(&(struct gpu_clocks){0}, text, NULL) == 0 &&
           value_text.read(type, field, text);
}

const struct value_type value_gpu_clocks = {"what --gpu-freq takes, such as high,memory=high",
                                            read_clocks, value_show_text};
const struct value_type value_gres_types = {"names such as gpu,shard", read_types, value_show_list};
const struct value_type value_gres_word = {"one name, with no punctuation", read_word};
const struct value_type value_gres_specs = {
    "NAME[:TYPE][:no_consume][:COUNT], with commas between, such as gpu:a100:4", read_specs};

void resources_declare(struct reader *reader, const char *name, struct origin at)
{
    struct strv *types = &reader->config->settings.gres_types;

    if (strv_contains(types, name))
        return;
    if (types->count > NAMES_MAX) {
        report_error(&reader->report, at,
                     "there are more than %d kinds of generic resource; "
                     "tell them apart by type, not by name",
                     NAMES_MAX);
        return;
    }
    strv_add(types, name);

    AUTO_FREE char *list = strv_join(types, ",");
    report_warning(&reader->report, at,
                   "GresTypes does not name %s, which works all the same; write GresTypes=%s in "
                   "slurm.conf",
                   name, list);
}

bool resources_type_is_count(const char *type)
{
    return type && str_to_int(type, 1, LIKELY_COUNT_MAX, &(int64_t){0});
}

static void check_order(const char *item, const struct pair *pair, struct report *report)
{
    AUTO(gres_spec) spec = {0};
    AUTO_FREE char *meant = NULL;
    bool is_swapped = false;

    parse_spec(item, &spec, &is_swapped);
    if (is_swapped) {
        meant = gres_spec_format(&spec);
        report_warning(report, pair->at, "Gres=%s has its count before its type; write Gres=%s",
                       item, meant);
    } else if (resources_type_is_count(spec.type)) {
        meant = str_format("%s:%s", spec.name, spec.type);
        report_warning(report, pair->at,
                       "Gres=%s means %" PRId64 " of the type '%s', since the count "
                       "comes last; for %s of them, write Gres=%s",
                       item, spec.count, spec.type, spec.type, meant);
    } else {
        return;
    }

    AUTO_FREE char *both = str_format("%s %s", item, meant);
    report_tag(report, TOPIC_SWAPPED, pair, both);
}

void resources_check_specs(struct reader *reader, const struct pair *pair,
                           const struct gres_specs *specs)
{
    AUTO(strv) items = {0};

    strv_split(&items, pair->value, ", ");
    vec_each (item, &items)
        check_order(*item, pair, &reader->report);
    vec_each (spec, specs)
        resources_declare(reader, spec->name, pair->at);
}

char *resources_format(const struct gres_specs *specs)
{
    struct buf text = {0};

    vec_each (spec, specs) {
        AUTO_FREE char *item = gres_spec_format(spec);

        buf_separate(&text, ",");
        buf_add_str(&text, item);
    }
    return buf_take(&text);
}
