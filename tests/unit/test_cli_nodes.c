#include "unit.h"

#include "listed.h"

#include "base/buf.h"
#include "base/str.h"
#include "cli/output/node_cells.h"
#include "cli/sinfo/columns.h"
#include "cli/sinfo/groups.h"
#include "cli/sinfo/states.h"

static struct node_status *add_node(struct view *view, const char *name, int64_t cpus)
{
    struct node_status *status = vec_push(&view->cluster.nodes);

    status->node =
        (struct node){str_copy(name), .spool_id = str_copy(name), .inventory.cpus = cpus};
    status->responding = true;
    strv_add(&view->cluster.partitions.items[0].nodes, name);
    return status;
}

static void add_gpu(struct node_status *status, const char *type, const char *problem)
{
    *vec_push(&status->node.inventory.gpus) =
        (struct gpu){.type = str_copy(type), .problem = str_copy(problem)};
}

/* The partition `all` has idle a and b, busy c and down d; `small` has only a. */
static struct view example(void)
{
    struct view view = {0};

    vec_push(&view.cluster.partitions)->name = str_copy("all");
    vec_push(&view.cluster.partitions)->name = str_copy("small");
    strv_add(&view.cluster.partitions.items[1].nodes, "a");
    add_node(&view, "a", 4);
    add_node(&view, "b", 8);

    struct node_status *busy = add_node(&view, "c", 4);
    bitmap_set(&busy->used_cpus, 0);
    add_gpu(busy, "t4", NULL);
    add_gpu(busy, "a100", "it fell off the bus");
    add_gpu(busy, "a100", NULL);
    add_gpu(busy, "t4", NULL);
    bitmap_set(&busy->used_gpus, 3);

    struct node_status *down = add_node(&view, "d", 4);
    down->verdict.down = true;
    down->responding = false;
    return view;
}

/* With `;` after each line. */
static char *lines_of(const char *columns, const char *states)
{
    AUTO(view) view = example();
    AUTO(table) table = table_from_names(sinfo_columns, columns);
    struct node_filter filter = {0};
    AUTO(order) order = {0};
    AUTO(listing) listing = {&table, &order};

    assert_int_equal(node_states_parse(&filter.states, states, NULL), 0);
    assert_int_equal(order_parse(&order, sinfo_columns, "#P,-t", NULL), 0);
    vec_each (field, &table.fields) {
        field->width = 0;
        str_set(&field->suffix, field + 1 < table.fields.items + table.fields.count ? " " : "");
    }

    AUTO(groups) groups = groups_by_partition(&view, &filter, &table);
    vec_each (group, &groups) {
        struct row row = group_row(group, &view);

        listing_add(&listing, &row);
    }
    return listed(&listing, ';');
}

static void nodes_share_a_line_unless_a_column_parts_them(void **state)
{
    assert_text(lines_of("Partition,StateCompact,NodeList", "all"),
                "all down* d;all mix c;all idle a,b;small idle a;");
    assert_text(lines_of("Nodes,CPUs,NodeAIOT,CPUsState", "all"), "4 4+ 1/2/1/4 1/15/4/20;");
}

static void a_partition_keeps_its_line_when_no_node_matches(void **state)
{
    assert_text(lines_of("Partition,Nodes,StateLong", "down&no_respond"),
                "all 1 down*;small 0 n/a;");
    assert_text(lines_of("Nodes,StateLong", "DRAIN,maint"), "");
}

static void gpus_are_counted_by_type_without_the_broken_ones(void **state)
{
    assert_text(lines_of("Gres,GresUsed", "alloc"),
                "gpu:t4:2,gpu:a100:1 gpu:t4:1(IDX:3),gpu:a100:0(IDX:N/A);");
    assert_text(lines_of("Gres", "idle"), "(null);");
}

