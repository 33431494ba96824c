#include "model/dependency.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

#include "base/buf.h"
#include "base/str.h"
#include "model/spans.h"

static const char *const kinds[] = {"after",     "afterany",  "afterok", "afternotok",
                                    "aftercorr", "singleton", NULL};

// clang-format off
SCHEMA(dependency,
    ENUM_FIELD(dependency, kind, kinds),
    FIELD(dependency, job_id),
    FIELD(dependency, on_array),
    FIELD(dependency, on_task),
    FIELD(dependency, task),
    FIELD(dependency, delay_min),
    FIELD(dependency, due_ms),
    FIELD(dependency, failed));

SCHEMA(dependencies,
    LIST_FIELD(dependencies, unmet, dependency),
    FIELD(dependencies, any));
// clang-format on

static bool parse_kind(const char *name, enum dependency_kind *kind)
{
    for (*kind = 0; kinds[*kind]; ++*kind)
        if (strcasecmp(name, kinds[*kind]) == 0)
            return true;
    *kind = DEPENDENCY_AFTERANY; /* with no burst buffers, there is nothing more to wait for */
    return strcasecmp(name, "afterburstbuffer") == 0;
}

/* "ID[_TASK|_*][+MINUTES]", which may end in the verdict that squeue shows. */
static bool parse_target(char *text, struct dependency *dependency)
{
    char *delay = strsep(&text, "("), *task = strsep(&delay, "+"), *id = strsep(&task, "_");

    dependency->on_task = task && !str_equal(task, "*");
    return str_to_int(id, 1, INT64_MAX, &dependency->job_id) &&
           (!dependency->on_task || str_to_int(task, 0, SPANS_INDEX_MAX, &dependency->task)) &&
           (!delay || (dependency->kind == DEPENDENCY_AFTER &&
                       str_to_int(delay, 0, INT32_MAX, &dependency->delay_min)));
}

static bool parse_item(struct dependencies *dependencies, char *text)
{
    enum dependency_kind kind = DEPENDENCY_AFTERANY;

    if (!isdigit((unsigned char)*text)) {
        char *name = strsep(&text, ":");

        if (!parse_kind(strsep(&name, "("), &kind) || !text != (kind == DEPENDENCY_SINGLETON))
            return false;
    }
    if (kind == DEPENDENCY_SINGLETON)
        vec_push(&dependencies->unmet)->kind = kind;
    while (text) {
        struct dependency dependency = {kind};

        if (!parse_target(strsep(&text, ":"), &dependency))
            return false;
        *vec_push(&dependencies->unmet) = dependency;
    }
    return true;
}

int dependencies_parse(struct dependencies *dependencies, const char *text, struct error *err)
{
    AUTO(dependencies) parsed = {.any = text && strchr(text, '?')};
    AUTO(strv) items = {0};

    if (parsed.any && strchr(text, ','))
        return error_set(err, EINVAL, DEPENDENCY_PROBLEM "use either , for all or ? for any");
    strv_split(&items, !text || str_equal(text, "0") ? "" : text, ",?");
    vec_each (item, &items) {
        AUTO_FREE char *scratch = str_copy(*item);

        if (!parse_item(&parsed, scratch))
            return error_set(err, EINVAL,
                             DEPENDENCY_PROBLEM
                             "'%s' should be singleton, or KIND:JOB[:JOB]... with one of after, "
                             "afterany, afterok, afternotok and aftercorr",
                             *item);
    }
    dependencies_done(dependencies);
    *dependencies = TAKE(parsed);
    return 0;
}

char *dependencies_format(const struct dependencies *dependencies)
{
    struct buf text = {0};

    vec_each (each, &dependencies->unmet) {
        buf_separate(&text, dependencies->any ? "?" : ",");
        buf_add_str(&text, kinds[each->kind]);
        if (each->job_id)
            buf_printf(&text, ":%" PRId64, each->job_id);
        if (each->on_task)
            buf_printf(&text, "_%" PRId64, each->task);
        else if (each->on_array)
            buf_add_str(&text, "_*");
        if (each->delay_min)
            buf_printf(&text, "+%" PRId64, each->delay_min);
        buf_add_str(&text, each->failed ? "(failed)" : "(unfulfilled)");
    }
    return text.data;
}
