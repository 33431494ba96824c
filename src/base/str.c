#include "base/str.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/buf.h"

char *str_copy(const char *text)
{
    return text ? str_copy_n(text, strlen(text)) : NULL;
}

char *str_copy_n(const char *text, size_t length)
{
    char *copy = mem_resize(NULL, length + 1, 1);

    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *str_of_int(int64_t number)
{
    struct buf text = {0};

    buf_add_int(&text, number);
    return buf_take(&text);
}

char *str_format(const char *format, ...)
{
    return STR_FORMAT_ARGS(format);
}

char *str_vformat(const char *format, va_list args)
{
    char *text;

    if (vasprintf(&text, format, args) < 0)
        abort();
    return text;
}

void str_set(char **slot, const char *text)
{
    str_move(slot, str_copy(text));
}

void str_move(char **slot, char *text)
{
    free(*slot);
    *slot = text;
}

bool str_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

const char *str_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);

    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

static bool is_printable(uint32_t code)
{
    static const uint32_t never[][2] = {
        {0x80, 0x9f},           /* C1 */
        {0x2028, 0x202e},       /* line breaks, and overrides */
        {0x2066, 0x2069},       /* isolates, which also turn text round */
        {0xd800, 0xdfff},       /* surrogates */
        {0x110000, UINT32_MAX}, /* beyond Unicode */
    };

    for (size_t i = 0; i < COUNT_OF(never); i++)
        if (code >= never[i][0] && code <= never[i][1])
            return false;
    return true;
}

/* The length of the printable character of several bytes that `text` starts with, or 0. */
static size_t multibyte_length(const unsigned char *text, size_t most)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    size_t length = *text >= 0xf8 ? 0 : *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : 2;
    uint32_t code = *text & (0x7fU >> length);

    if (*text < 0xc0 || !length || length > most)
        return 0;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    return code >= least[length] && is_printable(code) ? length : 0;
}

void str_make_printable(char *text, size_t length)
{
    for (unsigned char *c = (unsigned char *)text, *end = c + length; c < end;) {
        size_t good = *c >= ' ' && *c <= '~' ? 1 : multibyte_length(c, (size_t)(end - c));

        if (!good)
            *c = '?';
        c += good ?: 1;
    }
}

char *str_printable(const char *text)
{
    char *copy = str_copy(text);

    if (copy)
        str_make_printable(copy, strlen(copy));
    return copy;
}

bool str_to_int(const char *text, int64_t min, int64_t max, int64_t *number)
{
    char *end;

    if (!isdigit((unsigned char)text[*text == '-']))
        return false;
    errno = 0;
    long long value = strtoll(text, &end, 10);
    if (errno || *end || value < min || value > max)
        return false;
    *number = value;
    return true;
}

const char *str_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}