static void gpus_name_the_sockets_that_they_are_near(void **state)
{
    AUTO(node_status) status = {.node.inventory = {.cpus = 8, .sockets = 2}};

    add_gpu(&status, "t4", NULL);
    add_gpu(&status, "t4", NULL);
    add_gpu(&status, "a100", NULL);
    add_gpu(&status, "h100", "it fell off the bus");
    add_gpu(&status, NULL, "it fell off the bus");

    struct gpu *gpus = status.node.inventory.gpus.items;
    bitmap_parse(&gpus[0].cpus, "0-3");
    bitmap_parse(&gpus[1].cpus, "4-7");
    bitmap_parse(&gpus[2].cpus, "4");
    assert_text(cell_gres(&(struct row){.node = &status}),
                "gpu:t4:2(S:0-1),gpu:a100:1(S:1),gpu:h100:0");
}

static void gpus_that_are_out_give_a_node_a_reason(void **state)
{
    AUTO(node_status) status = {.responding = true};
    struct row row = {.node = &status};

    assert_text(lines_of("StateCompact,Reason", "idle,mix"),
                "mix 1 of 4 GPUs is out: it fell off the bus;idle none;");
    add_gpu(&status, "t4", NULL);
    assert_false(node_states_match(node_states_with_reason, &status));
    add_gpu(&status, "t4", "it is too hot\nClean its fan.");
    add_gpu(&status, "t4", "it fell off the bus");
    assert_true(node_states_match(node_states_with_reason, &status));
    assert_text(cell_node_reason(&row), "2 of 3 GPUs are out: it is too hot");
    status.down_reason = str_copy("new fans");
    assert_text(cell_node_reason(&row), "new fans");
}

static struct gres_item *add_gres(struct node_status *status, const char *name, int64_t count,
                                  int64_t used)
{
    struct gres_item *item = vec_push(&status->node.inventory.gres);

    *item = (struct gres_item){str_copy(name), .count = count};
    *vec_push(&status->used_gres) = used;
    return item;
}

static void gres_says_what_is_not_consumed(void **state)
{
    AUTO(node_status) status = {0};
    struct gres_item *item = add_gres(&status, "bandwidth", 4 << 20, 0);

    item->type = str_copy("lustre");
    item->no_consume = true;
    add_gres(&status, "fpga", 2, 1);
    assert_text(cell_gres(&(struct row){.node = &status}), "bandwidth:lustre:no_consume:4M,fpga:2");
    assert_text(cell_gres_used(&(struct row){.node = &status}), "bandwidth:lustre:0,fpga:1");
}

static void shares_are_summed_over_the_gpus_that_work(void **state)
{
    AUTO(node_status) status = {.node.inventory = {.cpus = 8, .sockets = 2}};

    add_gpu(&status, NULL, NULL);

    struct gpu *gpu = status.node.inventory.gpus.items;
    gpu->file = str_copy("/dev/nvidia0");
    bitmap_parse(&gpu->cpus, "4-7");
    vec_push(&add_gres(&status, "mps", 100, 30)->files)->path = str_copy(gpu->file);
    add_gres(&status, "shard", 4, 1);
    add_gres(&status, "shard", 4, 2);
    add_gres(&status, "shard", 4, 0)->problem = str_copy("its GPU is missing");
    assert_text(cell_gres(&(struct row){.node = &status}), "gpu:1(S:1),mps:100(S:1),shard:8");
    status.node.spool_id = str_copy("spool");
    assert_text(cell_gres_used(&(struct row){.node = &status}),
                "gpu:0(IDX:N/A),mps:30(IDX:N/A),shard:3(IDX:N/A)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_share_a_line_unless_a_column_parts_them),
        cmocka_unit_test(a_partition_keeps_its_line_when_no_node_matches),
        cmocka_unit_test(gpus_are_counted_by_type_without_the_broken_ones),
        cmocka_unit_test(gpus_name_the_sockets_that_they_are_near),
        cmocka_unit_test(gpus_that_are_out_give_a_node_a_reason),
        cmocka_unit_test(gres_says_what_is_not_consumed),
        cmocka_unit_test(shares_are_summed_over_the_gpus_that_work),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
