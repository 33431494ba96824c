/* berth-doctor FD: what `berth doctor` becomes. The descriptor holds its referral. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/tell.h"
#include "doctor/checks.h"
#include "doctor/print.h"
#include "os/file.h"
#include "proto/codec.h"

enum {
    INPUT_MAX_BYTES = 256 << 20
};

typedef void check_fn(struct site *site);

static check_fn *const file_checks[] = {
    check_reading,    check_syntax,    check_includes, check_plugins, check_releases,
    check_gres_types, check_gpu_lines, check_supply,   check_shares,  check_cores,
    check_autodetect, check_fence,     check_policy,
};
static check_fn *const machine_checks[] = {
    check_shape, check_devices, check_detection, check_cgroups, check_unit, check_pam,
};

static int read_referral(int argc, char **argv, struct referral *referral, struct error *err)
{
    AUTO(buf) text = {0};
    int64_t number;

    if (argc != 2 || !str_to_int(argv[1], 0, INT32_MAX, &number))
        return error_set(err, EINVAL, "this program is started by `berth doctor`; run that");

    AUTO_CLOSE int fd = (int)number;
    if (file_read_fd(fd, INPUT_MAX_BYTES, &text, err) < 0)
        return -1;
    return codec_from_text(&referral_schema, buf_text(&text), referral, err);
}

static int examine_node_state(struct site *site, const char *path, struct error *err)
{
    AUTO_CLOSE int fd = str_equal(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                             : open(path, O_RDONLY | O_CLOEXEC);
    AUTO(buf) text = {0};

    if (fd < 0)
        return error_sys(err, "--node-state: cannot open %s", path);
    if (file_read_fd(fd, INPUT_MAX_BYTES, &text, err) < 0)
        return error_wrap(err, "--node-state");
    if (!strstr(buf_text(&text), "NodeName="))
        return error_set(err, EINVAL,
                         "--node-state: %s has no NodeName=; give it the output of "
                         "`scontrol show node`",
                         path);
    check_saved(site, text.data);
    return 0;
}

static int examine(struct site *site, const struct referral *referral, struct error *err)
{
    if (site_load(site, referral, err) < 0)
        return -1;
    for (size_t i = 0; i < COUNT_OF(file_checks); i++)
        file_checks[i](site);
    for (size_t i = 0; site->here && i < COUNT_OF(machine_checks); i++)
        machine_checks[i](site);
    if (referral->node_state && examine_node_state(site, referral->node_state, err) < 0)
        return -1;
    diagnoses_sort(&site->diagnoses);
    return 0;
}

static int print(struct site *site, struct error *err)
{
    if (site->referral->json)
        print_json(site);
    else if (site->referral->fix)
        print_diff(site);
    else
        print_text(site);
    return fflush(stdout) || ferror(stdout) ? error_sys(err, "cannot write the result") : 0;
}

int main(int argc, char **argv)
{
    AUTO(error) err = {0};
    AUTO(referral) referral = {0};
    AUTO(site) site = {0};

    if (read_referral(argc, argv, &referral, &err) < 0 || examine(&site, &referral, &err) < 0 ||
        print(&site, &err) < 0) {
        tell_failure(err.text);
        return DOCTOR_COULD_NOT_CHECK;
    }
    return diagnoses_count(&site.diagnoses, SEVERITY_ERROR) ? DOCTOR_FOUND_ERRORS : 0;
}
