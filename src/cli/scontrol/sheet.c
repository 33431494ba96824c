#include "cli/scontrol/sheet.h"

#include <stdio.h>

#include "base/str.h"

void sheet_add(struct buf *sheet, const struct column *columns, const struct row *row)
{
    for (const struct column *column = columns; column->header; column++) {
        AUTO_FREE char *value = column_value(column, row);
        AUTO_FREE char *text = str_printable(value ?: column->unset);

        if (text)
            buf_printf(sheet, "%s%s", column->header, text);
    }
}

void sheet_print(const struct buf *sheet, bool one_line)
{
    for (const char *c = buf_text(sheet); *c; c++) {
        if (*c == '\n')
            fputs(one_line ? " " : "\n   ", stdout);
        else
            putchar(*c);
    }
    fputs(one_line ? "\n" : "\n\n", stdout);
}
