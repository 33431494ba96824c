"""srun: streams, signals, exit status, and steps."""
import os
import pty
import signal

import pytest

from harness import gate, is_alive, needs_root, needs_two_cpus, until


def start_trapping(cluster, *options):
    """An srun whose task names the signal that it gets, and exits with 7."""
    traps = "for s in INT TERM USR1 USR2; do trap \"echo got $s; exit 7\" $s; done"
    srun = cluster.start("srun", *options, "sh", "-c", f"{traps}; echo $$; {gate('never')}")
    return srun, int(srun.stdout.readline())


def test_input_and_output_are_live(cluster):
    srun = cluster.start("srun", "sh", "-c", "while read a; do printf $a?; echo $a >&2; done",
                         stdin=-1)
    for word in "one", "two":
        print(word, file=srun.stdin, flush=True)
        assert srun.stdout.read(4) == f"{word}?"
        assert srun.stderr.readline() == f"{word}\n"
    assert srun.communicate(timeout=60) == ("", "") and srun.returncode == 0


def test_much_binary_data_passes_unchanged(cluster):
    data = os.urandom(8 << 20)
    assert cluster.run("srun", "cat", input=data, errors=None).stdout == data


def test_a_terminal_is_read(cluster):
    master, terminal = pty.openpty()
    os.write(master, b"typed\n\x04")
    assert cluster.out("srun", "cat", stdin=terminal) == "typed"
    os.close(master), os.close(terminal)


@needs_two_cpus
def test_input_goes_to_every_task_and_lines_stay_whole(cluster):
    script = f"read a; printf $a; touch $SLURM_PROCID; {gate(0)}; {gate(1)}; printf ' done'"
    output = cluster.out("srun", "-n2", "--label", "sh", "-c", script, input="hi\n")
    assert sorted(output.splitlines()) == ["0: hi done", "1: hi done"]


@needs_two_cpus
def test_output_files_for_each_task(cluster):
    cluster.run("srun", "-n2", "-o", "logs/%j-%t", "-e", "err", "sh", "-c",
                "echo out $SLURM_PROCID; echo err >&2")
    assert [cluster.await_file(name) for name in ("logs/1-0", "logs/1-1", "err")] == [
        "out 0\n", "out 1\n", "err\nerr\n"]


@needs_root
def test_a_task_can_reopen_its_streams(cluster):
    result = cluster.run("srun", "sh", "-c", "echo a >/dev/stdout; echo b >/dev/stderr",
                         user="nobody")
    assert (result.stdout, result.stderr) == ("a\n", "b\n")


def test_a_reader_that_leaves_ends_the_task(cluster):
    assert cluster.out("sh", "-c", "srun yes | head -1") == "y"


def test_output_that_cannot_be_written_is_an_error(cluster):
    assert "No space left" in cluster.run("srun", "-o", "/dev/full", "echo", status=1).stderr
    assert "cannot open /dev/null/x" in cluster.run("srun", "-o", "/dev/null/x", "true",
                                                    status=1).stderr


@pytest.mark.parametrize("command, status, message, record", [
    (["sh", "-c", "exit 3"], 3, "node1: task 0: Exited with exit code 3", "FAILED|3:0"),
    (["sh", "-c", "kill -9 $$"], 137, "node1: task 0: Killed", "FAILED|0:9"),
    (["./missing"], 2, "execve(): ./missing: No such file or directory", "FAILED|2:0"),
    (["/etc/passwd"], 13, "execve(): /etc/passwd: Permission denied", "FAILED|13:0"),
])
def test_exit_status(cluster, command, status, message, record):
    assert message in cluster.run("srun", *command, status=status).stderr
    cluster.await_state(1, "FAILED")
    assert cluster.out("sacct", "-nPX", "-o", "State,ExitCode") == record


@needs_two_cpus
def test_the_worst_task_gives_the_status(cluster):
    cluster.run("srun", "-n2", "sh", "-c", "exit $((4 - SLURM_PROCID * 2))", status=4)


@pytest.mark.parametrize("name", ["USR1", "USR2"])
def test_user_signals_are_passed_on(cluster, name):
    srun, _ = start_trapping(cluster)
    srun.send_signal(getattr(signal, f"SIG{name}"))
    assert srun.communicate(timeout=60)[0] == f"got {name}\n" and srun.returncode == 7


def test_one_interrupt_warns_and_the_next_reaches_the_task(cluster):
    srun, task = start_trapping(cluster)
    srun.send_signal(signal.SIGINT)
    assert srun.stderr.readline() == "srun: interrupt (one more within 1 sec to abort)\n"
    while True:
        assert srun.stderr.readline() == "srun: StepId=1.0 task 0: running\n"
        assert is_alive(task)
        srun.send_signal(signal.SIGINT)
        if "sending Ctrl-C" in srun.stderr.readline():
            break
    assert srun.stdout.readline() == "got INT\n" and srun.wait(60) == 7
    cluster.await_state(1, "CANCELLED")


@pytest.mark.parametrize("number, status, state", [
    (signal.SIGTERM, 137, "FAILED"), (signal.SIGHUP, 137, "FAILED"),
    (signal.SIGKILL, -9, "CANCELLED")])
