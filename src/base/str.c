#include "base/str.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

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

char *str_printable(const char *text)
{
    char *copy = str_copy(text);

    for (char *c = copy; c && *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = '?';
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
