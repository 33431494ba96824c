#include "model/node_page.h"

#include <errno.h>

// clang-format off
SCHEMA(node_query,
    FIELD(node_query, names),
    FIELD(node_query, members),
    FIELD(node_query, after));

SCHEMA(node_page,
    FIELD(node_page, paths),
    BULK_FIELD(node_page, rows),
    FIELD(node_page, last));
// clang-format on

int node_page_read(const struct node_page *page, struct cluster_status *cluster, struct error *err)
{
    AUTO(projection) projection = projection_of(&node_status_schema, &page->paths);

    for (const char *text = page->rows ?: ""; *text;) {
        AUTO(node_status) status = {0};

        if (!projection_unpack(&projection, &text, &status) || !status.node.name)
            return error_set(err, EPROTO,
                             "a page of nodes is malformed; is its sender a newer Berth?");
        *vec_push(&cluster->nodes) = TAKE(status);
    }
    return 0;
}
