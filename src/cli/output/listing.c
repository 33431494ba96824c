#include "cli/output/listing.h"

/* Neighbours mostly have the same text. If they share its place, comparing them costs nothing. */
static int64_t add_word(struct listing *listing, const struct column *column, const struct row *row)
{
    const struct ints *values = &listing->values;
    size_t keys = listing->order->count;
    AUTO_FREE char *value = column_value(column, row);
    const char *word = value ?: column->unset ?: "";
    int64_t at = (int64_t)listing->words.length;

    if (values->count >= keys) {
        int64_t above = values->items[values->count - keys];

        if (strcmp(listing->words.data + above, word) == 0)
            return above;
    }
    buf_add(&listing->words, word, strlen(word) + 1);
    return at;
}

void listing_add(struct listing *listing, const struct row *row)
{
    table_add_line(listing->table, row, &listing->text);
    *vec_push(&listing->ends) = (int64_t)listing->text.length;
    vec_each (key, listing->order) {
        const struct column *column = key->column;
        int64_t value = column->number ? column->number(row) : add_word(listing, column, row);

        *vec_push(&listing->values) = value;
    }
}

static int compare_values(const struct listing *listing, const struct column *column, int64_t a,
                          int64_t b)
{
    if (column->number || a == b)
        return (a > b) - (a < b);
    return strverscmp(listing->words.data + a, listing->words.data + b);
}

static int compare_lines(const void *first, const void *second, void *context)
{
    const struct listing *listing = context;
    size_t a = *(const size_t *)first, b = *(const size_t *)second, keys = listing->order->count;
    const int64_t *values = listing->values.items;

    for (size_t i = 0; i < keys; i++) {
        const struct order_key *key = &listing->order->items[i];
        int sign = compare_values(listing, key->column, values[a * keys + i], values[b * keys + i]);

        if (sign)
            return key->descending ? -sign : sign;
    }
    return (a > b) - (a < b);
}

/* A long queue mostly comes in the order in which it is shown. */
static bool is_in_order(const struct listing *listing)
{
    for (size_t line = 1; line < listing->ends.count; line++)
        if (compare_lines(&(size_t){line - 1}, &line, (void *)listing) > 0)
            return false;
    return true;
}

static void print_sorted(const struct listing *listing, FILE *out)
{
    const struct ints *ends = &listing->ends;
    AUTO_FREE size_t *lines = mem_resize(NULL, ends->count, sizeof *lines);

    for (size_t i = 0; i < ends->count; i++)
        lines[i] = i;
    qsort_r(lines, ends->count, sizeof *lines, compare_lines, (void *)listing);
    for (size_t i = 0; i < ends->count; i++) {
        int64_t start = lines[i] ? ends->items[lines[i] - 1] : 0;

        fwrite(listing->text.data + start, 1, (size_t)(ends->items[lines[i]] - start), out);
    }
}

void listing_print(const struct listing *listing, bool with_header, FILE *out)
{
    AUTO(buf) header = {0};

    if (with_header)
        table_add_line(listing->table, NULL, &header);
    fputs(buf_text(&header), out);
    if (is_in_order(listing))
        fwrite(buf_text(&listing->text), 1, listing->text.length, out);
    else
        print_sorted(listing, out);
}

void listing_done(struct listing *listing)
{
    buf_done(&listing->text);
    ints_done(&listing->ends);
    ints_done(&listing->values);
    buf_done(&listing->words);
}
