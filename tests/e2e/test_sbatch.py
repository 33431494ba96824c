"""sbatch. Exit statuses, and the first line of each message, are Slurm's."""
import resource

import pytest

from harness import gate

SHELL = "#!/bin/sh\n"
NOT_UTF8 = b"\xff\xfe".decode(errors="surrogateescape")


def write(cluster, name, text):
    path = cluster.work / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, errors="surrogateescape")
    return path


def test_a_copy_of_the_script_runs_with_its_arguments(cluster):
    script = write(cluster, "job.sh", SHELL + 'echo "$1|$2"; echo err >&2; pwd\n')
    assert cluster.out("sbatch", "-H", "job.sh", "a b", "--gpus=9") == "Submitted batch job 1"
    script.unlink()
    cluster.run("scontrol", "release", 1)
    cluster.await_state(1, "COMPLETED")
    assert cluster.await_file("slurm-1.out") == f"a b|--gpus=9\nerr\n{cluster.work}\n"
    assert cluster.show(1, "%j %o") == f"job.sh {script}"


def test_each_source_of_a_script_has_its_default_name(cluster):
    for argv, name in ([], "sbatch"), (["/dev/stdin"], "stdin"), (["--wrap", "echo in"], "wrap"):
        script = SHELL + "echo in\n"
        job = cluster.submit("--wait", *argv, input=script)
        assert cluster.show(job, "%j") == name
        assert cluster.await_file(f"slurm-{job}.out") == "in\n"


def test_a_script_is_looked_for_in_chdir_and_then_in_path(cluster):
    here, there = write(cluster, "both", SHELL), write(cluster, "d/both", SHELL)
    only = write(cluster, "d/only", SHELL)
    env = {"PATH": f"{there.parent}:{cluster.bin}"}
    for argv, path in (["-D", "d", "both"], there), (["both"], here), (["only"], only):
        assert cluster.show(cluster.submit("-H", *argv, env=env), "%o") == str(path)


def test_a_flag_beats_a_variable_which_beats_a_directive(cluster):
    script = SHELL + "#SBATCH -J script -t 1 --comment='a note' --mem=1G\n"
    env = {"SBATCH_JOB_NAME": "variable", "SBATCH_TIMELIMIT": "2", "SBATCH_MEM_PER_CPU": "2G"}
    job = cluster.submit("-H", "-t", 3, "--mem=5", input=script, env=env)
    assert cluster.show(job, "%j|%l|%k|%m") == "variable|3:00|a note|5M"


def test_a_bad_directive_is_quoted_legibly(cluster):
    result = cluster.run("sbatch", input=SHELL + "#SBATCH\t-n0\t# \x1b\n", status=1)
    assert ":2: #SBATCH -n0 # ?\n" in result.stderr


def test_what_is_not_a_directive_is_left_alone(cluster):
    assert cluster.show(cluster.submit("-H", "--wrap", "#SBATCH -J a"), "%j") == "wrap"
    job = cluster.submit("-H", input=SHELL + "#SBATCH --ignore-pbs\n#PBS -N a\n")
    assert cluster.show(job, "%j") == "sbatch"


def test_pbs_lines_beat_directives_and_lose_to_flags(cluster):
    script = SHELL + "#PBS -N pbs -l walltime=2:00:00\n#SBATCH -J slurm --comment=c\n"
    assert cluster.show(cluster.submit("-H", "-t5", input=script), "%j %l %k") == "pbs 5:00 c"
    job = cluster.submit("-H", input=script, env={"SBATCH_IGNORE_PBS": "1"})
    assert cluster.show(job, "%j") == "slurm"


def test_verbose_lists_the_options_in_force(cluster):
    errors = cluster.run("sbatch", "-vH", "-t5", input=SHELL + "#SBATCH -t 1 -J a\n").stderr
    assert [line.split()[1::2] for line in errors.splitlines()[2:-2]] == [
        ["time", "5"], ["job-name", "a"], ["verbose", "set"], ["hold", "set"]]


