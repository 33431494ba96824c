"""Things that never finish. Each holds up one job, which says so and can be cancelled."""
import os
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import gate, is_alive, needs_root, until
from machine import ROOMY, await_cause

FREEZER = Path("/sys/fs/cgroup/freezer")


def check_others_go_on(cluster):
    assert cluster.batch("--wrap", "srun echo fine") == "fine\n"
    assert cluster.node_state("node1") == "mixed"


def test_a_prolog(stopped):
    prolog = stopped.work / "prolog"
    prolog.write_text(f'#!/bin/sh\n[ "$SLURM_JOB_ID" != 1 ] || {gate("/nonexistent")}\n')
    prolog.chmod(0o755)
    stopped.configure(f"{ROOMY}Prolog={prolog}")
    job = stopped.submit("--wrap", "echo >ran")
    check_others_go_on(stopped)
    assert stopped.show(job, "%T %r") == "RUNNING Prolog"
    await_cause(stopped, job, f"{prolog} is still running")
    assert f"{prolog} is still running" in stopped.log("controller")
    stopped.run("scancel", job)
    stopped.await_state(job, "CANCELLED")
    assert not (stopped.work / "ran").exists()


def test_an_output_file_that_cannot_be_opened_yet(stopped):
    stopped.configure(ROOMY)
    for name in "slow", "dead":
        os.mkfifo(stopped.work / name)
    slow, dead = (stopped.submit("-o", name, "--wrap", gate("go")) for name in ("slow", "dead"))
    check_others_go_on(stopped)
    for job in slow, dead:
        await_cause(stopped, job, "waits for the file system of its output")
    assert f"step {dead}.batch is held up" in stopped.log("agent")
    stopped.run("scancel", dead)
    stopped.await_state(dead, "CANCELLED")
    with (stopped.work / "slow").open():
        until(lambda: "held up" not in stopped.out("berth", "why", slow))
        (stopped.work / "go").touch()
        stopped.await_state(slow, "COMPLETED")


def test_a_user_look_up(stopped, machine):
    """These are the node's first jobs, so the nursery too starts while there is no answer."""
    stopped.configure(ROOMY)
    passwd = stopped.work / "passwd"
    os.mkfifo(passwd)
    machine.run("mount", "--bind", passwd, "/etc/passwd")
    try:
        slow, dead = (stopped.submit("--wrap", f"echo {name} >>ran") for name in ("slow", "dead"))
        for job in slow, dead:
            await_cause(stopped, job, "the look-up of user 0 has had no answer")
    finally:
        machine.run("umount", "--lazy", "/etc/passwd")
    assert "the look-up of user 0" in stopped.log("controller")
    check_others_go_on(stopped)
    stopped.run("scancel", dead)
    stopped.await_state(dead, "CANCELLED")
    passwd.open("w").close()
    stopped.await_state(slow, "COMPLETED")
    assert stopped.await_file("ran") == "slow\n"


@contextmanager
def frozen(pid):
    """Not even KILL ends a process in cgroup v1's freezer. The cgroup is a child of its own."""
    lines = Path(f"/proc/{pid}/cgroup").read_text().splitlines()
    own, = [line.partition(":freezer:/")[2] for line in lines if ":freezer:" in line]
    group = FREEZER / own / f"frozen-{pid}"
    group.mkdir()
    try:
        (group / "cgroup.procs").write_text(str(pid))
        (group / "freezer.state").write_text("FROZEN")
        until(lambda: (group / "freezer.state").read_text() == "FROZEN\n")
        yield
    finally:
        (group / "freezer.state").write_text("THAWED")
        until(lambda: is_removed(group))


def is_removed(group):
    try:
        group.rmdir()
    except OSError:
        pass
    return not group.exists()


@needs_root
@pytest.mark.skipif(not FREEZER.exists(), reason="needs cgroup v1's freezer")
@pytest.mark.parametrize("last, ending", [("wait", "CANCELLED"), (gate("go"), "COMPLETED")],
                         ids=["cancelled", "left behind"])
def test_a_process_that_will_not_die(stopped, last, ending):
    conf = stopped.write_conf(f"{ROOMY}KillWait=1\nUnkillableStepTimeout=1")
    stopped.up("--conf", conf, "--simulate-gpus", 2)
    job = stopped.submit("--gpus=1", "--wrap", f"sleep 999 & echo $! >pid; {last}")
    pid = int(stopped.await_file("pid"))
    with frozen(pid):
        stopped.run(*(["scancel", job] if ending == "CANCELLED" else ["touch", "go"]))
        words = f"process {pid} is still there UnkillableStepTimeout after SIGKILL"
        await_cause(stopped, job, words)
        assert words in stopped.log("agent") and words in stopped.log("controller")
        until(lambda: words in (stopped.work / f"slurm-{job}.out").read_text())
        assert stopped.batch("--gpus=1", "--wrap", "echo $SLURM_JOB_GPUS") == "1\n"
        both = stopped.submit("--gpus=2", "--wrap", "true")
        stopped.crash("controller", "agent")
        stopped.up()
        await_cause(stopped, job, words)
        assert stopped.show(both, "%T %r") == "PENDING Resources"
    stopped.await_state(job, ending)
    stopped.await_state(both, "COMPLETED")
    assert not is_alive(pid) and "held up" not in stopped.out("berth", "why", job)
