#include "cli/berth/place.h"

#include "base/buf.h"
#include "base/str.h"
#include "cli/say.h"

int place_set_dir(void *target, const char *value, struct error *err)
{
    (void)err;
    str_set(&((struct place *)target)->dir, value);
    return 0;
}

/*
 * A run directory that is not the default one was made with --dir, and so holds everything. A user
 * with no home, as a service's, has no default, and gets what any command would.
 */
static int follow_slurm_conf(struct place *place, struct error *err)
{
    bool has_default = layout_init(&place->layout, NULL, NULL) == 0;
    AUTO_FREE char *selected = has_default ? layout_selected_run_dir() : layout_find_run_dir();

    if (!selected || str_equal(selected, place->layout.run_dir))
        return 0;
    layout_done(&place->layout);
    return layout_init(&place->layout, selected, err);
}

bool place_parse(const struct command_line *line, int argc, char **argv, struct place *place,
                 bool follow_conf)
{
    AUTO(strv) operands = {0};
    AUTO(error) err = {0};

    if (options_parse(line, argc, argv, place, &operands, &err) < 0) {
        options_complain(&err);
        return false;
    }
    if (operands.count > place->takes_operand)
        return !say_error("`%s%s` does not take '%s'; see its --help",
                          line->is_berth ? "berth " : "", basename(argv[0]),
                          operands.items[place->takes_operand]);
    place->operand = operands.count ? str_copy(operands.items[0]) : NULL;
    if ((follow_conf && !place->dir ? follow_slurm_conf(place, &err)
                                    : layout_init(&place->layout, place->dir, &err)) < 0)
        return !say_error("%s", err.text);
    return true;
}

char *place_run_dir(const struct place *place)
{
    return place->dir ? str_copy(place->layout.run_dir) : layout_find_run_dir();
}

void place_done(struct place *place)
{
    free(place->dir);
    free(place->operand);
    layout_done(&place->layout);
}

char *shell_quote(const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+";
    struct buf word = {0};

    if (*text && !text[strspn(text, plain)])
        return str_copy(text);
    buf_add_char(&word, '\'');
    for (const char *c = text; *c; c++)
        buf_add_str(&word, *c == '\'' ? "'\\''" : (char[]){*c, '\0'});
    buf_add_char(&word, '\'');
    return buf_take(&word);
}