def test_the_job_ends_with_its_srun(cluster, number, status, state):
    srun, task = start_trapping(cluster)
    srun.send_signal(number)
    assert srun.wait(60) == status
    cluster.await_state(1, state)
    assert not is_alive(task)


def test_scancel_reaches_the_task_as_term(cluster):
    srun, _ = start_trapping(cluster)
    cluster.run("scancel", 1)
    out, err = srun.communicate(timeout=60)
    assert out == "got TERM\n" and "*** STEP 1.0 ON node1 CANCELLED AT" in err


def test_a_step_gets_its_time_when_its_batch_job_is_cancelled(cluster):
    task = f"trap '{gate('go')}; echo saved; exit' TERM; echo >up; {gate('never')}"
    job = cluster.submit("--wrap", f'srun sh -c "{task}"')
    cluster.await_file("up")
    cluster.run("scancel", job)
    until(lambda: f"STEP {job}.0" in cluster.await_file(f"slurm-{job}.out"))
    (cluster.work / "go").touch()
    cluster.await_state(job, "CANCELLED")
    assert "saved\n" in cluster.await_file(f"slurm-{job}.out")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_waiting_job_goes_with_its_srun(cluster, number):
    holder = cluster.submit("--gpus=2", "--wrap", gate("go"))
    srun = cluster.start("srun", "--gpus=1", "touch", "ran")
    assert srun.stderr.readline() == "srun: job 2 queued and waiting for resources\n"
    cluster.await_state(holder, "RUNNING")
    srun.send_signal(number)
    assert srun.wait(60) != 0
    cluster.await_state(2, "CANCELLED")
    assert not (cluster.work / "ran").exists()


def test_srun_hears_that_its_waiting_job_was_cancelled(cluster):
    srun = cluster.start("srun", "--hold", "true")
    srun.stderr.readline()
    cluster.run("scancel", 1)
    assert "has been cancelled" in srun.communicate(timeout=60)[1]
    assert srun.returncode == 1


def test_a_step_waits_for_another_unless_it_overlaps(cluster):
    job = cluster.submit("--gpus=1", "--wrap",
                         f"srun sh -c 'echo >up; {gate('go')}'; {gate('end')}")
    cluster.await_file("up")
    waiting = cluster.start("srun", f"--jobid={job}", "echo", "second")
    assert "step creation temporarily disabled" in waiting.stderr.readline()
    assert cluster.out("srun", f"--jobid={job}", "--overlap", "printenv", "SLURM_STEP_GPUS") == "0"
    assert waiting.poll() is None
    (cluster.work / "go").touch()
    assert waiting.communicate(timeout=60)[0] == "second\n"


def test_a_step_cannot_have_more_than_its_job(cluster):
    assert cluster.batch("--gpus=1", "--wrap", "srun -n4 true; srun --gpus=2 true; true") == (
        "srun: error: Unable to create step for job 1: More processors requested than permitted\n"
        "srun: error: the step asks for 4 CPUs, but its job has 1\n"
        "srun: error: Unable to create step for job 1: Invalid generic resource (gres) "
        "specification\n"
        "srun: error: the step asks for 2 GPUs, but its job has 1\n")


@pytest.mark.parametrize("command, prefix", [
    (["sbatch", "--wrap=true"], "Batch job submission failed"),
    (["srun"], "Unable to allocate resources")])
@pytest.mark.parametrize("request_, cause", [
    ("--gres=gpu:3", "3 GPUs, but node1 has 2"),
    ("--gpus=a100:1", "1 GPU of type a100, but node1 has none; its GPUs are of type simulated"),
    ("-c99999", "99999 CPUs, but node1 has "),
    ("--mem=999T", "1047527424 MiB of memory, but node1 has ")])
def test_a_request_that_can_never_run_is_refused_with_the_cause(cluster, command, prefix, request_,
                                                                cause):
    name = command[0]
    result = cluster.run(*command, request_, *(["true"] if name == "srun" else []), status=1)
    first, second = result.stderr.splitlines()
    assert first == f"{name}: error: {prefix}: Requested node configuration is not available"
    assert second.startswith(f"{name}: error: the job asks for {cause}")
    assert cluster.out("squeue", "-h", "-t", "all") == ""


@pytest.mark.parametrize("way", ["scancel", "term"])
def test_an_srun_that_is_stuck_opening_its_output_can_be_ended(cluster, way):
    os.mkfifo(cluster.work / "fifo")
    srun = cluster.start("srun", "--gpus=2", "-o", "fifo", "true")
    until((cluster.dir / "spool/1.0.0/started").exists)
    cluster.run("scancel", 1) if way == "scancel" else srun.terminate()
    cluster.batch("--gpus=2", "--wrap", "true")
    srun.kill()


def test_a_job_waits_for_an_srun_that_was_stopped_while_it_was_queued(cluster):
    srun = cluster.start("srun", "--hold", "echo", "ran")
    srun.stderr.readline()
    srun.send_signal(signal.SIGSTOP)
    cluster.run("scontrol", "release", 1)
    until((cluster.dir / "spool/1.0.0/started").exists)
    srun.send_signal(signal.SIGCONT)
    assert srun.communicate(timeout=60)[0] == "ran\n"
