#include "controller/intake.h"

#include <errno.h>

#include "controller/requests.h"

static int check_list(const char *what, size_t count, struct error *err)
{
    if (count > FILTER_ITEMS_MAX)
        return error_set(err, E2BIG, "a list of %zu %s is over the limit of %d; ask in parts",
                         count, what, FILTER_ITEMS_MAX);
    return 0;
}

static int check_filter(const struct job_filter *filter, struct error *err)
{
    return check_list("users", filter->uids.count, err)
               ?: check_list("names", filter->names.count, err)
               ?: check_list("partitions", filter->partitions.count, err);
}

static int check_lists(const struct message *request, struct error *err)
{
    const struct schema *schema = message_schema(request->type);

    if (schema == &job_query_schema)
        return check_filter(&((const struct job_query *)request->body)->filter, err);
    if (schema == &job_update_schema)
        return check_list("changes", ((const struct job_update *)request->body)->members.count,
                          err);
    return 0;
}

int intake_decode(struct message *request, const char *text, size_t length, struct error *err)
{
    AUTO(message) decoded = {0};

    if (message_decode_foreign(requests_include, &decoded, text, length, err) < 0)
        return -1;
    if (!decoded.body)
        return error_set(err, ENOSYS, "that message is not a request");
    if (check_lists(&decoded, err) < 0)
        return -1;
    *request = TAKE(decoded);
    return 0;
}
