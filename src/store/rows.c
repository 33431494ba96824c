#include "store/rows.h"

#include "base/str.h"
#include "proto/codec.h"

struct buf row_pack_strings(const struct strv *strings)
{
    struct buf packed = {0};

    vec_each (text, strings)
        buf_add(&packed, *text, strlen(*text) + 1);
    return packed;
}

void row_unpack_strings(const char *bytes, size_t length, struct strv *strings)
{
    for (size_t at = 0, size; at < length; at += size + 1) {
        size = strnlen(bytes + at, length - at);
        *vec_push(strings) = str_copy_n(bytes + at, size);
    }
}

static void list_columns(const struct schema *schema, const char *prefix, struct strv *columns)
{
    schema_each (field, schema) {
        if (field->type == FIELD_RECORD && !*prefix) {
            AUTO_FREE char *nested = str_format("%s%s_", prefix, field->name);

            list_columns(field->schema, nested, columns);
        } else {
            strv_addf(columns, "%s%s", prefix, field->name);
        }
    }
}

static void bind_ints(struct query *query, const struct ints *ints)
{
    struct buf text = {0};

    vec_each (number, ints) {
        buf_separate(&text, ",");
        buf_add_int(&text, *number);
    }
    query_owned(query, text.data, text.length, true);
}

static void bind_record(struct query *query, const struct schema *schema, const void *record,
                        bool nested)
{
    schema_each (field, schema) {
        const void *value = field_in(field, record);
        struct buf bytes;

        switch (field->type) {
        case FIELD_BOOL:
            query_int(query, *(const bool *)value);
            break;
        case FIELD_INT:
            query_int(query, *(const int64_t *)value);
            break;
        case FIELD_ENUM:
            query_text(query, field->names[*(const int *)value]);
            break;
        case FIELD_STRING:
            query_text(query, *(char *const *)value);
            break;
        case FIELD_STRV:
            bytes = row_pack_strings(value);
            query_owned(query, bytes.data, bytes.length, false);
            break;
        case FIELD_INTS:
            bind_ints(query, value);
            break;
        case FIELD_BITMAP:
            bytes.data = bitmap_format(value);
            query_owned(query, bytes.data, strlen(bytes.data), true);
            break;
        case FIELD_RECORD:
            if (!nested) {
                bind_record(query, field->schema, value, true);
                break;
            }
            /* fall through */
        case FIELD_LIST:
            bytes.data = codec_field_to_text(field, value);
            query_owned(query, bytes.data, strlen(bytes.data ?: ""), true);
            break;
        }
    }
}

/* Every change of state and every launch goes through here, so a text is made only once. */
static struct query query_of(struct store *store, const struct schema *schema, const char *table,
                             bool puts)
{
    AUTO(strv) columns = {0};
    AUTO(buf) marks = {0};

    vec_each (known, &store->tables)
        if (known->puts == puts && str_equal(known->table, table))
            return (struct query){store, known->statement};

    list_columns(schema, "", &columns);
    for (size_t i = 0; i < columns.count; i++)
        buf_add_str(&marks, i ? ", ?" : "?");

    AUTO_FREE char *names = strv_join(&columns, ", ");
    AUTO_FREE char *sql =
        puts ? str_format("REPLACE INTO %s (%s) VALUES (%s)", table, names, marks.data)
             : str_format("SELECT %s FROM %s", names, table);
    struct query query = query_new(store, sql);
    if (query.statement)
        *vec_push(&store->tables) = (struct table_sql){table, puts, query.statement};
    return query;
}

int row_put(struct store *store, const char *table, const struct schema *schema, const void *record,
            struct error *err)
{
    AUTO(query) query = query_of(store, schema, table, true);

    bind_record(&query, schema, record, false);
    return query_run(&query, err);
}

struct query row_select(struct store *store, const struct schema *schema, const char *rest)
{
    return query_of(store, schema, rest, false);
}

static bool parse_ints(const char *text, struct ints *ints)
{
    AUTO(strv) words = {0};

    strv_split(&words, text, ",");
    vec_each (word, &words)
        if (!str_to_int(*word, INT64_MIN, INT64_MAX, vec_push(ints)))
            return false;
    return true;
}

/* NULL, as in a column that a migration added, reads as zero. */
static bool read_column(sqlite3_stmt *row, int column, const struct field *field, void *value)
{
    if (sqlite3_column_type(row, column) == SQLITE_NULL)
        return true;
    if (field->type == FIELD_BOOL || field->type == FIELD_INT) {
        int64_t number = sqlite3_column_int64(row, column);

        if (field->type == FIELD_BOOL)
            *(bool *)value = number;
        else
            *(int64_t *)value = number;
        return true;
    }

    const char *text = (const char *)sqlite3_column_text(row, column) ?: "";
    switch (field->type) {
    case FIELD_ENUM:
        *(int *)value = MAX(field_enum_value(field, text), 0);
        return field_enum_value(field, text) >= 0;
    case FIELD_STRV:
        row_unpack_strings(text, (size_t)sqlite3_column_bytes(row, column), value);
        return true;
    case FIELD_INTS:
        return parse_ints(text, value);
    case FIELD_BITMAP:
        return bitmap_parse(value, text);
    case FIELD_RECORD:
    case FIELD_LIST:
        return codec_field_from_text(field, text, value);
    default:
        *(char **)value = str_copy(text);
        return true;
    }
}

static void read_record(struct query *query, int *column, const struct schema *schema, void *record,
                        bool nested)
{
    schema_each (field, schema) {
        void *value = field_in(field, record);

        if (field->type == FIELD_RECORD && !nested)
            read_record(query, column, field->schema, value, true);
        else if (!read_column(query->statement, (*column)++, field, value))
            query->status = SQLITE_CORRUPT;
    }
}

void row_read(struct query *query, const struct schema *schema, void *record)
{
    read_record(query, &(int){0}, schema, record, false);
}

int row_read_all(struct query *query, const struct schema *schema, void *list, struct error *err)
{
    while (query_next(query))
        row_read(query, schema, vec_push_sized(list, schema->size));
    return query_check(query, err);
}
