#include "model/binding.h"

#include <ctype.h>
#include <errno.h>

#include "base/buf.h"
#include "base/str.h"
#include "model/resources.h"

static const char hex_digits[] = "0123456789ABCDEF";

enum word_effect {
    SETS_KIND,
    SETS_QUIET,
    SETS_VERBOSE,
    SETS_PREFER,
    DOES_NOTHING,
};

struct word {
    const char *name;  /* with a colon if a count or a list follows */
    const char *brief; /* another spelling, or NULL */
    enum bind_kind kind;
    bool of_domains;
    enum word_effect effect;
};

// clang-format off
static const struct {
    const char *option;
    const struct word *words;
} targets[] = {
    [BIND_CPUS] = {"--cpu-bind", (const struct word[]){
        {"quiet",      "q",      .effect = SETS_QUIET},
        {"verbose",    "v",      .effect = SETS_VERBOSE},
        {"none",       "no",     BIND_NONE},
        {"threads",    "thread", BIND_THREADS},
        {"cores",      "core",   BIND_CORES},
        {"sockets",    "socket", BIND_SOCKETS},
        {"ldoms",      "ldom",   BIND_DOMAINS},
        {"rank",       NULL,     BIND_RANK},
        {"map_cpu:",   NULL,     BIND_MAP},
        {"mask_cpu:",  NULL,     BIND_MASK},
        {"rank_ldom",  NULL,     BIND_RANK, true},
        {"map_ldom:",  NULL,     BIND_MAP, true},
        {"mask_ldom:", NULL,     BIND_MASK, true},
        {0}}},
    [BIND_GPUS] = {"--gpu-bind", (const struct word[]){
        {"verbose",    NULL,     .effect = SETS_VERBOSE},
        {"none",       NULL,     BIND_NONE},
        {"closest",    NULL,     BIND_CLOSEST},
        {"single:",    NULL,     BIND_SINGLE},
        {"per_task:",  NULL,     BIND_PER_TASK},
        {"map_gpu:",   "map:",   BIND_MAP},
        {"mask_gpu:",  "mask:",  BIND_MASK},
        {0}}},
    [BIND_MEMORY] = {"--mem-bind", (const struct word[]){
        {"quiet",      "q",      .effect = SETS_QUIET},
        {"verbose",    "v",      .effect = SETS_VERBOSE},
        {"prefer",     "p",      .effect = SETS_PREFER},
        {"nosort",     "sort",   .effect = DOES_NOTHING}, /* for the Xeon Phi's cache */
        {"none",       "no",     BIND_NONE},
        {"local",      NULL,     BIND_LOCAL},
        {"rank",       NULL,     BIND_RANK},
        {"map_mem:",   NULL,     BIND_MAP},
        {"mask_mem:",  NULL,     BIND_MASK},
        {0}}},
};
// clang-format on

void bitmaps_done(struct bitmaps *sets)
{
    vec_each (set, sets)
        bitmap_done(set);
    vec_free(sets);
}

void binding_done(struct binding *binding)
{
    bitmaps_done(&binding->list);
    free(TAKE(binding->list_text));
}

/* What follows the name in `piece`, or NULL if that is another word. */
static const char *after_name(const char *piece, const char *name)
{
    size_t length = name ? strlen(name) : 0;

    if (!length || strncasecmp(piece, name, length) != 0)
        return NULL;
    return name[length - 1] == ':' || !piece[length] ? piece + length : NULL;
}

static const struct word *find_word(enum bind_target target, const char *piece, const char **rest)
{
    for (const struct word *word = targets[target].words; word->name; word++)
        if ((*rest = after_name(piece, word->name) ?: after_name(piece, word->brief)))
            return word;
    return NULL;
}

static const char *after_hex_prefix(const char *text)
{
    return str_after(text, "0x") ?: str_after(text, "0X");
}

static bool parse_mask(const char *text, struct bitmap *set)
{
    const char *digits = after_hex_prefix(text) ?: text;
    size_t length = strlen(digits);

    for (size_t place = 0; place < length; place++) {
        const char *digit = strchr(hex_digits, toupper((unsigned char)digits[length - 1 - place]));

        if (!digit || 4 * place >= BITMAP_LIMIT)
            return false;
        for (int bit = 0; bit < 4; bit++)
            if ((digit - hex_digits) & 1 << bit)
                bitmap_set(set, 4 * (int)place + bit);
    }
    return length > 0;
}

static bool parse_id(const char *text, struct bitmap *set)
{
    char *end;
    long id = strtol(text, &end, after_hex_prefix(text) ? 16 : 10);

    if (!isdigit((unsigned char)*text) || *end || id >= BITMAP_LIMIT)
        return false;
    bitmap_set(set, (int)id);
    return true;
}

static void note_entry(struct binding *binding, const char *text)
{
    const char *before = binding->list_text;

    str_move(&binding->list_text, str_format("%s%s%s", before ?: "", before ? "," : "", text));
}

