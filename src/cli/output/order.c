#include "cli/output/order.h"

#include <errno.h>
#include <string.h>

#define CLUSTER_KEY "cluster" /* the one key that is a word; all rows tie on it */

/* A column that is there already has left no tie for itself to break. */
static void add_key(struct order *order, struct order_key key)
{
    vec_each (earlier, order)
        if (earlier->column == key.column)
            return;
    *vec_push(order) = key;
}

int order_parse(struct order *order, const struct column *columns, const char *text,
                struct error *err)
{
    bool descending = false;

    for (const char *c = text; *c; c++) {
        const struct column *column = column_by_letter(columns, *c);

        if (strncasecmp(c, CLUSTER_KEY, strlen(CLUSTER_KEY)) == 0)
            c += strlen(CLUSTER_KEY) - 1;
        else if (column)
            add_key(order, (struct order_key){column, descending});
        else if (!strchr(",+-", *c))
            return error_set(err, ERANGE, "Invalid sort specification: %c", *c);
        descending = *c == '-';
    }
    return 0;
}

void order_done(struct order *order)
{
    vec_free(order);
}
