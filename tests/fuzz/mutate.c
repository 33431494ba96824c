#include "mutate.h"

#include "base/str.h"
#include "fuzz.h"

static const char *const texts[] = {
    "",     "n1",     "n[1-3]", "main",     "high",  "root",      "normal",    "a100",
    "gpu",  "gpu:1",  "2",      "shard:2",  "nic",   "gpumem:1G", "afterok:1", "cpu",
    "mem",  "ib|big", "/",      "GPU-n1-0", "shard", "gres/gpu",  "billing",   "time_limit_min",
    "\xff", "demand", "name",   "nice",     "mps",   "singleton", "1048576",   "/dev/nvidia0",
};

static size_t below(size_t limit, unsigned *seed)
{
    return (size_t)rand_r(seed) % limit;
}

static int64_t any_number(unsigned *seed)
{
    return fuzz_edges[below(fuzz_edge_count, seed)];
}

static const char *any_text(unsigned *seed)
{
    return texts[below(COUNT_OF(texts), seed)];
}

static int any_value(const char *const *names, unsigned *seed)
{
    size_t count = 1;

    while (names[count])
        count++;
    return (int)below(count, seed);
}

static void mutate_list(const struct schema *schema, struct vec *list, unsigned *seed)
{
    size_t index = below(list->count * 4 + 1, seed) / 4;

    if (index == list->count)
        vec_push_sized(list, schema->size);
    mutate_record(schema, list->items + index * schema->size, seed);
}

static void mutate_field(const struct field *field, void *value, unsigned *seed)
{
    switch (field->type) {
    case FIELD_BOOL:
        *(bool *)value = true;
        break;
    case FIELD_INT:
        *(int64_t *)value = any_number(seed);
        break;
    case FIELD_ENUM:
        *(int *)value = any_value(field->names, seed);
        break;
    case FIELD_STRING:
        str_set(value, any_text(seed));
        break;
    case FIELD_STRV:
        strv_add(value, any_text(seed));
        break;
    case FIELD_INTS:
        *vec_push((struct ints *)value) = any_number(seed);
        break;
    case FIELD_BITMAP:
        bitmap_set(value, (int)((uint64_t)any_number(seed) % BITMAP_LIMIT));
        break;
    case FIELD_RECORD:
        mutate_record(field->schema, value, seed);
        break;
    case FIELD_LIST:
        mutate_list(field->schema, value, seed);
        break;
    }
}

static bool holds_records(const struct field *field)
{
    return field->type == FIELD_RECORD || field->type == FIELD_LIST;
}

/* So that each of the innermost fields is as likely as any other. */
static size_t weight_of(const struct field *outer)
{
    size_t weight = 1;

    if (holds_records(outer))
        schema_each (field, outer->schema)
            weight += weight_of(field);
    return weight;
}

void mutate_record(const struct schema *schema, void *record, unsigned *seed)
{
    const struct field *chosen = NULL;
    size_t total = 0;

    schema_each (field, schema) {
        size_t weight = weight_of(field);

        if (below(total += weight, seed) < weight)
            chosen = field;
    }
    if (chosen && below(holds_records(chosen) ? 50 : 6, seed))
        mutate_field(chosen, field_in(chosen, record), seed);
    else if (chosen)
        field_done(chosen, field_in(chosen, record));
}
