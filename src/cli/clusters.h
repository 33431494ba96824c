/* -M and --clusters. There is only ever one cluster, which goes by its name or by "all". */
#pragma once

#include "client/client.h"

/* Fetches the cluster's name and its partitions, without any nodes. */
int clusters_load_outline(struct client *client, struct cluster_status *outline, struct error *err);
/* Adds the nodes that a query asks for. */
int clusters_add_nodes(struct client *client, const struct node_query *query,
                       struct cluster_status *cluster, struct error *err);
/* Fetches the cluster with those nodes, or for NULL with all. */
int clusters_load(struct client *client, const struct node_query *query,
                  struct cluster_status *cluster, struct error *err);

/* Whether `list`, which has commas, takes in the cluster called `name`. */
bool clusters_include(const char *list, const char *name);
/* Fails with ERANGE, in Slurm's words, if the list has any other cluster. */
int clusters_check(const char *list, const char *name, struct error *err);
/* Asks the controller, checks a `*list` that is not NULL, and leaves the cluster's name in its
 * place. */
int clusters_confirm(struct client *client, char **list, struct error *err);
