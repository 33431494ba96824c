#include "cli/output/hosts.h"

#include <errno.h>
#include <string.h>

int hosts_split(struct strv *names, const char *list, struct error *err)
{
    if (strpbrk(list, "[]"))
        return error_set(err, ENOTSUP,
                         "ranges of names, as in '%s', are not supported by this version of Berth\n"
                         "List each name, with commas between them.",
                         list);
    strv_split(names, list, ", \n");
    return 0;
}
