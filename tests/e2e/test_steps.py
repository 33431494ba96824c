"""srun's options for several tasks, on one node. test_two_nodes.py has what takes two."""
import os
import signal

import pytest

from harness import gate, needs_root, until

CONF = """
SlurmdParameters=config_overrides
NodeName=node1 CPUs=12
PartitionName=main Nodes=ALL Default=YES
"""
FIRST_FAILS = f"[ $SLURM_PROCID = 0 ] && exit 3; {gate('go')}"


@pytest.fixture
def wide(stopped):
    stopped.configure(CONF)
    return stopped


def lines(cluster, *argv, **options):
    return sorted(cluster.out(*argv, **options).splitlines())


def script(cluster, name, text):
    path = cluster.work / name
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def test_labels_are_as_wide_as_the_last_and_end_their_lines(wide):
    assert wide.out("srun", "-n11", "-l", "-o", "9", "printf", r"a\nb") == " 9: a\n 9: b"


def test_input_modes(wide):
    (wide.work / "in").write_text("shared\n")
    for rank in 0, 1:
        (wide.work / f"in{rank}").write_text(f"own{rank}\n")
    for mode, expected in {"all": ["0: typed", "1: typed"], "1": ["1: typed"], "none": [],
                           "in": ["0: shared", "1: shared"],
                           "in%t": ["0: own0", "1: own1"]}.items():
        assert lines(wide, "srun", "-n2", "-l", "-i", mode, "cat", input="typed\n") == expected
    assert "Could not open stdin file" in wide.run("srun", "-i", "no", "true", status=1).stderr
    assert wide.out("sh", "-c", "srun -i none true; cat", input="kept\n") == "kept"


def test_one_file_keeps_output_and_errors_in_order(wide):
    wide.run("srun", "-o", "%J", "sh", "-c", "for i in 1 3 5; do echo $i; echo $((i+1)) >&2; done")
    assert wide.await_file("1.0").split() == list("123456")


def test_no_task_starts_unless_all_files_open(wide):
    (wide.work / "1").write_text("in the way of a directory")
    result = wide.run("srun", "-n2", "-o", "%t/out", "touch", "ran", status=1)
    assert f"cannot open {wide.work}/1/out: Not a directory" in result.stderr
    assert not (wide.work / "ran").exists()
    assert "1/out" in wide.out("scontrol", "show", "job", 1)


def test_append_is_inherited_from_sbatch(wide):
    for options, expected in ((), "step\n"), (("--open-mode=append",), "before\nstep\n"):
        job = wide.submit(*options, "--wrap", "echo before >f0; srun -u -o f%t echo step")
        wide.await_state(job, "COMPLETED")
        assert wide.await_file("f0") == expected


def test_unbuffered_gets_lines_out_of_the_c_library(wide):
    srun = wide.start("srun", "-u", "sed", "s/a/b/", stdin=-1, errors=None)
    srun.stdin.write(b"a\n"), srun.stdin.flush()
    assert srun.stdout.readline() == b"b\n"
    assert srun.communicate(timeout=60) == (b"", b"")


def test_a_bad_exit_kills_the_others_only_if_asked(wide):
    result = wide.run("srun", "-n3", "-K", "sh", "-c", FIRST_FAILS, status=143)
    assert result.stderr.startswith("srun: error: node1: task 0: Exited with exit code 3\n"
                                    "srun: Terminating StepId=1.0\n")
    wide.await_state(1, "FAILED")

    wide.configure(f"{CONF}KillOnBadExit=1")
    wide.run("srun", "-n2", "sh", "-c", FIRST_FAILS, status=143)
    srun = wide.start("srun", "-n2", "-K0", "sh", "-c", FIRST_FAILS)
    assert "task 0: Exited with exit code 3" in srun.stderr.readline()
    (wide.work / "go").touch()
    assert srun.wait(60) == 3


@pytest.mark.parametrize("conf, option", [("", "--wait=1"), ("WaitTime=1", "--quiet")])
def test_wait_kills_those_that_outlast_the_first(stopped, conf, option):
    stopped.configure(CONF + conf)
    result = stopped.run("srun", "-n3", option, "sh", "-c", FIRST_FAILS, status=137)
    assert ("srun: First task exited 1s ago\n"
            "srun: StepId=1.0 tasks 1-2: running\n"
            "srun: StepId=1.0 task 0: exited abnormally\n") in result.stderr


def test_immediate_gives_up(wide):
    job = wide.submit("-n12", "--wrap", f"srun sh -c 'echo >up; {gate('go')}'")
    wide.await_file("up")
    both = [wide.start("srun", "-I", *more, "true") for more in ((), (f"--jobid={job}",))]
    assert [(srun.communicate(timeout=60)[1], srun.returncode) for srun in both] == [
        ("srun: error: Unable to allocate resources: Requested nodes are busy\n", 1),
        ("srun: error: Unable to create step for job 1: Requested nodes are busy\n", 1)]
    assert wide.out("squeue", "-h", "-o", "%i") == "1"
    wide.run("srun", "-I", f"--jobid={job}", "--overlap", "true")


