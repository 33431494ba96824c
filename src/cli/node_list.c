#include "cli/node_list.h"

#include <errno.h>

#include "base/str.h"
#include "model/hostlist.h"
#include "os/file.h"

static int add_repeated(struct strv *names, char *item, struct error *err)
{
    const char *name = strsep(&item, "*");
    int64_t count = 1;

    if (item && !str_to_int(item, 1, HOSTLIST_NAMES_MAX, &count))
        return error_set(err, ERANGE, "'%s*%s' should be NAME*COUNT", name, item);
    if (names->count + (size_t)count > HOSTLIST_NAMES_MAX)
        return error_set(err, ERANGE, "a list can have at most %d names", HOSTLIST_NAMES_MAX);
    while (count--)
        strv_add(names, name);
    return 0;
}

static int add_list(struct strv *names, const char *list, struct error *err)
{
    AUTO(strv) items = {0};

    if (hostlist_expand(&items, list, err) < 0)
        return -1;
    vec_each (item, &items)
        if (add_repeated(names, *item, err) < 0)
            return -1;
    return 0;
}

static int add_file(struct strv *names, const char *path, struct error *err)
{
    AUTO_FREE char *text = file_read(path, err);
    AUTO(strv) lines = {0};

    if (!text)
        return -1;
    strv_split(&lines, text, "\r\n");
    vec_each (line, &lines) {
        *strchrnul(*line, '#') = '\0';
        if (add_list(names, *line, err) < 0)
            return error_wrap(err, "%s", path);
    }
    if (!names->count)
        return error_set(err, ENODATA, "Hostlist is empty!\n%s names no node.", path);
    return 0;
}

int node_list_parse(struct strv *names, const char *text, struct error *err)
{
    return strchr(text, '/') ? add_file(names, text, err) : add_list(names, text, err);
}
