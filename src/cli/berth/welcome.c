#include "cli/berth/welcome.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/say.h"
#include "os/file.h"

static int count_usable(const struct gpu_list *gpus, const char *type)
{
    int count = 0;

    vec_each (gpu, gpus)
        count += !gpu->problem && str_equal(gpu->type, type);
    return count;
}

static void print_first_line(const char *lead, const char *text)
{
    printf("    %s%.*s\n", lead, (int)strcspn(text, "\n"), text);
}

static void print_gpus(const struct node *node)
{
    const struct inventory *inventory = &node->inventory;
    AUTO(strv) types = {0};
    AUTO(buf) line = {0};

    vec_each (gpu, &inventory->gpus) {
        if (gpu->problem || strv_contains(&types, gpu->type ?: ""))
            continue;
        strv_add(&types, gpu->type ?: "");
        buf_separate(&line, ", ");
        buf_printf(&line, "%d %s%s", count_usable(&inventory->gpus, gpu->type),
                   gpu->type ? "of type " : "with no type", gpu->type ?: "");
    }
    printf("  GPUs: %s\n", line.length ? line.data : "none");
    vec_each (gpu, &inventory->gpus) {
        AUTO_FREE char *lead = str_format("GPU %td is not ready: ", gpu - inventory->gpus.items);

        if (gpu->problem)
            print_first_line(lead, gpu->problem);
    }
    if (inventory->gpus.count || inventory->left_out.count)
        return;
    if (node->no_gpus)
        print_first_line("", node->no_gpus);
    puts("    `berth gpus` says more. To try Berth without a GPU, add --simulate-gpus 2.");
}

static void print_node(const struct cluster_status *cluster, const struct node_status *status)
{
    const struct inventory *inventory = &status->node.inventory;

    if (cluster->config_path)
        printf("  Configuration: %s\n", cluster->config_path);
    printf("  Node: %s, with %" PRId64 " CPU%s and %.1f GiB of memory\n", status->node.name,
           inventory->cpus, str_plural(inventory->cpus), (double)inventory->mem_mib / 1024);
    if (!status->config.where && cluster->nodes.count > 1)
        puts("    No NodeName= line names it, so it has what it found. --node chooses one that "
             "does.");
    if (status->down_reason)
        printf("    It takes no jobs (%s) until `scontrol update NodeName=%s State=RESUME`.\n",
               status->down_reason, status->node.name);
    print_gpus(&status->node);
    vec_each (note, &inventory->notes) {
        AUTO(strv) lines = {0};

        strv_split(&lines, *note, "\n");
        vec_each (line, &lines)
            printf("%s%s\n", line == lines.items ? "  Note: " : "    ", *line);
    }
}

static void print_confinement(const struct confinement *can)
{
    if (can->fence_by)
        printf("  Fence: %s, so a job can open only its own GPUs\n", can->fence_by);
    else
        printf("  Fence: none (%s)\n"
               "    With no fence, other GPUs are only hidden through the environment.\n",
               can->no_fence);
    if (can->cpus_by)
        printf("  CPU limits: %s\n", can->cpus_by);
    else
        printf("  CPU limits: none that a job cannot lift (%s)\n", can->no_cpus);
    if (can->memory_by)
        printf("  Memory limits: %s\n", can->memory_by);
    else
        printf("  Memory limits: none, so --mem only reserves (%s)\n", can->no_memory);
}

/* A root cluster is for everyone, and must be no one else's to rearrange. */
static void check_path(const char *dir)
{
    AUTO_FREE char *parent = file_parent(dir);
    struct stat status;

    if (stat(dir, &status) < 0)
        return;
    if (!(status.st_mode & S_IXOTH))
        say("warning: other users cannot enter %s, so only root can use this cluster", dir);
    else if (status.st_uid != 0 || ((status.st_mode & S_IWOTH) && !(status.st_mode & S_ISVTX)))
        say("warning: someone other than root can change %s, and so could take over this cluster",
            dir);
    else if (!str_equal(dir, parent))
        check_path(parent);
}

void welcome_print(const struct place *place, const char *own_dir,
                   const struct cluster_status *cluster, const struct node_status *status,
                   bool started, bool in_foreground)
{
    AUTO_FREE char *path = str_format("%s/berth", own_dir), *berth = shell_quote(path);
    AUTO_FREE char *dir = shell_quote(place->layout.run_dir);
    AUTO_FREE char *option = place->dir ? str_format(" --dir %s", dir) : str_copy("");
    bool has_gpus = status->node.inventory.gpus.count > 0;

    printf("Berth is %s in %s, for %s.\n", started ? "running" : "already running",
           place->layout.run_dir, geteuid() == 0 ? "all users" : "you alone");
    print_node(cluster, status);
    print_confinement(&status->node.confinement);
    printf("\nNext%s:\n", in_foreground ? ", in another terminal" : "");
    printf("  eval \"$(%s env%s)\"\n", berth, option);
    printf("  sbatch %s--wrap 'echo hello from job $SLURM_JOB_ID'\n",
           has_gpus ? "--gres=gpu:1 " : "");
    printf("  squeue -t all\n");
    if (in_foreground)
        printf("\nCtrl-C stops Berth; running jobs go on. With --detach it stays in the "
               "background.\n");
    else
        printf("\n`berth down%s` stops it; running jobs go on.\n", option);
    if (geteuid() == 0)
        check_path(place->layout.data_dir);
}