def test_clusters_has_to_name_this_one(stopped):
    stopped.configure("ClusterName=here\nNodeName=node1\nPartitionName=p Nodes=node1 Default=YES")
    assert stopped.out("sbatch", "-H", "--parsable", "-M", "all", "--wrap", "true") == "1;here"
    assert stopped.out("sbatch", "-H", "--wrap", "true", "-M", "here") == \
        "Submitted batch job 2 on cluster here"
    for command in "sbatch --wrap true", "srun true", "scancel 1", "scontrol ping":
        result = stopped.run(*command.split(), env={"SLURM_CLUSTERS": "there"}, status=1)
        assert "No cluster 'there' known by database." in result.stderr
    assert stopped.out("squeue", "-ho", "%i").split() == ["1", "2"]


def test_a_node_file_may_be_a_pipe(cluster):
    job = cluster.submit("-H", "-F", "/dev/stdin", "--wrap", "true", input="node1\n")
    assert cluster.show(job, "%n") == "node1"


def test_files_follow_chdir_and_open_mode(cluster):
    write(cluster, "d/in", "input\n")
    kept, lost = write(cluster, "d/kept", "old\n"), write(cluster, "d/lost", "old\n")
    cluster.submit("-WD", "d", "-o", "kept", "--open-mode=append",
                   "--wrap", "pwd; echo $SLURM_SUBMIT_DIR")
    job = cluster.submit("-WD", "d", "-i", "in", "-o", "lost", "-e", "%x-%3j",
                         "--wrap", "cat; echo err >&2")
    assert kept.read_text() == f"old\n{cluster.work}/d\n{cluster.work}\n"
    assert lost.read_text() == "input\n"
    assert cluster.await_file(f"d/wrap-{job:03}") == "err\n"


def test_a_job_inherits_from_sbatch_byte_for_byte(cluster):
    script = SHELL + f'umask; ulimit -n; echo "$VALUE|$1|{NOT_UTF8}"\n'
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    output = cluster.batch(
        "/dev/stdin", NOT_UTF8, input=script, env={"VALUE": f"a\n{NOT_UTF8}"}, umask=0o027,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (321, hard)))
    assert output == f"0027\n321\na\n{NOT_UTF8}|{NOT_UTF8}|{NOT_UTF8}\n"


def test_a_task_count_is_exported_only_if_it_was_given(cluster):
    show = ["--wrap", "echo ${SLURM_NTASKS-unset} ${SLURM_NTASKS_PER_NODE-unset}"]
    assert cluster.batch(*show) == "unset unset\n"
    assert cluster.batch("--ntasks-per-node=1", *show) == "1 1\n"


def test_sbatch_within_a_job_drops_that_jobs_requests(cluster):
    write(cluster, "inner", SHELL + "echo ${SLURM_NTASKS-no} ${SLURM_GPUS-no} >seen\n")
    cluster.submit("-n1", "-G1", "--wrap", "sbatch inner")
    assert cluster.await_file("seen") == "no no\n"


def test_the_largest_script_runs(cluster):
    script = (SHELL + "echo big\n").ljust(4 << 20, "#")
    assert cluster.batch(input=script) == "big\n"


def test_quiet_prints_nothing(cluster):
    assert cluster.out("sbatch", "-QH", "--wrap", "true") == ""
    assert cluster.show(1, "%T") == "PENDING"


def test_wait_gives_the_jobs_status(cluster):
    for command, status in ("true", 0), ("exit 3", 3), ("kill -9 $$", 1):
        cluster.run("sbatch", "--wait", "--wrap", command, status=status)
    result = cluster.run("sbatch", "--wait", "-o", "/dev/null/out", "--wrap", "true", status=1)
    assert "/dev/null/out" in result.stderr


