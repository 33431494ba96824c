"""srun's relays: who they run as, and what becomes of a step when they or their link fail."""
import ctypes
import os
import signal
import socket
import time
from pathlib import Path

import pytest

from harness import gate, is_alive, is_stopped, until
from pair import CONF, start_pair, start_waiting

PIDFD_GETFD = 438


@pytest.fixture
def apart(network):
    return start_pair(network.head, network.new_host("node2"))


def relay_of(host, role):
    """The pid of the one relay in that host's namespace."""
    namespace = host.out("readlink", "/proc/self/ns/net")
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if ((process / "cmdline").read_text().endswith(f"berth-relay\0{role}\0")
                    and os.readlink(process / "ns/net") == namespace):
                found.append(int(process.name))
        except (OSError, UnicodeError):
            pass
    assert len(found) == 1
    return found[0]


def break_connections(pid):
    """End a process's TCP connections under it, with whatever they hold."""
    process = os.pidfd_open(pid)
    for fd in os.listdir(f"/proc/{pid}/fd"):
        if (copy := ctypes.CDLL(None).syscall(PIDFD_GETFD, process, int(fd), 0)) < 0:
            continue
        if "socket" not in os.readlink(f"/proc/self/fd/{copy}"):
            os.close(copy)
            continue
        with socket.socket(fileno=copy) as sock:
            if sock.family == socket.AF_INET:  # connecting to AF_UNSPEC resets it
                ctypes.CDLL(None).connect(copy, bytes(16), 16)
    os.close(process)


def test_relays_run_as_the_user_and_inside_the_fence(apart):
    srun = apart.start("srun", "-w", "node2", "-o", "own%t", "sh", "-c",
                       f"cat /proc/self/cgroup >groups; {gate('go')}", user="nobody")
    groups = apart.await_file("groups")
    proxy, hub = relay_of(apart.node2, "proxy"), relay_of(apart, "hub")
    assert [apart.out("ps", "-o", "user=,ruser=", pid).split() for pid in (proxy, hub)] == \
        2 * [["nobody", "nobody"]]
    assert Path(f"/proc/{proxy}/cgroup").read_text() == groups.replace("step_0", "relay_0")
    assert (apart.work / "own0").owner() == "nobody"
    (apart.work / "go").touch()
    assert srun.wait(60) == 0
    until(lambda: not is_alive(proxy) and not is_alive(hub))


def test_a_step_on_sruns_own_host_starts_no_relay(apart):
    assert "berth-relay" not in apart.out(
        "sh", "-c", "exec srun -w node1 sh -c \"ps -o args= --ppid $$; ss -Htlp\"")


def test_a_slow_reader_holds_up_its_tasks_and_nothing_else(apart):
    script = f"trap 'echo got USR1 >&2' USR1; seq 3000000 & echo up >&2; {gate('go')}; wait"
    srun = apart.start("srun", "-w", "node2", "sh", "-c", f"{script}; touch written")
    assert srun.stderr.readline() == "up\n"
    assert apart.out("srun", "-w", "node2", "echo", "another") == "another"
    srun.send_signal(signal.SIGUSR1)
    assert srun.stderr.readline() == "got USR1\n"
    (apart.work / "go").touch()
    assert apart.out("srun", "-N2", "ls") == "go\ngo"
    assert srun.stdout.read().split() == [str(n + 1) for n in range(3000000)]


def test_no_byte_is_lost_or_repeated_when_connections_break(apart):
    srun = apart.start("srun", "-w", "node2", "seq", 1500000)
    output = srun.stdout.readline()
    proxy = relay_of(apart.node2, "proxy")
    for _ in range(5):
        output += srun.stdout.read(1 << 20)
        break_connections(proxy)
    assert (output + srun.stdout.read()).split() == [str(n + 1) for n in range(1500000)]
    assert srun.wait(60) == 0


def test_a_short_cut_harms_no_step(network, apart):
    srun = apart.start("srun", "-w", "node2", "sh", "-c",
                       f"echo before; {gate('go')}; echo during; echo >said; cat", stdin=-1)
    assert srun.stdout.readline() == "before\n"
    network.cut(apart.node2)
    break_connections(relay_of(apart.node2, "proxy"))
    print("typed", file=srun.stdin, flush=True)
    (apart.work / "go").touch()
    apart.await_file("said")
    network.mend(apart.node2)
    assert srun.communicate(timeout=60) == ("during\ntyped\n", "") and srun.returncode == 0


