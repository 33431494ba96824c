/* The expected values are what Slurm makes of the same lines. */
#include "unit.h"

#include "base/str.h"
#include "cli/sbatch/directives.h"
#include "model/shape.h"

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

static void pbs_lines_are_translated_wherever_they_are(void **state)
{
    AUTO(job_options) options = {0};
    const struct job_spec *spec = &options.spec;

    assert_int_equal(directives_apply_foreign(
                         "#PBS is not used\n##PBS -q a\ntrue\n#PBS -N 'a b' -V -j oe -m be -J 1-3\n"
                         "#PBS -l select=2:ncpus=4:mpiprocs=2:mem=1gb,walltime=1:30:00\n"
                         "#PBS -W depend=afterok:7 -r n\n",
                         "f", &options, NULL),
                     0);
    assert_string_equal(spec->name, "a b");
    assert_string_equal(spec->dependency, "afterok:7");
    assert_true(!spec->partition && spec->no_requeue && bitmap_has(&spec->mail.events, MAIL_END));
    assert_int_equal(spans_count(&options.array), 3);
    assert_int_equal(spec->time_limit_min, 90);

    struct totals totals = shape_totals(&spec->demand);
    assert_true(totals.nodes == 2 && totals.tasks == 4 && totals.cpus == 8 &&
                totals.mem_mib == 2048);
}

static void what_has_no_translation_is_refused(void **state)
{
    static const struct example cases[] = {
        {"#BSUB -J a", "#BSUB is not supported"},
        {"#PBS -l nodes=1:fast", "#PBS -l fast is not supported"},
        {"#PBS -W umask=7", "#PBS -W umask=7 is not supported"},
        {"#PBS -I", "invalid option -- 'I'"},
        {"#PBS -l walltime=x", "Invalid --time specification"},
    };

    each_row (row, cases) {
        AUTO(job_options) options = {0};
        AUTO(error) err = {0};

        assert_int_equal(directives_apply_foreign(row->lines, "f", &options, &err), -1);
        assert_contains(err.text, row->expected);
        assert_contains(err.text, "\nf:1: #");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_follow_slurms_quoting),
        cmocka_unit_test(only_lines_before_the_first_command_count),
        cmocka_unit_test(a_refusal_names_its_line),
        cmocka_unit_test(pbs_lines_are_translated_wherever_they_are),
        cmocka_unit_test(what_has_no_translation_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
