#include "cli/output/table.h"

#include <stdio.h>
#include <string.h>

#include "base/str.h"
#include "cli/output/times.h"

enum {
    NAMED_WIDTH = 20 /* of a -O field with no colon */
};

/* Reads "[.][WIDTH]", and returns what follows. */
static const char *parse_width(struct table_field *field, const char *text)
{
    field->right = *text == '.';
    text += field->right;

    size_t digits = strspn(text, "0123456789");
    field->width = digits ? (int)MIN(strtol(text, NULL, 10), TABLE_WIDTH_MAX) : 0;
    return text + digits;
}

/* `spec` is what lies between one % and the next. */
static void add_lettered(struct table *table, const struct column *columns, const char *spec)
{
    struct table_field field = {0};
    const char *letter = parse_width(&field, spec);

    if ((field.column = column_by_letter(columns, *letter))) {
        field.suffix = str_copy(letter + 1);
    } else {
        field = (struct table_field){.suffix = str_format("%%%s", spec)};
        strv_addf(&table->unknown, "%.1s", letter);
    }
    *vec_push(&table->fields) = field;
}

struct table table_from_letters(const struct column *columns, const char *format)
{
    size_t prefix = strcspn(format, "%");
    AUTO(strv) specs = {0};
    struct table table = {0};

    vec_push(&table.fields)->suffix = str_copy_n(format, prefix);
    strv_split(&specs, format + prefix, "%");
    vec_each (spec, &specs)
        add_lettered(&table, columns, *spec);
    return table;
}

static void add_named(struct table *table, const struct column *columns, char *spec)
{
    const char *name = strsep(&spec, ":");
    struct table_field field = {column_by_name(columns, name), NAMED_WIDTH};

    field.suffix = str_copy(spec ? parse_width(&field, spec) : "");
    if (!field.column)
        strv_add(&table->unknown, name);
    *vec_push(&table->fields) = field;
}

struct table table_from_names(const struct column *columns, const char *format)
{
    AUTO(strv) specs = {0};
    struct table table = {0};

    strv_split(&specs, format, ",");
    vec_each (spec, &specs)
        add_named(&table, columns, *spec);
    return table;
}

void table_done(struct table *table)
{
    vec_each (field, &table->fields)
        free(field->suffix);
    vec_free(&table->fields);
    strv_done(&table->unknown);
}

bool table_has(const struct table *table, const struct column *column)
{
    vec_each (field, &table->fields)
        if (field->column == column)
            return true;
    return false;
}

static void print_cell(const struct table_field *field, const struct row *row)
{
    AUTO_FREE char *text = row ? column_text(field->column, row) : str_copy(field->column->header);

    if (field->width)
        printf("%*.*s", field->right ? field->width : -field->width, field->width, text);
    else
        fputs(text, stdout);
}

/* With no row, the header. */
static void print_line(const struct table *table, const struct row *row)
{
    vec_each (field, &table->fields) {
        if (field->column)
            print_cell(field, row);
        fputs(field->suffix, stdout);
    }
    putchar('\n');
}

void table_print(const struct table *table, const struct rows *rows, bool with_header)
{
    if (with_header)
        print_line(table, NULL);
    vec_each (row, rows)
        print_line(table, row);
}

void table_print_date(const struct view *view)
{
    AUTO_FREE char *date = times_format_stamp(view->now_ms, "%a %b %d %T %Y", view->now_ms);

    puts(date);
}
