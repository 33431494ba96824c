#include "cli/clusters.h"

#include <errno.h>

#include "base/str.h"

int clusters_load_outline(struct client *client, struct cluster_status *outline, struct error *err)
{
    return client_call(client, MSG_LIST_NODES, &(struct cluster_query){.outline = true},
                       MSG_CLUSTER, outline, err);
}

int clusters_add_nodes(struct client *client, const struct node_query *query,
                       struct cluster_status *cluster, struct error *err)
{
    struct node_query next = *query;

    if (client_send(client, MSG_PAGE_NODES, &next, err) < 0)
        return -1;
    for (bool more = true; more;) {
        AUTO(node_page) page = {0};

        if (client_receive(client, MSG_NODE_PAGE, &page, REPLY_TIMEOUT_MS, err) < 0)
            return -1;
        more = page.last;
        next.after = page.last;
        /* The controller packs the next page while this one is read. */
        if ((more && client_send(client, MSG_PAGE_NODES, &next, err) < 0) ||
            node_page_read(&page, cluster, err) < 0)
            return -1;
    }
    return 0;
}

int clusters_load(struct client *client, const struct node_query *query,
                  struct cluster_status *cluster, struct error *err)
{
    return client_call(client, MSG_LIST_NODES, NULL, MSG_CLUSTER, cluster, err)
               ?: clusters_add_nodes(client, query ?: &(struct node_query){0}, cluster, err);
}

static bool stands_for(const char *word, const char *name)
{
    return strcasecmp(word, "all") == 0 || strcasecmp(word, name ?: "") == 0;
}

bool clusters_include(const char *list, const char *name)
{
    AUTO(strv) words = {0};

    strv_split(&words, list, ",");
    vec_each (word, &words)
        if (stands_for(*word, name))
            return true;
    return false;
}

int clusters_check(const char *list, const char *name, struct error *err)
{
    AUTO(strv) words = {0};

    strv_split(&words, list, ",");
    vec_each (word, &words)
        if (!stands_for(*word, name))
            return error_set(err, ERANGE,
                             "No cluster '%s' known by database.\n"
                             "This cluster is '%s'. To reach another, set SLURM_CONF to its file.",
                             *word, name);
    return 0;
}

int clusters_confirm(struct client *client, char **list, struct error *err)
{
    AUTO(cluster_status) outline = {0};

    if (!*list)
        return 0;
    if (clusters_load_outline(client, &outline, err) < 0 ||
        clusters_check(*list, outline.name, err) < 0)
        return -1;
    str_set(list, outline.name);
    return 0;
}
