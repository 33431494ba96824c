"""Steps on two nodes: on one host, where srun passes descriptors, and on two, with relays."""
import os
import re
import signal
from pathlib import Path

import pytest

from harness import gate, is_alive
from pair import start_pair, start_waiting
from terminal import Terminal

PMI_RANK = Path(__file__).with_name("pmi-rank")


@pytest.fixture(params=["one-host", "two-hosts"])
def pair(request):
    if request.param == "one-host":
        head = request.getfixturevalue("stopped")
        return start_pair(head, head.new_host("node2"))
    network = request.getfixturevalue("network")
    return start_pair(network.head, network.new_host("node2"))


def lines(cluster, *argv, **options):
    return sorted(cluster.out(*argv, **options).splitlines())


def test_streams(pair):
    script = "echo $SLURMD_NODENAME $(cat); printf $SLURM_PROCID >&2"
    result = pair.run("srun", "-N2", "-n4", "-l", "sh", "-c", script, input="hi")
    assert sorted(result.stdout.splitlines()) == [
        "0: node1 hi", "1: node1 hi", "2: node2 hi", "3: node2 hi"]
    assert sorted(result.stderr.splitlines()) == ["0: 0", "1: 1", "2: 2", "3: 3"]
    assert lines(pair, "srun", "-N2", "-l", "-i1", "cat", input="hi\n") == ["1: hi"]
    assert pair.out("sh", "-c", "srun -N2 yes | head -1") == "y"

    data = os.urandom(4 << 20)
    assert pair.run("srun", "-w", "node2", "cat", input=data, errors=None).stdout == data
    # A node whose tasks read nothing does not keep the input from the others.
    assert pair.out("srun", "-N2", "sh", "-c",
                    f"[ $SLURM_PROCID = 0 ] && wc -c && exec touch read; exec <&-; {gate('read')}",
                    input=(2 << 20) * "x") == str(2 << 20)


def test_lines_of_different_nodes_never_mix(pair):
    output = pair.out("srun", "-N2", "-n4", "sh", "-c",
                      "yes $(seq -s $SLURM_PROCID 50) | head -5000").splitlines()
    assert (len(output), len(set(output))) == (20000, 4)


def test_files(pair):
    pair.run("srun", "-N2", "-n4", "-m", "cyclic", "-o", "%N/%n.%s.%t", "-e", "all-%j", "sh", "-c",
             "umask; echo e >&2", umask=0o027)
    assert sorted(str(path.relative_to(pair.work)) for path in pair.work.glob("*/*")) == [
        "node1/0.0.0", "node1/0.0.2", "node2/1.0.1", "node2/1.0.3"]
    assert (pair.work / "node2/1.0.3").stat().st_mode & 0o777 == 0o640
    assert (pair.await_file("node2/1.0.3"), pair.await_file("all-1")) == ("0027\n", 4 * "e\n")

    (pair.work / "node1.in").write_text("")
    result = pair.run("srun", "-N2", "-i", "%N.in", "sh", "-c", gate("never"), status=1)
    assert f"Could not open stdin file {pair.work}/node2.in" in result.stderr
    pair.await_state(2, "FAILED")

    (pair.work / "full0").symlink_to("/dev/full")
    assert f"cannot write to {pair.work}/full0: No space left" in pair.run(
        "srun", "-w", "node2", "-o", "full%t", "echo", status=1).stderr


def test_failures_name_their_node(pair):
    result = pair.run("srun", "-N2", "-n4", "sh", "-c", "exit $((SLURM_NODEID * 5))", status=5)
    assert re.fullmatch(r"(srun: error: node2: tasks? [23-]+: Exited with exit code 5\n)+",
                        result.stderr)
    pair.run("srun", "-N2", "-K", "sh", "-c", f"[ $SLURM_PROCID = 1 ] && exit 1; {gate('never')}",
             status=143)


def test_signals_reach_every_node(pair):
    srun, tasks = start_waiting(pair)
    srun.send_signal(signal.SIGUSR1)
    assert sorted(srun.stdout.readline() for _ in tasks) == ["0: got USR1\n", "1: got USR1\n"]
    pair.run("scancel", 1)
    errors = srun.communicate(timeout=60)[1]
    assert "ON node1 CANCELLED" in errors and "ON node2 CANCELLED" in errors
    assert srun.returncode == 143


