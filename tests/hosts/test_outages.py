"""Cut links, lost packets and killed daemons: no GPU has two jobs, and no attempt runs twice."""
import os
import signal

import pytest

from harness import gate, is_alive, until

# Each attempt signs in, and fails if another process holds its node's GPU.
JOB = f"""#!/bin/sh
exec 9>gpu-of-$(hostname)
flock -n 9 || {{ echo $SLURM_JOB_ID >>clashes; exit 1; }}
echo $SLURM_JOB_ID ${{SLURM_RESTART_COUNT:-0}} $(hostname) $$ >>attempts
{gate('go')}
"""


def start(network, timeout, *names):
    """The controller's node has no GPU, and each of the others has one."""
    network.head.configure(f"SlurmdTimeout={timeout}\nNodeName=node1")
    (network.head.work / "job").write_text(JOB)
    return network.head, *(network.join(name, gpus=1) for name in names)


def attempts(head):
    path = head.work / "attempts"
    return [line.split() for line in path.read_text().splitlines()] if path.exists() else []


def submit(head, *options):
    return head.submit("--gpus=1", *options, "job")


def finish(head, *jobs):
    """Returns the attempts as "JOB ATTEMPT NODE"."""
    (head.work / "go").touch()
    for job in jobs:
        head.await_state(job, "COMPLETED")
    assert not (head.work / "clashes").exists()
    return [" ".join(attempt[:3]) for attempt in attempts(head)]


def test_a_short_outage_harms_no_job(network):
    head, node2 = start(network, 16, "node2")
    first = submit(head)
    until(lambda: attempts(head))
    network.cut(node2)
    second = submit(head)
    assert "Unable to contact slurm controller" in node2.run("squeue", status=1).stderr
    until(lambda: head.node_state("node2").endswith("*"))
    (head.work / "go").touch()
    until(lambda: not is_alive(attempts(head)[0][3]))
    assert (head.show(first, "%T"), head.show(second, "%T")) == ("RUNNING", "PENDING")
    network.mend(node2)
    assert finish(head, first, second) == ["1 0 node2", "2 0 node2"]


@pytest.mark.parametrize("then", ["mended", "agent killed", "controller killed"])
def test_a_launch_into_a_cut_link_runs_once(network, then):
    head, node2 = start(network, 300, "node2")
    network.cut(node2)
    job = submit(head)
    head.await_state(job, "RUNNING")
    if then == "agent killed":
        node2.crash("agent")
    if then == "controller killed":
        head.crash("controller")
        head.up()
    network.mend(node2)
    node2.join(status=None)
    assert finish(head, job) == ["1 0 node2"]


@pytest.mark.parametrize("silence", ["cut", "frozen", "killed"])
def test_a_node_that_is_silent_past_slurmd_timeout(network, silence):
    head, node2, node3 = start(network, 3, "node2", "node3")
    moved = submit(head)
    until(lambda: attempts(head))
    stale = attempts(head)[0][3]
    if silence == "cut":
        network.cut(node2)
    else:
        os.kill(node2.pid("agent"), signal.SIGSTOP if silence == "frozen" else signal.SIGKILL)
    until(lambda: head.node_state("node2") == "down*" and len(attempts(head)) == 2, timeout=15)
    assert "Not responding" in head.out("sinfo", "-hR") and is_alive(stale)

    waiting = submit(head)
    network.mend(node2)
    if silence == "frozen":
        os.kill(node2.pid("agent"), signal.SIGCONT)
    node2.join(status=None)
    until(lambda: len(attempts(head)) == 3)
    assert not is_alive(stale)
    assert finish(head, moved, waiting) == ["1 0 node2", "1 1 node3", "2 0 node2"]


def test_a_job_that_cannot_be_requeued_ends_node_fail(network):
    head, node2 = start(network, 3, "node2")
    job = submit(head, "--no-requeue")
    until(lambda: attempts(head))
    network.cut(node2)
    head.await_state(job, "NODE_FAIL")
    network.mend(node2)
    until(lambda: head.node_state("node2") == "idle")
    assert not is_alive(attempts(head)[0][3]) and len(attempts(head)) == 1


@pytest.mark.parametrize("status, state", [(0, "idle"), (1, "drained")])
def test_a_node_that_was_given_up_runs_its_epilogs_when_it_returns(network, status, state):
    head, epilog = network.head, network.head.work / "epilog"
    epilog.write_text(f"""#!/bin/sh
cd {head.work}
echo $SLURM_JOB_ID $SLURM_JOB_GPUS $(flock -n gpu-of-node2 echo free) >>epilogs
{gate('cleaned')}
exit {status}
""")
    epilog.chmod(0o755)
    _, node2 = start(network, f"3\nMinJobAge=2\nEpilog={epilog}", "node2")
    submit(head, "--no-requeue")
    until(lambda: attempts(head))
    node2.crash("agent")
    until(lambda: not head.out("squeue", "-h", "-t", "all"))  # failed, and then forgotten
    head.crash("controller")
    head.up()

    node2.join(status=None)
    assert head.await_file("epilogs") == "1 0 free\n"
    waiting = submit(head)
    node2.crash("agent")
    node2.join()
    assert head.show(waiting, "%T") == "PENDING"
    assert "Running the Epilog" in head.out("scontrol", "show", "node", "node2")
    head.run("scancel", waiting)
    (head.work / "cleaned").touch()
    until(lambda: head.node_state("node2") == state)
    assert head.await_file("epilogs") == "1 0 free\n"


def has_lost_a_packet(node):
    node.run("squeue")
    return node.out("cat", "/proc/net/snmp").split("Tcp:")[2].split()[11] != "0"  # RetransSegs


def test_a_network_that_drops_packets(network):
    head, *nodes = start(network, 300, "node2", "node3")
    for node in nodes:
        network.drop_packets(node, 0.1)
        until(lambda: has_lost_a_packet(node))
    (head.work / "go").touch()
    jobs = [submit(head) for _ in range(12)]
    until(lambda: len(attempts(head)) >= 4)
    head.crash("controller")
    head.up()
    assert sorted(int(line.split()[0]) for line in finish(head, *jobs)) == jobs


@pytest.mark.parametrize("daemons", ["controller", "agent", "controller agent"])
def test_killing_daemons_in_the_middle_of_a_step(network, daemons):
    head, node2 = start(network, 300, "node2")
    srun = head.start("srun", "-N2", "sh", "-c",
                      f"hostname | tee -a ran; {gate('go')}; echo done; exit 3")
    assert {srun.stdout.readline() for _ in range(2)} == {"node1\n", "node2\n"}
    job = submit(head)
    if "controller" in daemons:
        head.crash("controller")
    if "agent" in daemons:
        node2.crash("agent")
    (head.work / "go").touch()
    assert [srun.stdout.readline() for _ in range(2)] == ["done\n"] * 2
    head.up()
    node2.up()
    srun.communicate(timeout=60)
    assert srun.returncode == 3 and finish(head, job) == ["2 0 node2"]
    head.await_state(1, "FAILED")
    assert sorted((head.work / "ran").read_text().split()) == ["node1", "node2"]
