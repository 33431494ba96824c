/* conf_load() and conf_default(). The test_conf_*.py beside this cover what the files may hold. */
#include "unit.h"

#include <stdio.h>
#include <unistd.h>

#include "base/str.h"
#include "conf/conf.h"

static char folder[] = "/tmp/berth-test-XXXXXX";

static int enter_folder(void **state)
{
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_folder(void **state)
{
    return unlink("slurm.conf") | rmdir(folder);
}

static int load(const char *text, struct config *config, struct error *err)
{
    FILE *file = fopen("slurm.conf", "we");

    assert_non_null(file);
    fputs(text, file);
    fclose(file);
    return conf_load("slurm.conf", config, err);
}

#define UNSUPPORTED_LINES              \
    "PartitionName=a Alternate=long\n" \
    "JobSubmitPlugins=lua\n"           \
    "PartitionName=b alternate=short\n"

static void every_refusal_comes_at_once_in_the_files_order(void **state)
{
    AUTO(config) config = {0};
    AUTO(error) err = {0};
    AUTO(strv) lines = {0};

    assert_int_equal(load(UNSUPPORTED_LINES "KilWait=3\nKillWait=1\nKillWait=2\n", &config, &err),
                     -1);
    assert_null(config.path);
    strv_split(&lines, err.text, "\n");
    assert_int_equal(lines.count, 6);
    assert_contains(lines.items[0], "/slurm.conf:1: Alternate=long is not supported");
    assert_contains(lines.items[1], "/slurm.conf:2: JobSubmitPlugins=lua is not supported");
    assert_contains(lines.items[2], "/slurm.conf:3: Alternate=short is not supported");
    assert_contains(lines.items[3], "/slurm.conf:4: unknown key KilWait; did you mean KillWait?");
    assert_string_equal(lines.items[5], "#berth: waive Alternate,JobSubmitPlugins");
}

static void the_line_that_is_offered_makes_the_file_load(void **state)
{
    AUTO(config) config = {0};
    AUTO(error) err = {0};

    assert_int_equal(load(UNSUPPORTED_LINES, &config, &err), -1);

    AUTO_FREE char *waived = str_format(UNSUPPORTED_LINES "%s", strrchr(err.text, '\n'));
    assert_int_equal(load(waived, &config, &err), 0);
    assert_int_equal(config.partitions.count, 2);
    assert_int_equal(config.warnings.count, 2);
    assert_contains(config.warnings.items[1], "slurm.conf:2: JobSubmitPlugins=lua is waived");
    assert_int_equal(*config.path, '/');
}

static void a_missing_file_is_an_error(void **state)
{
    AUTO(config) config = {0};
    AUTO(error) err = {0};

    assert_int_equal(conf_load("absent.conf", &config, &err), -1);
    assert_contains(err.text, "/absent.conf: the file cannot be opened: No such file or directory");
}

static void no_configuration_has_a_listing_and_a_text(void **state)
{
    AUTO(config) config = conf_default();

    assert_null(config.path);
    assert_true(strv_contains(&config.listing, "ClusterName=berth"));
    assert_true(strv_contains(&config.listing, "MinJobAge=300 sec"));
    assert_true(strv_contains(&config.listing, "SelectTypeParameters=CR_CPU"));
    assert_string_equal(config.text, "ClusterName=berth\nGresTypes=gpu\n"
                                     "PartitionName=main Nodes=ALL Default=YES\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_refusal_comes_at_once_in_the_files_order),
        cmocka_unit_test(the_line_that_is_offered_makes_the_file_load),
        cmocka_unit_test(a_missing_file_is_an_error),
        cmocka_unit_test(no_configuration_has_a_listing_and_a_text),
    };

    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
