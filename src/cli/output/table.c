#include "cli/output/table.h"

#include <errno.h>
#include <string.h>

#include "base/str.h"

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

    if ((field.column = column_by_letter(columns, *letter)) && !field.column->only_sorts) {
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
    struct table table = {.has_bars = strchr(format, '|')};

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
    struct table table = {.has_bars = strchr(format, '|')};

    strv_split(&specs, format, ",");
    vec_each (spec, &specs)
        add_named(&table, columns, *spec);
    return table;
}

int table_check(const struct table *table, struct error *err)
{
    size_t line = 0;

    vec_each (field, &table->fields)
        line += (size_t)field->width;
    if (line > TABLE_LINE_MAX_BYTES)
        return error_set(err, ERANGE,
                         "the format's widths come to %zu, which is over the limit of %d", line,
                         TABLE_LINE_MAX_BYTES);
    return 0;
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

static void add_cell(struct buf *out, bool has_bars, const struct table_field *field,
                     const struct row *row)
{
    AUTO_FREE char *value = row ? column_value(field->column, row) : NULL;
    const char *text = row ? value ?: field->column->unset ?: "" : field->column->header;
    size_t size = strlen(text), width = (size_t)field->width ?: size;
    size_t length = MIN(size, width);
    char *to = memset(buf_extend(out, width), ' ', width);

    to = memcpy(to + (field->right ? width - length : 0), text, length);
    str_make_printable(to, length);
    if (has_bars && !field->column->keeps_bars)
        column_hide_delimiter(to, length, "|");
}

void table_add_line(const struct table *table, const struct row *row, struct buf *out)
{
    vec_each (field, &table->fields) {
        if (field->column)
            add_cell(out, table->has_bars, field, row);
        for (const char *c = field->suffix; *c; c++)
            buf_add_char(out, *c);
    }
    buf_add_char(out, '\n');
}