def test_a_dead_srun_ends_its_step_on_every_node(pair):
    srun, tasks = start_waiting(pair)
    srun.kill()
    pair.await_state(1, "CANCELLED")
    assert not any(map(is_alive, tasks))


def test_a_step_outlives_every_daemon(pair):
    srun = pair.start("srun", "-N2", "cat", stdin=-1)
    for turn in "ab":
        print(turn, file=srun.stdin, flush=True)
        assert [srun.stdout.readline() for _ in "12"] == 2 * [f"{turn}\n"]
        if turn == "a":
            pair.crash("controller", "agent"), pair.node2.crash("agent")
    assert srun.communicate(timeout=60) == ("", "") and srun.returncode == 0
    pair.up(), pair.node2.up()
    pair.await_state(1, "COMPLETED")


def test_a_lost_supervisor_ends_the_step(pair):
    srun, tasks = start_waiting(pair)
    os.kill(int(pair.out("ps", "-o", "ppid=", tasks[1])), signal.SIGKILL)
    assert "node2: lost the step's supervisor" in srun.communicate(timeout=60)[1]
    pair.await_state(1, "FAILED")
    assert srun.returncode == 1 and not any(map(is_alive, tasks))


def test_a_terminal(pair):
    env = {"PS1": "ready$ ", "TERM": "dumb"}
    with Terminal(pair, "srun", "-w", "node2", "--pty", "bash", "--norc", env=env) as terminal:
        def run(line, pattern):
            terminal.expect(r"ready\$ ")
            terminal.type(f"{line}\r")
            terminal.expect(pattern)

        run("echo $SLURM_JOB_NAME@$SLURMD_NODENAME $(stty size)", "bash@node2 24 80\r\n")
        run("sh -c 'trap \"stty size; exit\" WINCH; echo $((1+1))go; while sleep .02; do :; done'",
            "2go")
        terminal.resize(50, 132)
        terminal.expect("50 132")

        run("sh -c 'echo $((1+2))go; exec sleep 600'", "3go")
        terminal.type("\x1a")
        terminal.expect("Stopped")
        run("bg; jobs", "Running")
        run("kill %1; wait; sh -c 'echo $((1+3))go; exec sleep 600'", "4go")
        terminal.type("\x03")
        run("echo status $?", "status 130")

        assert not terminal.is_as_it_was()
        run("exit 9", "node2: task 0: Exited with exit code 9\r\n")
        assert terminal.process.wait(60) == 9 and terminal.is_as_it_was()


def test_only_the_first_task_has_the_terminal(pair):
    script = f"tty >tty$SLURM_PROCID; echo from $SLURM_PROCID; {gate('never')}"
    with Terminal(pair, "srun", "-N2", "--pty", "sh", "-c", script) as terminal:
        assert terminal.expect("from .")[0] == "from 0"
        assert pair.await_file("tty0").startswith("/dev/pts/")
        assert pair.await_file("tty1") == "not a tty\n"
        pair.run("scancel", 1)
        terminal.expect(r"CANCELLED AT \S+ \*\*\*\r\n")
        assert terminal.process.wait(60) == 143 and terminal.is_as_it_was()
    assert "disregarding --pty" in pair.run("srun", "--pty", "true").stderr


def test_pmi(pair):
    command = "srun", "-N2", "-n4", "--mpi=pmi2"
    for version in 1, 2:
        assert lines(pair, *command, PMI_RANK, version) == 4 * ["(vector,(0,2,2)) v;0 v;1 v;2 v;3"]
    assert "node2: task 3 aborts the step: exit code 5" in pair.run(
        *command, PMI_RANK, 1, "abort", status=137).stderr
    for absent in "$SLURM_NODEID = 1", "$SLURM_PROCID = 1":
        assert "it waits for ranks that have ended" in pair.run(
            *command, "sh", "-c", f"[ {absent} ] || exec {PMI_RANK} 1", status=137).stderr
    assert "malformed PMI message" in pair.run(
        *command, "bash", "-c", f"echo hello >&$PMI_FD; {gate('never')}", status=137).stderr
