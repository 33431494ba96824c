/* Whether an ssh login ends up inside its user's job, and so inside its fence. */
#include "doctor/checks.h"

#define PAM_DIR "/etc/pam.d/"

enum {
    INCLUDES_MAX = 64
};

struct mention {
    const struct page *page; /* NULL if the stack lacks the module */
    int64_t line;
};

struct stack {
    struct mention adopt, systemd;
    int includes;
};

/* The file that the line includes, or NULL. */
static const char *included_by(const struct strv *words)
{
    if (words->count > 1 && str_equal(words->items[0], "@include"))
        return words->items[1];
    if (words->count > 2 && words_find(WORDS("include", "substack"), words->items[1]) >= 0)
        return words->items[2];
    return NULL;
}

static void read_stack(struct site *site, struct stack *stack, const char *name)
{
    AUTO_FREE char *path = str_format("%s%s", *name == '/' ? "" : PAM_DIR, name);
    const struct page *page = pages_get(&site->pages, path);

    for (int64_t number = 1; number <= page_line_count(page); number++) {
        const char *start = page->text.data + page_line(page, number).start;
        AUTO_FREE char *line = str_copy_n(start, strcspn(start, "#\r\n"));
        AUTO(strv) words = {0};

        strv_split(&words, line, " \t");
        if (included_by(&words) && stack->includes++ < INCLUDES_MAX)
            read_stack(site, stack, included_by(&words));
        else if (strstr(line, "pam_slurm_adopt.so"))
            stack->adopt = (struct mention){page, number};
        else if (strstr(line, "pam_systemd.so"))
            stack->systemd = (struct mention){page, number};
    }
}

static struct diagnosis *report(struct site *site, struct mention at, const char *what,
                                const char *why)
{
    struct diagnosis *diagnosis = diagnose(&site->diagnoses, CODE_SSH_UNFENCED, SEVERITY_WARNING,
                                           NULL, "an ssh login can use every GPU: %s", what);

    diagnosis_place(diagnosis, at.page->path, at.line);
    diagnosis_explain(diagnosis, "%s", why);
    return diagnosis;
}

static void check_adoption(struct site *site, const struct stack *stack)
{
    const char *flags = site_value(site, SLURM_CONF, "PrologFlags");

    /* X11 implies Contain. */
    if (!value_has(flags, "Contain") && !value_has(flags, "X11")) {
        struct diagnosis *diagnosis =
            report(site, stack->adopt, "PrologFlags lacks Contain",
                   "Jobs then have no step into which pam_slurm_adopt could put a login.");

        diagnosis_advise(diagnosis, "Add it.");
        fix_add_word(fix_for(site, diagnosis), "PrologFlags", "Contain");
    }
    if (stack->systemd.page)
        diagnosis_advise(
            report(site, stack->systemd, "pam_systemd undoes pam_slurm_adopt",
                   "It moves the login out of the job's cgroup, into the user's slice."),
            "Take this line out of sshd's stack.");
}

void check_pam(struct site *site)
{
    const struct page *sshd = pages_get(&site->pages, PAM_DIR "sshd");
    struct stack stack = {0};

    if (!sshd->exists || !gres_total(&site->here->gres, "gpu"))
        return;
    read_stack(site, &stack, "sshd");
    if (stack.adopt.page)
        check_adoption(site, &stack);
    else
        diagnosis_advise(
            report(site, (struct mention){sshd}, "sshd does not use pam_slurm_adopt",
                   "A login belongs to no job, so no fence holds it."),
            "Unless users must log in here to submit jobs, set PrologFlags=Contain, and make this "
            "the last account line. It refuses users who have no job on the node.\n"
            "-account required pam_slurm_adopt.so");
}