def test_wait_prints_the_id_at_once_and_outlasts_the_controller(cluster):
    with cluster.start("sbatch", "-W", "--parsable", "--wrap", gate("go") + "; exit 5") as sbatch:
        try:
            cluster.await_state(int(sbatch.stdout.readline()), "RUNNING")
            cluster.crash("controller")
            (cluster.work / "go").touch()
            cluster.up()
            assert sbatch.wait(60) == 5
        finally:
            sbatch.kill()


def test_an_impossible_job_is_refused_with_its_cause(cluster):
    unavailable = "Requested node configuration is not available"
    for options, words, cause in [
        ("--gres=gpu:9", unavailable, "9"),
        ("--gpus=nosuch:1", unavailable, "nosuch"),
        ("-c 99999", unavailable, "CPU"),
        ("--mem=999T", unavailable, "memory"),
        ("-n2 --ntasks-per-node=1", unavailable, "2 nodes"),
        ("--gres=nosuch:1", "Invalid generic resource (gres) specification", "nosuch"),
        ("-p nosuch", "Invalid partition name specified", "nosuch"),
    ]:
        result = cluster.run("sbatch", *options.split(), "--wrap", "true", status=1)
        first, second = result.stderr.splitlines()
        assert first == f"sbatch: error: Batch job submission failed: {words}"
        assert cause in second
    assert cluster.out("squeue", "-h", "-t", "all") == ""


@pytest.mark.parametrize("options, status, words", [
    ("--nosuch", 255, "unrecognized option '--nosuch'"),
    ("-t soon", 255, "error: Invalid --time specification"),
    ("--mem=lots", 255, "error: Invalid --mem specification"),
    ("-N x", 255, 'error: "x" is not a valid node count'),
    ("-c 0", 1, 'error: Invalid numeric value "0" for --cpus-per-task.'),
    ("--wrap true extra", 1, "error: Script arguments not permitted with --wrap option"),
    ("missing", 1, "error: Unable to open file missing"),
    (".", 1, "error: Unable to open file ."),
    ("/dev/zero", 1, "error: Batch job submission failed: Pathname of a file, directory or other "
                     "parameter too long"),
    ("--wrap true", 1, "error: Batch job submission failed: Unable to contact slurm controller "
                       "(connect failure)"),
    ("-n1 : -n1 job", 255, "error: heterogeneous jobs are not supported by this version of Berth"),
])
def test_a_bad_command_line_is_refused(stopped, options, status, words):
    first, *advice = stopped.run("sbatch", *options.split(), status=status).stderr.splitlines()
    assert first == f"sbatch: {words}" and advice


@pytest.mark.parametrize("script, status, words", [
    ("", 1, "Batch script is empty!"),
    (" \n", 1, "Batch script contains only whitespace!"),
    ("echo\n", 1, "This does not look like a batch script."),
    ("#!/bin/sh\r\n", 1, "Batch script contains DOS line breaks"),
    (SHELL + "\0\n", 1, "contain a NULL character"),
    (SHELL + "#SBATCH -J 'a\n", 1, "Unmatched `'`"),
    (SHELL + "#SBATCH --mem=1\n#SBATCH --mem-per-cpu=1\n", 1, "are mutually exclusive"),
    (SHELL + "\n#SBATCH -t soon\n", 255, "/job.sh:3: #SBATCH -t soon"),
    (SHELL + "#PBS -l place=pack\n", 255, "--ignore-pbs"),
])
def test_a_bad_script_is_refused(stopped, script, status, words):
    write(stopped, "job.sh", script)
    assert words in stopped.run("sbatch", "job.sh", status=status).stderr


def test_slurm_exit_error_marks_sbatchs_own_failures(stopped):
    stopped.run("sbatch", "missing", env={"SLURM_EXIT_ERROR": "7"}, status=7)


def test_the_version_is_slurms(stopped):
    assert stopped.out("sbatch", "--version") == "slurm 24.11.0"