def test_lost_packets_harm_no_step(network, apart):
    network.drop_packets(apart.node2, 0.05)
    data = os.urandom(1 << 20)
    assert apart.run("srun", "-w", "node2", "cat", input=data, errors=None).stdout == data


@pytest.mark.slow_clock
def test_a_cut_that_outlasts_the_connection_harms_no_step(network, apart):
    def has_connection():
        return "berth-relay" in apart.node2.out("ss", "-Htp", "state", "established")

    srun = apart.start("srun", "-w", "node2", "cat", stdin=-1)
    print("before", file=srun.stdin, flush=True)
    assert srun.stdout.readline() == "before\n" and has_connection()
    network.cut(apart.node2)
    print("during", file=srun.stdin, flush=True)
    until(lambda: not has_connection())
    network.mend(apart.node2)
    assert srun.communicate(timeout=60) == ("during\n", "") and srun.returncode == 0


def test_a_suspended_srun_is_not_a_lost_one(apart):
    apart.configure(f"{CONF}SlurmdTimeout=2")
    job = apart.submit("-N2", "--wrap", f"srun -N1 -w node2 sh -c 'echo >up; {gate('go')}; echo a'")
    apart.await_file("up")
    apart.run("scontrol", "suspend", job)
    until(lambda: is_stopped(relay_of(apart, "hub")))
    break_connections(relay_of(apart.node2, "proxy"))
    time.sleep(3)  # longer than the relay's patience
    apart.run("scontrol", "resume", job)
    (apart.work / "go").touch()
    apart.await_state(job, "COMPLETED")
    assert apart.await_file(f"slurm-{job}.out") == "a\n"


def test_a_long_cut_ends_the_step_on_both_sides(network, apart):
    apart.configure(f"{CONF}SlurmdTimeout=2")
    srun, tasks = start_waiting(apart)
    network.cut(apart.node2)
    break_connections(relay_of(apart.node2, "proxy"))
    assert "node2: lost the step's supervisor" in srun.communicate(timeout=60)[1]
    until(lambda: not any(map(is_alive, tasks)))
    network.mend(apart.node2)
    apart.await_state(1, "NODE_FAIL")


def test_a_step_ends_when_its_srun_and_its_hub_die_together(apart):
    srun = apart.start("srun", "-w", "node2", "sh", "-c", f"echo $$; {gate('never')}")
    task = int(srun.stdout.readline())
    srun.send_signal(signal.SIGSTOP)
    os.kill(relay_of(apart, "hub"), signal.SIGKILL)
    srun.kill()
    apart.await_state(1, "CANCELLED")
    assert not is_alive(task)


def test_a_killed_relay_fails_the_step(apart):
    srun, tasks = start_waiting(apart)
    os.kill(relay_of(apart.node2, "proxy"), signal.SIGKILL)
    assert "its relay was killed" in srun.communicate(timeout=60)[1]
    assert srun.returncode == 1 and not any(map(is_alive, tasks))


def test_srun_on_a_compute_node_and_in_a_batch_job(apart):
    output = apart.batch("-N2", "--wrap", "srun -N1 -w node2 srun --overlap -N2 -n2 "
                                          "printenv SLURMD_NODENAME")
    assert sorted(output.split()) == ["node1", "node2"]


def test_the_port_range_is_kept(apart):
    apart.configure(f"{CONF}SrunPortRange=7001-7001")
    srun, _ = start_waiting(apart)
    assert f"{apart.address}:7001" in apart.node2.out("ss", "-Htn", "state", "established")
    assert "all of SrunPortRange=7001-7001 are taken" in apart.run("srun", "true", status=1).stderr
    (apart.work / "go").touch()
    assert srun.wait(60) == 0
    until(lambda: apart.run("srun", "-N2", "true", status=None).returncode == 0)


@pytest.mark.slow_clock
def test_a_node_that_cannot_reach_srun_says_where_it_tried(apart):
    apart.configure(f"{CONF}SrunPortRange=7001-7001")
    apart.node2.namespace.run("ip rule add dport 7001 blackhole")
    errors = apart.run("srun", "-N2", "touch", "ran", status=1, timeout=120).stderr
    assert f"cannot reach its srun at port 7001 of {apart.address}" in errors
    assert "SrunPortRange" in errors and not (apart.work / "ran").exists()
