#include "cli/output/row.h"

#include "cli/clusters.h"
#include "os/clock.h"

struct view view_open(void)
{
    return (struct view){.now_ms = clock_wall_ms(), .time_form = getenv("SLURM_TIME_FORMAT")};
}

static int compare_with_node(const void *name, const void *status)
{
    return strverscmp(name, ((const struct node_status *)status)->node.name);
}

int view_load_nodes(struct view *view, struct client *client, const struct node_query *query,
                    struct error *err)
{
    cluster_status_done(&view->cluster);
    return clusters_load(client, query, &view->cluster, err);
}

const struct node_status *view_find_node(const struct view *view, const char *name)
{
    const struct node_status *nodes = view->cluster.nodes.items;

    return nodes ? bsearch(name, nodes, view->cluster.nodes.count, sizeof *nodes, compare_with_node)
                 : NULL;
}

void view_done(struct view *view)
{
    names_done(&view->names);
    job_page_done(&view->page);
    cluster_status_done(&view->cluster);
}

/* A page has its steps in order of job. */
static size_t first_step_of(const struct step_list *steps, int64_t job_id)
{
    size_t low = 0, high = steps->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (steps->items[middle].key.job_id < job_id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct rows rows_of_steps(const struct row *job_row)
{
    const struct step_list *steps = &job_row->view->page.steps;
    const struct job *job = job_row->job;
    struct rows rows = {0};

    for (size_t i = first_step_of(steps, job->id); i < steps->count; i++) {
        const struct step *step = &steps->items[i];

        if (step->key.job_id != job->id)
            break;
        if (step->key.attempt == job->attempt)
            *vec_push(&rows) = (struct row){job_row->view, job, step};
    }
    return rows;
}

void rows_done(struct rows *rows)
{
    vec_free(rows);
}