/* "ENTRY" or "ENTRY*TIMES". */
static bool add_entry(struct binding *binding, const char *text)
{
    AUTO_FREE char *entry = str_copy(text);
    char *times_text = entry;
    AUTO(bitmap) set = {0};
    int64_t times;

    strsep(&times_text, "*");
    if (!(binding->kind == BIND_MASK ? parse_mask : parse_id)(entry, &set) ||
        !str_to_int(times_text ?: "1", 1, INT32_MAX, &times))
        return false;
    while (times-- > 0 && binding->list.count < TASKS_PER_NODE_MAX)
        bitmap_add_all(vec_push(&binding->list), &set);
    note_entry(binding, binding->kind == BIND_MASK ? after_hex_prefix(text) ?: text : text);
    return true;
}

static bool has_list(const struct binding *binding)
{
    return binding->kind == BIND_MAP || binding->kind == BIND_MASK;
}

static bool set_kind(struct binding *binding, const struct word *word, const char *rest)
{
    binding_done(binding);
    binding->kind = word->kind;
    binding->name = word->name;
    binding->of_domains = word->of_domains;
    if (word->kind == BIND_SINGLE || word->kind == BIND_PER_TASK)
        return str_to_int(rest, 1, INT32_MAX, &binding->count);
    return !has_list(binding) || add_entry(binding, rest);
}

/* Commas part both the words and a list's entries. */
static bool add_piece(struct binding *binding, enum bind_target target, const char *piece)
{
    const char *rest;
    const struct word *word = find_word(target, piece, &rest);

    if (!word)
        return has_list(binding) && add_entry(binding, piece);
    if (word->effect == SETS_QUIET || word->effect == SETS_VERBOSE)
        binding->verbose = word->effect == SETS_VERBOSE;
    binding->prefer |= word->effect == SETS_PREFER;
    return word->effect != SETS_KIND || set_kind(binding, word, rest);
}

char *binding_choices(enum bind_target target)
{
    struct buf text = {0};

    for (const struct word *word = targets[target].words; word->name; word++) {
        bool counts = word->kind == BIND_SINGLE || word->kind == BIND_PER_TASK;

        buf_separate(&text, ", ");
        buf_add_str(&text, word->name);
        if (strchr(word->name, ':'))
            buf_add_str(&text, counts ? "COUNT" : "LIST");
    }
    return buf_take(&text);
}

static int refuse(enum bind_target target, const char *text, const char *piece, struct error *err)
{
    AUTO_FREE char *choices = binding_choices(target);
    int code = target == BIND_CPUS ? EDOM : ERANGE; /* Slurm exits with 1 for CPUs, else with 255 */
    AUTO_FREE char *with_colon = str_format("%s%s", piece, strchr(piece, ':') ? "" : ":");
    const char *rest;
    const struct word *word = find_word(target, with_colon, &rest);

    if (target == BIND_GPUS)
        error_set(err, code, "Invalid --gpu-bind argument: gpu:%s", text);
    else if (word && !*rest)
        error_set(err, code, "missing list for \"%s=%s<list>\"", targets[target].option,
                  word->name);
    else
        error_set(err, code, "unrecognized %s argument \"%s\"", targets[target].option, piece);
    return error_hint(err, "It takes %s.", choices);
}

int binding_parse(struct binding *out, enum bind_target target, const char *text, struct error *err)
{
    AUTO(binding) binding = {.name = ""};
    AUTO(strv) pieces = {0};

    strv_split(&pieces, text ?: "", ",");
    vec_each (piece, &pieces)
        if (!add_piece(&binding, target, *piece))
            return refuse(target, text, *piece, err);
    if (target == BIND_GPUS && text && !binding.kind)
        return refuse(target, text, text, err);
    *out = TAKE(binding);
    return 0;
}

const struct bitmap *binding_entry(const struct binding *binding, int64_t task)
{
    return &binding->list.items[(size_t)task % binding->list.count];
}

char *binding_format_mask(const struct bitmap *set)
{
    struct buf text = {0};
    int highest = 0;

    bitmap_each (bit, set)
        highest = bit;
    buf_add_str(&text, "0x");
    for (int place = highest / 4; place >= 0; place--) {
        int digit = 0;

        for (int bit = 0; bit < 4; bit++)
            digit |= bitmap_has(set, 4 * place + bit) << bit;
        buf_add_char(&text, hex_digits[digit]);
    }
    return buf_take(&text);
}

enum spread binding_spread(const char *distribution, int part)
{
    static const char *const names[] = {
        [SPREAD_BLOCK] = "block", [SPREAD_CYCLIC] = "cyclic", [SPREAD_FCYCLIC] = "fcyclic"};
    AUTO_FREE char *copy = str_copy(distribution ?: "");
    char *options = copy, *parts = strsep(&options, ",");
    const char *name = NULL;

    for (int i = 0; i <= part; i++)
        name = strsep(&parts, ":");
    for (enum spread spread = SPREAD_BLOCK; name && spread < COUNT_OF(names); spread++)
        if (strcasecmp(name, names[spread]) == 0)
            return spread;
    return SPREAD_UNSAID;
}