def test_multi_prog(wide):
    (wide.work / "m").write_text("# ranks\n3,0-1 echo %t:%o '%t  x' a\\ b\n\n2 echo \\\n two\n")
    assert lines(wide, "srun", "-l", "--multi-prog", "m", "z") == [
        "0: 0:1 %t  x a b z", "1: 1:2 %t  x a b z", "2: two z", "3: 3:0 %t  x a b z"]
    (wide.work / "m").write_text("1 echo one\n* echo other %t")
    assert lines(wide, "srun", "-n3", "--multi-prog", "m") == ["one", "other 0", "other 2"]


@pytest.mark.parametrize("text, message", [
    ("0 true", "Configuration file m invalid, no record for task id 1"),
    ("0-5 true", "Invalid task id, 5 >= ntasks"),
    ("0 true\n1-0 true", "Line 2 of configuration file m invalid"),
    ("0-1 true\n1 true", "Line 2 of configuration file m invalid"),
    ("* true\n1 true", "Line 2 of configuration file m invalid"),
    ("0-1", "Line 1 of configuration file m invalid"),
    (None, "Could not open multi_prog config file m"),
])
def test_a_bad_multi_prog_file_is_refused_before_anything_is_asked(stopped, text, message):
    if text:
        (stopped.work / "m").write_text(text)
    result = stopped.run("srun", "-n2", "--multi-prog", "m", status=1)
    assert result.stderr.startswith(f"srun: error: {message}\n")


def test_a_program_is_also_found_in_the_working_directory(wide):
    script(wide, "mine", "echo found")
    assert wide.out("srun", "mine") == "found"


def test_the_users_prologs_and_epilogs(stopped):
    site = script(stopped, "site", "echo site $SLURM_JOB_ID.$SLURM_STEP_ID")
    stopped.configure(f"{CONF}SrunProlog={site}\nSrunEpilog={site}")
    script(stopped, "before", "echo export A=$SLURM_PROCID")
    script(stopped, "after", "echo $SLURM_PROCID >ended")
    assert stopped.out("srun", "--prolog=echo", "--task-prolog=./before", "--task-epilog=./after",
                       "printenv", "A") == "printenv A\n0\nsite 1.0"
    assert (stopped.work / "ended").read_text() == "0\n"
    assert stopped.out("srun", "--epilog=none", "true") == "site 2.0"


def test_disable_status_passes_an_interrupt_on_and_the_step_goes_on(wide):
    srun = wide.start("srun", "-X", "sh", "-c",
                      f"trap 'echo got INT' INT; echo; {gate('go')}; true")
    srun.stdout.readline()
    srun.send_signal(signal.SIGINT)
    assert srun.stdout.readline() == "got INT\n"
    (wide.work / "go").touch()
    assert srun.wait(60) == 0


def test_output_that_nobody_reads_does_not_hold_the_job(wide):
    srun = wide.start("srun", "head", "-c", 150000, "/dev/zero")
    until(lambda: wide.out("sacct", "-nPX", "-o", "State") == "COMPLETED")
    assert srun.poll() is None
    assert len(srun.communicate(timeout=60)[0]) == 150000


def test_mpi_types(stopped):
    assert stopped.out("srun", "--mpi=list") == "MPI plugin types are...\n\tnone\n\tpmi2\n\tpmix"
    assert stopped.run("srun", "--mpi=x", "true", status=1).stderr == \
        "srun: error: Invalid MPI type 'x', --mpi=list for acceptable types\n"


def test_mpi_default(stopped):
    stopped.configure(f"{CONF}MpiDefault=pmi2")
    assert lines(stopped, "srun", "-n2", "printenv", "PMI_RANK") == ["0", "1"]
    stopped.run("srun", "--mpi=none", "printenv", "PMI_RANK", status=1)


@needs_root
def test_a_relay_is_no_part_of_a_step_that_has_no_cgroup(stopped):
    stopped.use_as("nobody")
    stopped.configure(CONF)
    script = f"trap 'echo last words; exit 4' TERM; echo; {gate('never')}"
    srun = stopped.start("srun", "--mpi=pmi2", "sh", "-c", script)
    srun.stdout.readline()
    stopped.run("scancel", 1)
    assert srun.communicate(timeout=20)[0] == "last words\n" and srun.returncode == 4


def test_pmix_gives_variables_and_leaves_nothing(stopped):
    stopped.configure(f"{CONF}TmpFS={stopped.work}")
    secrets = set()
    for job in 1, 2:
        seen = lines(stopped, "srun", "-n2", "--mpi=pmix", "sh", "-c",
                     "test -d $PMIX_SERVER_TMPDIR && echo $PMIX_NAMESPACE $PMIX_RANK")
        secret = seen[0].split()[0][-16:]
        assert seen == [f"slurm.pmix.{job}.0.{secret} {rank}" for rank in (0, 1)]
        secrets.add(int(secret, 16))
    assert len(secrets) == 2
    assert os.listdir(stopped.work) == []


@needs_root
def test_without_libpmix_only_a_step_that_names_it_fails(stopped):
    library = stopped.out("sh", "-c", "ldconfig -p | sed -n 's/.*libpmix.so.2 .*=> //p'")
    stopped.up_prefix = "unshare", "-m", "sh", "-c", f'mount --bind /dev/null {library}; "$@"', "-"
    stopped.configure(f"{CONF}MpiDefault=pmix")
    assert "install PMIx" in stopped.run("srun", "--mpi=pmix", "true", status=1).stderr
    assert "install PMIx" in stopped.run("srun", "true").stderr
