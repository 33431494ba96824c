#include "cli/output/order.h"

#include <errno.h>
#include <string.h>

/* A row's value for one key, worked out once and not in every comparison. */
struct value {
    int64_t number;
    char *text;
};

struct entry {
    struct row row;
    struct value *values; /* by key; in one array for all rows, so its address is the old place */
};

int order_parse(struct order *order, const struct column *columns, const char *text,
                struct error *err)
{
    bool descending = false;

    for (const char *c = text; *c; c++) {
        const struct column *column = column_by_letter(columns, *c);

        if (column)
            *vec_push(order) = (struct order_key){column, descending};
        else if (!strchr(",+-", *c))
            return error_set(err, ERANGE, "Invalid sort specification: %c", *c);
        descending = *c == '-';
    }
    return 0;
}

static struct value value_of(const struct column *column, const struct row *row)
{
    if (column->number)
        return (struct value){.number = column->number(row)};
    return (struct value){.text = column_text(column, row)};
}

static int compare_values(const struct value *a, const struct value *b)
{
    return a->text ? strverscmp(a->text, b->text)
                   : (a->number > b->number) - (a->number < b->number);
}

static int compare_entries(const void *first, const void *second, void *context)
{
    const struct entry *a = first, *b = second;
    const struct order *order = context;

    for (size_t key = 0; key < order->count; key++) {
        int sign = compare_values(&a->values[key], &b->values[key]);

        if (sign)
            return order->items[key].descending ? -sign : sign;
    }
    return (a->values > b->values) - (a->values < b->values);
}

void order_sort(const struct order *order, struct rows *rows)
{
    size_t keys = order->count;

    if (!keys || !rows->count)
        return;

    AUTO_FREE struct entry *entries = mem_resize(NULL, rows->count, sizeof *entries);
    AUTO_FREE struct value *values = mem_resize(NULL, rows->count, keys * sizeof *values);
    for (size_t i = 0; i < rows->count; i++) {
        entries[i] = (struct entry){rows->items[i], &values[i * keys]};
        for (size_t key = 0; key < keys; key++)
            entries[i].values[key] = value_of(order->items[key].column, &rows->items[i]);
    }
    qsort_r(entries, rows->count, sizeof *entries, compare_entries, (void *)order);
    for (size_t i = 0; i < rows->count; i++) {
        rows->items[i] = entries[i].row;
        for (size_t key = 0; key < keys; key++)
            free(entries[i].values[key].text);
    }
}

void order_done(struct order *order)
{
    vec_free(order);
}
