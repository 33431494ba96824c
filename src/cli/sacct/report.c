#include "cli/sacct/report.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/str.h"
#include "cli/output/table.h"

enum {
    NAMES_PER_LINE = 4
};

static const struct column *column_by_prefix(const struct column *columns, const char *prefix)
{
    for (const struct column *column = columns; *prefix && column->name; column++)
        if (strncasecmp(column->name, prefix, strlen(prefix)) == 0)
            return column;
    return NULL;
}

static int refuse_field(const char *name, struct error *err)
{
    if (strcasecmp(name, "AllocGRES") == 0)
        return error_set(err, ERANGE, "AllocGRES has been removed, please use AllocTRES");
    if (strcasecmp(name, "ReqGRES") == 0)
        return error_set(err, ERANGE, "ReqGRES has been removed, please use ReqTRES");
    return error_set(err, ERANGE, "Invalid field requested: \"%s\"", name);
}

const struct column *sacct_report_column(const struct column *columns, const char *name)
{
    return column_by_name(columns, name) ?: column_by_prefix(columns, name);
}

struct sacct_report sacct_report_new(const struct column *columns, const struct report_style *style)
{
    return (struct sacct_report){columns, .delimiter = style->delimited ? "|" : NULL,
                                 .delimit_last = style->delimit_last};
}

void sacct_report_open(const struct sacct_report *report, const struct report_style *style)
{
    if (!style->no_header)
        sacct_report_print_header(report);
}

/* `width` is NULL for the column's own. */
static void add_column(struct sacct_report *report, const struct column *column, const char *width)
{
    long wanted = width ? strtol(width, NULL, 10) : column->width;

    wanted = MAX(MIN(wanted, TABLE_WIDTH_MAX), -TABLE_WIDTH_MAX);
    *vec_push(&report->fields) = (struct report_field){column, (int)wanted};
}

static int add_field(struct sacct_report *report, char *spec, struct error *err)
{
    spec += strspn(spec, " ");

    const char *name = strsep(&spec, "%");
    if (strcasecmp(name, "all") == 0) {
        for (const struct column *column = report->columns; column->name; column++)
            add_column(report, column, spec);
        return 0;
    }

    const struct column *column = sacct_report_column(report->columns, name);
    if (!column)
        return refuse_field(name, err);
    add_column(report, column, spec);
    return 0;
}

int sacct_report_add_fields(struct sacct_report *report, const char *list, struct error *err)
{
    AUTO(strv) specs = {0};

    strv_split(&specs, list, ",");
    vec_each (spec, &specs)
        if (add_field(report, *spec, err) < 0)
            return -1;
    return 0;
}

bool sacct_report_has(const struct sacct_report *report, const char *name)
{
    vec_each (field, &report->fields)
        if (str_equal(field->column->name, name))
            return true;
    return false;
}

void sacct_report_done(struct sacct_report *report)
{
    vec_free(&report->fields);
}

static void print_cell(const struct sacct_report *report, const struct report_field *field,
                       const char *text)
{
    bool is_last = field == &report->fields.items[report->fields.count - 1];

    if (report->delimiter)
        printf("%s%s", text, is_last && !report->delimit_last ? "" : report->delimiter);
    else
        printf("%*s ", field->width, text);
}

static void print_rule(const struct sacct_report *report)
{
    vec_each (field, &report->fields) {
        for (int i = 0; i < abs(field->width); i++)
            putchar('-');
        putchar(' ');
    }
    putchar('\n');
}

void sacct_report_print_header(const struct sacct_report *report)
{
    vec_each (field, &report->fields) {
        int length = report->delimiter ? TABLE_WIDTH_MAX : abs(field->width);
        AUTO_FREE char *header = str_format("%.*s", length, field->column->header);

        print_cell(report, field, header);
    }
    putchar('\n');
    if (!report->delimiter)
        print_rule(report);
}

/* Text that is too long ends in a plus, a time stamp is just cut, and a number overflows. */
static void fit(char *text, const struct report_field *field)
{
    bool is_stamp = field->column->style == AS_STAMP;
    size_t width = (size_t)abs(field->width);

    if (strlen(text) <= width || (field->column->number && !is_stamp))
        return;
    text[width] = '\0';
    if (width && !is_stamp)
        text[width - 1] = '+';
    str_make_printable(text, width); /* the cut may have gone through a character */
}

void sacct_report_print_row(const struct sacct_report *report, const struct row *row)
{
    vec_each (field, &report->fields) {
        AUTO_FREE char *text = column_text(field->column, row);

        if (!report->delimiter)
            fit(text, field);
        else if (!field->column->keeps_bars)
            column_hide_delimiter(text, strlen(text), report->delimiter);
        print_cell(report, field, text);
    }
    putchar('\n');
}

void sacct_report_print_field_names(const struct sacct_report *report)
{
    for (int i = 0; report->columns[i].name; i++) {
        bool ends_line = (i + 1) % NAMES_PER_LINE == 0 || !report->columns[i + 1].name;

        printf("%-19s%c", report->columns[i].name, ends_line ? '\n' : ' ');
    }
}
