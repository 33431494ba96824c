#include "cli/line.h"

#include <errno.h>

#include "base/buf.h"

/*
 * Takes a word off `*text`. These are not the shell's rules: `#` starts a comment even within a
 * word, and a backslash works within either kind of quotes but does not protect a blank.
 */
static int take_word(const char **text, struct strv *words, struct error *err)
{
    AUTO(buf) word = {0};
    bool quoted = false;
    char quote = 0;
    const char *c = *text;

    for (; *c && (quote || !strchr(LINE_BLANKS "#", *c)); c++) {
        if (*c == '\\') {
            if (c[1] && (quote || !strchr(LINE_BLANKS, c[1])))
                buf_add_char(&word, *++c);
        } else if (*c == quote) {
            quote = 0;
        } else if (!quote && (*c == '"' || *c == '\'')) {
            quote = *c;
            quoted = true;
        } else {
            buf_add_char(&word, *c);
        }
    }
    if (quote)
        return error_set(err, ENOEXEC, "Unmatched `%c` in [%s]\nClose the quote on the same line.",
                         quote, *text);
    if (word.length || quoted)
        strv_add(words, buf_text(&word));
    *text = c;
    return 0;
}

int line_split(const char *text, struct strv *words, struct error *err)
{
    while (*(text += strspn(text, LINE_BLANKS)) && *text != '#')
        if (take_word(&text, words, err) < 0)
            return -1;
    return 0;
}
