#include "base/strv.h"

#include <string.h>

#include "base/buf.h"
#include "base/str.h"

void strv_add(struct strv *strv, const char *text)
{
    *vec_push(strv) = str_copy(text);
}

void strv_addf(struct strv *strv, const char *format, ...)
{
    char *text = STR_FORMAT_ARGS(format);

    *vec_push(strv) = text;
}

void strv_add_all(struct strv *strv, char *const *texts)
{
    for (; texts && *texts; texts++)
        strv_add(strv, *texts);
}

void strv_split(struct strv *strv, const char *text, const char *separators)
{
    while (*(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);

        *vec_push(strv) = str_copy_n(text, length);
        text += length;
    }
}

bool strv_contains(const struct strv *strv, const char *text)
{
    vec_each (item, strv)
        if (str_equal(*item, text))
            return true;
    return false;
}

bool strv_contains_any_case(const struct strv *strv, const char *text)
{
    vec_each (item, strv)
        if (text && strcasecmp(*item, text) == 0)
            return true;
    return false;
}

char *strv_join(const struct strv *strv, const char *separator)
{
    struct buf joined = {0};

    vec_each (item, strv)
        buf_printf(&joined, "%s%s", item == strv->items ? "" : separator, *item);
    return buf_take(&joined);
}

void strv_done(struct strv *strv)
{
    vec_each (item, strv)
        free(*item);
    vec_free(strv);
}

static int compare_bytes(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void strv_sort(struct strv *strv)
{
    vec_sort(strv, compare_bytes);
}

static int compare_naturally(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

void strv_sort_naturally(struct strv *strv)
{
    vec_sort(strv, compare_naturally);
}
