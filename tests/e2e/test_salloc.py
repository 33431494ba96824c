"""salloc: what the cases recorded from Slurm cannot show, such as terminals and restarts."""
import signal

import pytest

from harness import gate, is_alive, until
from terminal import Terminal

HOLD = f"echo $SLURM_JOB_ID >job; {gate('go')}"


@pytest.fixture
def terminal(cluster):
    with Terminal(cluster, "bash", "--norc", "--noediting",
                  env={"SHELL": "/bin/bash", "HOME": str(cluster.work)}) as terminal:
        yield terminal


def job_of_shell(terminal):
    terminal.type("echo in=${SLURM_JOB_ID-none}\n")
    return terminal.expect(r"in=(\w+)\s")[1]


def test_a_shell_has_the_terminal_and_job_control(cluster, terminal):
    terminal.type("salloc --gpus=1\n")
    terminal.expect("Granted job allocation 1")
    terminal.type("sh -c 'echo sl$0; exec sleep 600' eeping\n")
    terminal.expect("sleeping")
    terminal.type("\x1a")
    terminal.expect("Stopped")
    terminal.type("kill -9 %1; while jobs %1; do :; done &>/dev/null; suspend\n")
    terminal.expect("salloc --gpus=1")
    assert job_of_shell(terminal) == "none"
    terminal.type("fg\n")
    assert job_of_shell(terminal) == "1"
    assert cluster.show(1, "%T") == "RUNNING"
    terminal.type("exit 0\n")
    terminal.expect("Relinquishing job allocation 1")
    assert job_of_shell(terminal) == "none"
    cluster.await_state(1, "COMPLETED")


def test_ctrl_c_goes_to_the_command_and_the_job_is_given_back(cluster, terminal):
    terminal.type("salloc sh -c 'echo sl$0; exec sleep 600' eeping; echo status=$?.\n")
    terminal.expect("sleeping")
    terminal.type("\x03")
    terminal.expect("Relinquishing job allocation 1")
    terminal.expect("status=0.")
    cluster.await_state(1, "FAILED")


def test_the_terminal_comes_back_from_a_shell_that_is_killed(cluster, terminal):
    terminal.type("sh -c 'salloc; read x; echo read=$x; stty -a'\n")
    terminal.expect("Granted job allocation 1")
    terminal.type("stty -echo; kill -9 $$\n")
    terminal.expect("Relinquishing job allocation 1")
    terminal.type("word\n")
    terminal.expect("read=word")
    terminal.expect(" echo ")


def test_kill_command_hangs_up_a_shell(cluster, terminal):
    terminal.type("salloc -K --bell; echo status=$?.\n")
    terminal.expect("\a")
    assert job_of_shell(terminal) == "1"
    cluster.run("scancel", 1)
    terminal.expect("Job allocation 1 has been revoked.")
    terminal.expect("status=0.")


def test_term_is_passed_on_and_int_is_left_to_the_keyboard(cluster):
    with cluster.start("salloc", "sh", "-c", f"trap 'exit 7' TERM; {HOLD}") as salloc:
        job = int(cluster.await_file("job"))
        salloc.send_signal(signal.SIGINT)
        salloc.terminate()
        assert salloc.wait(20) == 7
    cluster.await_state(job, "FAILED")


def test_giving_up_leaves_no_job_behind(cluster):
    cluster.run("salloc", "--no-shell", "--gpus=2")
    late = cluster.run("salloc", "-I2", "--gpus=1", "true", env={"SLURM_EXIT_IMMEDIATE": "9"},
                       status=9)
    assert "Unable to allocate resources: Connection timed out" in late.stderr
    for job, ending in (3, signal.SIGINT), (4, signal.SIGKILL):
        with cluster.start("salloc", "--gpus=1", "true") as salloc:
            assert salloc.stderr.readline() == f"salloc: Pending job allocation {job}\n"
            salloc.send_signal(ending)
        cluster.await_state(job, "CANCELLED")
    assert cluster.out("squeue", "-h", "-o", "%i %j") == "1 no-shell"


def test_it_outlives_the_controller_while_waiting_running_and_leaving(cluster):
    with cluster.start("salloc", "-H", "sh", "-c", f"echo $$ >pid; {HOLD}") as salloc:
        assert "Pending" in salloc.stderr.readline()
        cluster.crash("controller")
        cluster.up()
        cluster.run("scontrol", "release", 1)
        cluster.await_file("job")
        cluster.crash("controller")
        (cluster.work / "go").touch()
        until(lambda: not is_alive(int(cluster.await_file("pid"))))
        until(lambda: "waiting for the controller" in salloc.stderr.readline())
        cluster.up()
        assert salloc.wait(20) == 0
    cluster.await_state(1, "COMPLETED")


def test_its_end_ends_the_steps_that_it_left(cluster):
    step = "srun sh -c 'echo $$ >pid; exec sleep 600' >/dev/null 2>&1"
    cluster.run("salloc", "sh", "-c", f"{step} & until [ -s pid ]; do sleep 0.02; done")
    cluster.await_state(1, "COMPLETED")
    assert not is_alive(int(cluster.await_file("pid")))


def test_the_shell_is_a_step_where_the_site_says_so(stopped):
    stopped.configure('LaunchParameters=use_interactive_step\n'
                      'InteractiveStepOptions="--overlap $SHELL"')
    assert stopped.out("salloc", input="echo $0 $SLURMD_NODENAME",
                       env={"SHELL": "/bin/sh"}) == "/bin/sh node1"
    assert stopped.out("salloc", "sh", "-c", "echo ${SLURMD_NODENAME-here}") == "here"


@pytest.mark.slow_clock
def test_the_time_limit_revokes_it(cluster):
    result = cluster.run("salloc", "-t1", "-K", "sleep", "600", status=1, timeout=90)
    assert "Job 1 has exceeded its time limit and its allocation has been revoked." in result.stderr
    cluster.await_state(1, "TIMEOUT")
