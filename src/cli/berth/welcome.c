#include "cli/berth/welcome.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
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

    printf("  Node: %s, with %" PRId64 " CPU%s and %.1f GiB of memory\n", status->node.name,
           inventory->cpus, str_plural(inventory->cpus), (double)inventory->mem_mib / 1024);
    if (!status->config.where && cluster->names_nodes)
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
static void check_path(const char *dir, uid_t owner)
{
    AUTO_FREE char *parent = file_parent(dir);
    struct stat status;

    if (stat(dir, &status) < 0)
        return;
    if (!(status.st_mode & S_IXOTH))
        say("warning: other users cannot enter %s, so only root can use this cluster", dir);
    else if ((status.st_uid != 0 && status.st_uid != owner) ||
             ((status.st_mode & S_IWOTH) && !(status.st_mode & S_ISVTX)))
        say("warning: someone other than root can change %s, and so could take over this cluster",
            dir);
    else if (!str_equal(dir, parent))
        check_path(parent, owner);
}

static void check_spool(const char *dir)
{
    struct statvfs mount;

    if (statvfs(dir, &mount) == 0 && (mount.f_flag & ST_NOEXEC))
        say("warning: %s is mounted noexec, so every batch job will fail; remount it with exec, or "
            "use another --dir",
            dir);
}

static void print_controller(const struct welcome *welcome)
{
    const struct cluster_status *cluster = welcome->cluster;
    AUTO_FREE char *address = layout_read_address(welcome->place->layout.run_dir);

    if (welcome->joined)
        printf("  Cluster: %s, whose controller is on %s\n", cluster->name,
               cluster->controller_host);
    else if (cluster->config_path)
        printf("  Configuration: %s\n", cluster->config_path);
    if (!welcome->joined && address)
        printf("  Other hosts: they reach this one at %s, and `berth token` lets one join\n",
               address);
}

static void print_next(const struct welcome *welcome, const char *dir_option)
{
    AUTO_FREE char *path = str_format("%s/berth", welcome->own_dir), *berth = shell_quote(path);

    printf("\nNext%s:\n", welcome->in_foreground ? ", in another terminal" : "");
    printf("  eval \"$(%s env%s)\"\n", berth, dir_option);
    if (welcome->joined || !welcome->node) {
        printf("  sinfo -N\n");
        return;
    }
    printf("  sbatch %s--wrap 'echo hello from job $SLURM_JOB_ID'\n",
           welcome->node->node.inventory.gpus.count ? "--gres=gpu:1 " : "");
    printf("  squeue -t all\n");
}

void welcome_print(const struct welcome *welcome)
{
    const struct place *place = welcome->place;
    AUTO_FREE char *dir = shell_quote(place->layout.run_dir);
    AUTO_FREE char *option = place->dir ? str_format(" --dir %s", dir) : str_copy("");

    printf("Berth is %s in %s, for %s.\n", welcome->started ? "running" : "already running",
           place->layout.run_dir, place->layout.is_shared ? "all users" : "you alone");
    print_controller(welcome);
    if (welcome->node) {
        print_node(welcome->cluster, welcome->node);
        print_confinement(&welcome->node->node.confinement);
    } else {
        puts("  Login host: ordinary users can submit jobs here, and none runs here");
    }
    print_next(welcome, option);
    if (welcome->in_foreground)
        printf("\nCtrl-C stops Berth; running jobs go on. With --detach it stays in the "
               "background.\n");
    else
        printf("\n`berth down%s` stops it; running jobs go on.\n", option);
    if (welcome->node)
        check_spool(place->layout.spool_dir);
    if (geteuid() == 0)
        check_path(place->layout.data_dir, place->layout.owner);
}
