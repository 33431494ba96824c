#include "conf/values.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

#include "base/bitmap.h"
#include "base/str.h"
#include "base/strv.h"
#include "conf/words.h"
#include "model/resources.h"
#include "model/units.h"

#define DIGITS "0123456789"

static bool is_unlimited(const char *text)
{
    return words_find(WORDS("UNLIMITED", "INFINITE"), text) >= 0;
}

bool value_read_number(const struct value_type *type, void *field, const char *text)
{
    return str_to_int(text, type->min, type->max, field);
}

static bool read_limit(const struct value_type *type, void *field, const char *text)
{
    return value_read_number(type, field, is_unlimited(text) ? "0" : text);
}

char *value_show_number(const struct value_type *type, const void *field)
{
    int64_t number = *(const int64_t *)field;

    return !number && type->zero ? str_copy(type->zero) : str_format("%" PRId64, number);
}

/* K is refused: here it would mean KiB, but Slurm takes it for 1024 MiB. */
static bool read_mib(const struct value_type *type, void *field, const char *text)
{
    return !strpbrk(text, "kK") &&
           units_parse_mib(type->zero && is_unlimited(text) ? "0" : text, field);
}

static bool read_seconds(const struct value_type *type, void *field, const char *text)
{
    if (!read_limit(type, field, text))
        return false;
    *(int64_t *)field *= 1000;
    return true;
}

static char *show_seconds(const struct value_type *type, const void *field)
{
    return value_show_number(type, &(int64_t){*(const int64_t *)field / 1000});
}

static bool read_minutes(const struct value_type *type, void *field, const char *text)
{
    (void)type;
    return units_parse_time_limit(word_is(text, "NONE") ? "0" : text, field);
}

/* A fraction rounds up. */
static bool read_percent(const struct value_type *type, void *field, const char *text)
{
    AUTO_FREE char *whole = str_copy_n(text, strcspn(text, "."));
    const char *fraction = str_after(text + strlen(whole), ".") ?: "";

    if (fraction[strspn(fraction, DIGITS)] || !value_read_number(type, field, whole))
        return false;
    *(int64_t *)field += fraction[strspn(fraction, "0")] != '\0';
    return true;
}

static bool read_gres_count(const struct value_type *type, void *field, const char *text)
{
    (void)type;
    return units_parse_count(text, field);
}

static bool read_yes(const struct value_type *type, void *field, const char *text)
{
    bool is_yes = words_find(WORDS("yes", "true", "up", "1"), text) >= 0;

    if (!is_yes && words_find(WORDS("no", "false", "down", "0"), text) < 0)
        return false;
    *(bool *)field = is_yes == (type == &value_yes);
    return true;
}

static char *show_yes(const struct value_type *type, const void *field)
{
    return str_copy(*(const bool *)field == (type == &value_yes) ? "Yes" : "No");
}

static bool read_text(const struct value_type *type, void *field, const char *text)
{
    if (type == &value_path && *text && *text != '/')
        return false;
    str_set(field, *text ? text : NULL);
    return true;
}

char *value_show_text(const struct value_type *type, const void *field)
{
    (void)type;
    return str_copy(*(char *const *)field);
}

static bool read_list(const struct value_type *type, void *field, const char *text)
{
    (void)type;
    strv_done(field);
    strv_split(field, text, ", \t");
    return true;
}

static bool read_paths(const struct value_type *type, void *field, const char *text)
{
    (void)type;
    if (*text == '/')
        strv_add(field, text);
    return *text == '/' || !*text;
}

char *value_show_list(const struct value_type *type, const void *field)
{
    const struct strv *list = field;

    return list->count ? strv_join(list, ",") : str_copy(type->zero);
}

bool value_read_enum(const struct value_type *type, void *field, const char *text)
{
    int value = words_find(type->words, text);

    if (value >= 0)
        *(int *)field = value;
    return value >= 0;
}

// clang-format off
const struct value_type
    value_count = {"a whole number", value_read_number, value_show_number, .max = UINT32_MAX},
    value_positive = {"a whole number above 0", value_read_number, value_show_number,
                      .min = 1, .max = UINT32_MAX},
    value_cpus = {"a number from 1 to 65535", value_read_number, .min = 1, .max = BITMAP_LIMIT - 1},
    value_limit = {"a whole number, or UNLIMITED", read_limit, value_show_number,
                   .max = UINT32_MAX, .zero = "UNLIMITED"},
    value_mib = {"a whole number of MiB", read_mib, .max = MEM_MAX_MIB},
    value_mib_limit = {"a whole number of MiB, or UNLIMITED", read_mib, value_show_number,
                       .max = MEM_MAX_MIB, .zero = "UNLIMITED"},
    value_seconds_in_ms = {"a whole number of seconds", read_seconds, show_seconds,
                           .max = INT32_MAX},
    value_minutes = {"minutes, HH:MM:SS, DAYS-HH:MM:SS or UNLIMITED", read_minutes,
                     .max = TIME_LIMIT_MAX_MIN},
    value_percent = {"a percentage, with no % sign", read_percent, value_show_number,
                     .max = 100000},
    value_gres_count = {"a whole number, which may end in K, M, G, T or P", read_gres_count,
                        .max = GRES_COUNT_MAX},
    value_yes = {"YES or NO", read_yes, show_yes},
    value_no = {"YES or NO", read_yes, show_yes},
    value_text = {"text", read_text, value_show_text},
    value_path = {"an absolute path", read_text, value_show_text},
    value_list = {"names, with commas between", read_list, value_show_list},
    value_paths = {"an absolute path, which may have wildcards", read_paths, value_show_list};
// clang-format on

bool value_has(const char *text, const char *word)
{
    AUTO(strv) items = {0};

    strv_split(&items, text, ",");
    return words_find((const char *const *)items.items, word) >= 0;
}

char *value_syntax(const struct value_type *type)
{
    if (type->syntax)
        return str_copy(type->syntax);

    AUTO_FREE char *words = words_format(type->words);
    return str_format("%s%s", type->is_list ? "any of " : "", words);
}

static int ask_for_syntax(const struct value_type *type, struct error *err)
{
    AUTO_FREE char *syntax = value_syntax(type);

    return error_set(err, EINVAL, "write %s", syntax);
}

static int check_words(const struct value_type *type, const char *text, struct error *err)
{
    AUTO(strv) items = {0};

    strv_split(&items, text, ",");
    if (!type->is_list && items.count != 1)
        return ask_for_syntax(type, err);
    vec_each (item, &items) {
        struct spelling spelling = {*item};

        if (words_find(type->words, *item) >= 0)
            continue;
        for (const char *const *word = type->words; *word; word++)
            spelling_offer(&spelling, *word);
        if (spelling_is_close(&spelling))
            return error_set(err, EINVAL, "did you mean %s?", spelling.nearest);
        return ask_for_syntax(type, err);
    }
    return 0;
}

static bool is_too_large(const struct value_type *type, const char *text)
{
    return type->max > UINT8_MAX && *text != '-' && strtoull(text, NULL, 10) > (uint64_t)type->max;
}

int value_read(const struct value_type *type, void *field, const char *text, struct error *err)
{
    if (type->words && check_words(type, text, err) < 0)
        return -1;
    if (type->read(type, field, text))
        return 0;
    if (is_too_large(type, text) && !strstr(type->syntax, " to "))
        return error_set(err, EINVAL, "write %s; the most is %" PRId64, type->syntax, type->max);
    return ask_for_syntax(type, err);
}
