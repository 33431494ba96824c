/* The expected values are what Slurm makes of the same lines. */
#include "unit.h"

#include "base/str.h"
#include "cli/sbatch/directives.h"

struct example {
    const char *lines;
    const char *expected;
};

static int apply(const char *lines, struct job_options *options, struct error *err)
{
    AUTO_FREE char *script = str_format("#!/bin/sh\n%s", lines);

    return directives_apply(script, "job.sh", options, err);
}

static char *name_given_by(const char *lines)
{
    AUTO(job_options) options = {0};

    assert_int_equal(apply(lines, &options, NULL), 0);
    return str_copy(options.spec.name ?: "(none)");
}

static void words_follow_slurms_quoting(void **state)
{
    static const struct example cases[] = {
        {"#SBATCH -J \"a b\" --comment=c", "a b"},
        {"#SBATCH -J 'a \"b'c", "a \"bc"},
        {"#SBATCH\t--job-name=a#b", "a"},
        {"#SBATCH -J a # it's -J b", "a"},
        {"#SBATCH -J \"a#b\"", "a#b"},
        {"#SBATCH -J a\\#b", "a#b"},
        {"#SBATCH -J \"a\\\"b\"", "a\"b"},
        {"#SBATCH -J 'a\\\\b\\c'", "a\\bc"},
        {"#SBATCH -J a\\", "a"},
        {"#SBATCH -J $HOME", "$HOME"},
        {"#SBATCH-Ja", "a"},
    };

    each_row (row, cases)
        assert_text(name_given_by(row->lines), row->expected);
}

static void only_lines_before_the_first_command_count(void **state)
{
    static const struct example cases[] = {
        {"\t\n  # a comment\n\n#SBATCH\n#SBATCH -J a\n", "a"},
        {"#SBATCH -J a\n#SBATCH -J b\ntrue\n#SBATCH -J c\n", "b"},
        {"#SBATCH -V -h\n#SLURM -J a\n", "a"},
        {" #SBATCH -J a\n# SBATCH -J a\n##SBATCH -J a\n#sbatch -J a\n", "(none)"},
    };

    each_row (row, cases)
        assert_text(name_given_by(row->lines), row->expected);
}

static void a_refusal_names_its_line(void **state)
{
    static const struct example cases[] = {
        {"#SBATCH -J \"a b", "Unmatched `\"`"},
        {"#SBATCH -J a\\ b", "Invalid directive found in batch script: b\n"},
        {"#SBATCH --job-name = a", "Invalid directive found in batch script: a\n"},
        {"#SBATCHX -J a", "Invalid directive found in batch script: X\n"},
        {"#SBATCH -J", "option requires an argument -- 'J'"},
        {"#SBATCH --nosuch", "unrecognized option '--nosuch'"},
        {"#SBATCH -t x", "Invalid --time specification"},
        {"#SBATCH --reboot", "--reboot is not supported"},
        {"#SBATCH hetjob", "heterogeneous jobs are not supported"},
        {"#SBATCH --wrap=true", "--wrap cannot be a directive"},
    };

    each_row (row, cases) {
        AUTO_FREE char *lines = str_format("\n%s\n", row->lines);
        AUTO_FREE char *place = str_format("\njob.sh:3: %s", row->lines);
        AUTO(job_options) options = {0};
        AUTO(error) err = {0};

        assert_int_equal(apply(lines, &options, &err), -1);
        assert_contains(err.text, row->expected);
        assert_contains(err.text, place);
    }
}

static void foreign_directives_are_refused_anywhere(void **state)
{
    AUTO(error) err = {0};

    assert_int_equal(directives_refuse_foreign("#PBS is not used\n##PBS -N a\n", "f", NULL), 0);
    assert_int_equal(directives_refuse_foreign("#BSUB -J a", "f", NULL), -1);
    assert_int_equal(directives_refuse_foreign("#!/bin/sh\ntrue\n#PBS -N a\n", "f", &err), -1);
    assert_contains(err.text, "f:3: #PBS -N a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_follow_slurms_quoting),
        cmocka_unit_test(only_lines_before_the_first_command_count),
        cmocka_unit_test(a_refusal_names_its_line),
        cmocka_unit_test(foreign_directives_are_refused_anywhere),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
