#include "cli/output/column.h"

#include <ctype.h>
#include <string.h>

#include "base/buf.h"
#include "base/str.h"
#include "cli/output/times.h"

#define ORDINARY " %()*+,-./:=[]_"

const struct column *column_by_letter(const struct column *columns, char letter)
{
    for (const struct column *column = columns; letter && column->header; column++)
        if (column->letter == letter)
            return column;
    return NULL;
}

const struct column *column_by_name(const struct column *columns, const char *name)
{
    for (const struct column *column = columns; column->header; column++)
        if (column->name && strcasecmp(column->name, name) == 0)
            return column;
    return NULL;
}

static char *format_number(int64_t number, enum column_style style, const struct view *view)
{
    switch (style) {
    case AS_GIVEN:
        return number ? str_of_int(number) : NULL;
    case AS_STAMP:
        return number ? times_format_stamp(number, view->time_form, view->now_ms) : NULL;
    case AS_SPAN:
        return times_format_span(number);
    case AS_CLOCK:
        return times_format_clock(number);
    case AS_MIB:
        return sizes_format(number, 'M', view->sizes);
    default:
        return str_of_int(number);
    }
}

char *column_value(const struct column *column, const struct row *row)
{
    if (column->text)
        return column->text(row);
    return column->number ? format_number(column->number(row), column->style, row->view) : NULL;
}

char *column_text(const struct column *column, const struct row *row)
{
    AUTO_FREE char *value = column_value(column, row);

    return str_printable(value ?: column->unset ?: "");
}

void column_hide_delimiter(char *text, size_t length, const char *delimiter)
{
    while (*delimiter && (isalnum((unsigned char)*delimiter) || strchr(ORDINARY, *delimiter)))
        delimiter++;
    for (size_t i = 0; *delimiter && i < length; i++)
        if (text[i] == *delimiter)
            text[i] = '?';
}

char *column_join_lines(const char *text)
{
    AUTO(strv) lines = {0};
    AUTO(buf) joined = {0};

    strv_split(&lines, text ?: "", "\n");
    vec_each (line, &lines) {
        if (joined.length)
            buf_add_str(&joined, strchr(".,:;", joined.data[joined.length - 1]) ? " " : "; ");
        buf_add_str(&joined, *line);
    }
    return text ? buf_take(&joined) : NULL;
}
