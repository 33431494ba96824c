"""A job or step that waits for its command goes when that does, and only then."""
import os
import signal
from pathlib import Path

import pytest

from harness import gate, is_stopped, until

USER = "nobody" if os.geteuid() == 0 else None


@pytest.fixture(params=["own host", "login host"])
def desk(stopped, request):
    """Where the commands are typed. Job 1 and its step hold the only GPU."""
    stopped.use_as(USER)
    stopped.open_port()
    stopped.up("--simulate-gpus", 1)
    stopped.submit("--gpus=1", "--wrap", "srun sh -c 'echo >held; exec sleep 600'")
    stopped.await_file("held")
    return stopped if request.param == "own host" else stopped.join("login1", role="login")


@pytest.fixture
def full_pipe():
    """A command that has this for its errors is stuck at its first word, just after its request."""
    out, into = os.pipe()
    os.set_blocking(into, False)
    os.write(into, bytes(1 << 20))
    os.set_blocking(into, True)
    yield into
    os.close(out), os.close(into)


def has_step(host, step):
    """No listing shows one that waits."""
    return "no such step" not in host.run("scancel", "--signal=CONT", step, status=None).stderr


def sockets_of(process):
    return {link for fd in Path(f"/proc/{process.pid}/fd").iterdir()
            if (link := os.path.realpath(fd)).rpartition("/")[2].startswith("socket:")}


@pytest.mark.parametrize("command", ["srun", "salloc"])
def test_a_job_goes_with_a_command_that_had_only_just_made_it(desk, full_pipe, command):
    process = desk.start(command, "--gpus=1", "true", stderr=full_pipe)
    until(lambda: desk.out("squeue", "-h", "-t", "pending", "-o", "%i") == "2")
    process.kill(), process.communicate()
    desk.await_state(2, "CANCELLED")


def test_so_does_a_step(desk, full_pipe):
    srun = desk.start("srun", "--jobid=1", "--gpus=1", "true", stderr=full_pipe)
    until(lambda: has_step(desk, "1.1"))
    srun.kill(), srun.communicate()
    until(lambda: not has_step(desk, "1.1"))
    assert desk.show(1, "%T") == "RUNNING"


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM, "--immediate=2"])
def test_the_last_task_of_an_array_gives_up_only_its_own_step(stopped, ending):
    """It has the array's id. Its step 1 waits for the GPU, and that of the other task runs."""
    conf = stopped.write_conf("SlurmdParameters=config_overrides\nNodeName=node1 CPUs=8")
    stopped.up("--conf", conf, "--simulate-gpus", 2)
    stopped.submit("--array=0-1", "--gpus=1", "--wrap", f"""
        [ $SLURM_JOB_ID = 1 ] || srun true
        srun sh -c 'echo >up$SLURM_JOB_ID; {gate("go")}'; echo $? >status$SLURM_JOB_ID""")
    stopped.await_file("up1"), stopped.await_file("up2")
    options = [ending] if isinstance(ending, str) else []
    srun = stopped.start("srun", "--jobid=1", *options, "true")
    assert "step creation temporarily disabled" in srun.stderr.readline()
    if not options:
        srun.send_signal(ending)
    assert srun.wait(60) != 0
    until(lambda: not has_step(stopped, "1_1.1"))
    (stopped.work / "go").touch()
    assert [stopped.await_file(f"status{job}") for job in (1, 2)] == ["0\n", "0\n"]


@pytest.mark.slow_clock
def test_asking_a_slow_controller_again_cancels_nothing(cluster):
    controller = cluster.pid("controller")
    os.kill(controller, signal.SIGSTOP)
    try:
        until(lambda: is_stopped(controller))
        srun = cluster.start("srun", "--hold", "echo", "ran")
        seen = set()  # its own address, and a connection for each try
        until(lambda: seen.update(sockets_of(srun)) or len(seen) >= 3, 120)
    finally:
        os.kill(controller, signal.SIGCONT)
    assert "held state" in srun.stderr.readline()
    cluster.run("scontrol", "release", 1)
    assert srun.communicate(timeout=60)[0] == "ran\n"
