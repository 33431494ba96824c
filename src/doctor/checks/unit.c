/* slurmd's systemd unit, read from its files. */
#include <unistd.h>

#include "doctor/checks.h"
#include "os/file.h"
#include "os/spawn.h"

#define DROP_INS "/etc/systemd/system/slurmd.service.d"

/* A file in an earlier one hides those of its name in the later. */
static const char *const unit_dirs[] = {"/etc/systemd/system", "/run/systemd/system",
                                        "/usr/local/lib/systemd/system", "/usr/lib/systemd/system",
                                        "/lib/systemd/system"};

struct unit {
    char *path;
    int64_t start_line; /* of its ExecStart= */
    struct buf before;  /* every ExecStartPre= */
    struct buf after;   /* every After= */
    bool delegates;
};

static void unit_done(struct unit *unit)
{
    free(unit->path);
    buf_done(&unit->before);
    buf_done(&unit->after);
}

static char *find_file(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(unit_dirs); i++) {
        AUTO_FREE char *path = str_format("%s/%s", unit_dirs[i], name);

        if (access(path, F_OK) == 0)
            return TAKE(path);
    }
    return NULL;
}

static void apply(struct unit *unit, const char *key, const char *value)
{
    if (str_equal(key, "ExecStartPre") && !*value)
        buf_done(&unit->before);
    else if (str_equal(key, "ExecStartPre"))
        buf_printf(&unit->before, "%s\n", value);
    else if (str_equal(key, "After"))
        buf_printf(&unit->after, "%s\n", value);
    else if (str_equal(key, "Delegate"))
        unit->delegates = words_find(WORDS("no", "false", "off", "0"), value) < 0;
}

static void read_file(struct site *site, struct unit *unit, const char *path)
{
    const struct page *page = pages_get(&site->pages, path);

    for (int64_t number = 1; number <= page_line_count(page); number++) {
        struct span span = page_line(page, number);
        AUTO_FREE char *line = str_copy_n(page->text.data + span.start, span.end - span.start);
        AUTO(strv) words = {0};

        strv_split(&words, line, "= \t\r\n");
        if (!words.count)
            continue;

        AUTO_FREE char *value = strv_join(&(struct strv){words.items + 1, words.count - 1}, " ");
        apply(unit, words.items[0], value);
        if (str_equal(words.items[0], "ExecStart") && path == unit->path)
            unit->start_line = number;
    }
}

static void read_drop_ins(struct site *site, struct unit *unit)
{
    AUTO(strv) names = {0};

    for (size_t i = 0; i < COUNT_OF(unit_dirs); i++) {
        AUTO_FREE char *dir = str_format("%s/slurmd.service.d", unit_dirs[i]);

        file_list_dir(dir, &names, NULL);
    }
    strv_sort(&names);
    vec_each (name, &names) {
        AUTO_FREE char *relative = str_format("slurmd.service.d/%s", *name);
        AUTO_FREE char *path = find_file(relative);

        if (path && str_equal(strrchr(*name, '.'), ".conf"))
            read_file(site, unit, path);
    }
}

static bool needs_nvidia_files(const struct site *site)
{
    return group_vendor(group_of(site, site->here)) == GPU_NVIDIA &&
           gres_total(&site->here->gres, "gpu");
}

static void check_race(struct site *site, const struct unit *unit)
{
    const char *before = buf_text(&unit->before);
    bool tries = strstr(before, "nvidia") || strstr(buf_text(&unit->after), "nvidia");

    if (!needs_nvidia_files(site) || strstr(before, "gpus --wait"))
        return;

    AUTO_FREE char *dir = spawn_own_dir(NULL);
    struct diagnosis *diagnosis = diagnose(
        &site->diagnoses, CODE_BOOT_RACE, tries ? SEVERITY_NOTE : SEVERITY_WARNING, NULL, "%s",
        tries
            ? "slurmd starts after one of NVIDIA's programs, which is enough only most of the time"
            : "nothing makes slurmd wait for the GPUs at boot");
    diagnosis_place(diagnosis, unit->path, unit->start_line);
    diagnosis_explain(
        diagnosis, "NVIDIA's device files are made on demand, one by one. slurmd waits 20 seconds "
                   "for one and then exits, and the more GPUs there are, the likelier that is.");
    diagnosis_advise(diagnosis,
                     "Put this in " DROP_INS "/gpus.conf, and run `systemctl daemon-reload`:\n"
                     "[Service]\nExecStartPre=%s/berth gpus --wait=60",
                     dir ?: "/usr/local/bin");
}

static void check_delegation(struct site *site, const struct unit *unit)
{
    if (unit->delegates || !cgroups_user(site))
        return;

    struct diagnosis *diagnosis = diagnose(&site->diagnoses, CODE_NO_DELEGATION, SEVERITY_WARNING,
                                           NULL, "slurmd's unit lacks Delegate=yes");
    diagnosis_place(diagnosis, unit->path, unit->start_line);
    diagnosis_explain(
        diagnosis, "systemd then takes the cgroups for its own, and may move running jobs out of "
                   "their fence when it reloads.");
    diagnosis_advise(diagnosis,
                     "Put this in " DROP_INS "/delegate.conf, and run `systemctl daemon-reload`:\n"
                     "[Service]\nDelegate=yes");
}

void check_unit(struct site *site)
{
    AUTO(unit) unit = {find_file("slurmd.service")};

    if (unit.path)
        read_file(site, &unit, unit.path);
    /* A unit that is masked has no lines. */
    if (!unit.start_line)
        return;
    read_drop_ins(site, &unit);
    check_race(site, &unit);
    check_delegation(site, &unit);
}
