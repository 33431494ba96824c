"""Past a stated limit the refusal names it, and costs less than 1 GiB and 3 s of CPU."""
import os
import pwd
import re
import resource
import select
import signal
import struct
from contextlib import ExitStack

import pytest

from bounds import MIB, OUTLINE, ask, caps_on, connect, frame, job, receive, refusal
from harness import ROOT, is_stopped, needs_root, until


@pytest.fixture(scope="module")
def running(shared_cluster):
    shared_cluster.up()
    return shared_cluster


@pytest.fixture
def capped(running):
    with caps_on(running):
        yield running


@pytest.mark.parametrize("option, limit", [
    ("--array=0-4000000000", "up to 4000000"),
    ("--array=0-4000000", "below 1001, which is MaxArraySize"),
    ("--nodelist=a[0-99999]b[0-99999]", "more than 131072 names"),
    ("--exclude=" + "n" * 256, "longer than 255 bytes"),
    ("--comment=" + "c" * 8193, "limit of 8192 bytes"),
    ("--dependency=afterany" + ":1" * 5000, "limit of 8192 bytes"),
    ("--ntasks=18446744073709551617", "to 2147483647"),
    ("--ntasks=1048577", "to 1048576"),
    ("--nodes=65537", "to 65536"),
    ("--extra-node-info=2147483647:2147483647:2147483647", "must be from 1 to"),
], ids=lambda text: text[:24])
def test_an_option(capped, option, limit):
    assert limit in refusal(capped, "sbatch", option, "--wrap", "true")


def test_a_script(capped):
    with open(capped.work / "huge.sh", "w") as script:
        script.write("#!/bin/sh\n")
        script.truncate(256 * MIB)
    assert "larger than 4 MiB" in refusal(capped, "sbatch", "huge.sh")


@pytest.mark.parametrize("command", ["squeue", "sinfo", "sprio"])
def test_a_formats_widths(capped, command):
    assert "limit of 1048576" in refusal(capped, command, "-o", "%65536i%65536N" * 9000)


@pytest.mark.parametrize("type, make_body, limit", [
    ("SUBMIT", lambda: job("#" * (4 * MIB + 1)), "larger than 4 MiB"),
    ("SUBMIT", lambda: job(env=["a" * 9 * MIB]), "over 8 MiB together"),
    ("SUBMIT", lambda: job(array=[{"last": 4000000000, "step": 1}]), "Invalid job array spec"),
    ("SUBMIT", lambda: job(demand={"exclude": "a[0-99999]b[0-99999]"}), "more than 131072 names"),
    ("SUBMIT", lambda: job(demand={"ntasks": 1 << 62, "cpus_per_task": 4}), "to 1048576"),
    ("SUBMIT", lambda: job(demand={"mem_mib": 1 << 64}), "too big integer"),
    ("SUBMIT", lambda: b'{"array":[' + b"{}," * 7 * MIB + b"{}]}", "limit of 1048576 values"),
    ("SUBMIT", lambda: b"[" * 100000, "limit of 32 levels"),
    ("LIST_JOBS", lambda: {"filter": {"names": ["a"] * 4097}}, "limit of 4096"),
    ("LIST_HISTORY", lambda: {"filter": {"uids": [1] * 4097}}, "limit of 4096"),
    ("ANONYMOUS", lambda: b"{}}\0" + b"[" * 100000, "limit of 32 levels"),
    ("UPDATE_JOB", lambda: {"job": {"id": 1}, "members": ["name"] * 4097}, "limit of 4096"),
])
def test_a_request_sent_straight_to_the_socket(capped, type, make_body, limit):
    assert limit in ask(capped, type, make_body())["body"]["text"]


def test_a_message_is_refused_by_its_header(capped):
    with connect(capped) as connection:
        connection.sendall(struct.pack(">I", 256 * MIB))
        assert "limit of 64 MiB" in receive(connection)["body"]["text"]
        assert connection.recv(1) == b""


def test_large_requests_wait_for_room_and_small_ones_do_not(capped):
    large = frame("LIST_NODES", {**OUTLINE, "padding": "a" * MIB})
    with connect(capped) as stalled, connect(capped) as waiting:
        stalled.sendall(struct.pack(">I", 64 * MIB - 4))
        ask(capped, "LIST_NODES", OUTLINE)  # by now that has been read
        waiting.sendall(frame("LIST_NODES", {**OUTLINE, "padding": "a" * 5000}))
        for _ in range(3):
            assert ask(capped, "LIST_NODES", OUTLINE)["type"] == "CLUSTER"
        assert not select.select([waiting], [], [], 0)[0]
        stalled.close()
        assert receive(waiting)["type"] == "CLUSTER"
        waiting.sendall(large)
        assert receive(waiting)["type"] == "CLUSTER"


def test_a_sweep_is_served_in_full(capped):
    request = frame("SUBMIT", job(env=["A=" + "a" * 8000]))
    with ExitStack() as stack:
        connections = [stack.enter_context(connect(capped)) for _ in range(300)]
        for connection in connections:
            connection.sendall(request)
        assert len({receive(connection)["body"]["id"] for connection in connections}) == 300


def test_sprio_lists_more_than_a_page(cluster):
    request = frame("SUBMIT", {**job(), "hold": False})
    cluster.run("scontrol", "update", "NodeName=node1", "State=DRAIN", "Reason=test")
    with ExitStack() as stack:
        connections = [stack.enter_context(connect(cluster)) for _ in range(101)]
        for connection in connections:
            connection.sendall(request * 10)
        ids = [receive(connection)["body"]["id"] for connection in connections * 10]
    assert cluster.out("sprio", "-h", "-o", "%i").split() == list(map(str, sorted(ids)))


def test_requests_sent_ahead_are_answered_in_turn(capped):
    with connect(capped) as connection:
        connection.sendall(frame("LIST_NODES", {**OUTLINE, "padding": "a" * 3000}) * 3 +
                           frame("SHOW_CONFIG", {"padding": "a" * 9000}) + frame("GET_BOOK", {}))
        assert [receive(connection)["type"] for _ in range(5)] == [
            "CLUSTER", "CLUSTER", "CLUSTER", "CONFIG", "BOOK"]


@needs_root
def test_one_users_connections_leave_room_for_another(capped):
    pid = capped.pid("controller")
    hard = resource.prlimit(pid, resource.RLIMIT_NOFILE)[1]
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (200, hard))
    with ExitStack() as stack:
        connections = [stack.enter_context(connect(capped)) for _ in range(300)]
        assert "limit of 100 connections" in receive(connections[-1])["body"]["text"]
        assert "limit of 100 connections" in refusal(capped, "sbatch", "--wrap", "#" * 100000)
        assert "main" in capped.out("sinfo", user="nobody")
    until(lambda: capped.run("sinfo", status=None).returncode == 0)


@needs_root
def test_another_user_is_served_ahead_of_a_backlog(cluster):
    """Job ids tell the order. The controller is stopped so that all of it arrives together."""
    pid = cluster.pid("controller")
    slow = frame("TEST_SUBMIT", job(demand={"exclude": "a[0-99999]"}))
    with ExitStack() as stack:
        own = [stack.enter_context(connect(cluster)) for _ in range(9)]
        os.seteuid(pwd.getpwnam("nobody").pw_uid)
        try:
            other = stack.enter_context(connect(cluster))
        finally:
            os.seteuid(0)
        ask(cluster, "LIST_NODES", OUTLINE)  # by now all have been accepted
        os.kill(pid, signal.SIGSTOP)
        until(lambda: is_stopped(pid))
        for connection in own[:-1]:
            connection.sendall(slow)
        own[-1].sendall(frame("SUBMIT", job()))
        other.sendall(frame("SUBMIT", job()))
        os.kill(pid, signal.SIGCONT)
        assert [receive(each)["body"]["id"] for each in (other, own[-1])] == [1, 2]


def test_the_manual_states_every_bound():
    header = (ROOT / "src/model/bounds.h").read_text()
    names = re.findall(r"^(?:    |#define )([A-Z_]+) [=(]", header, re.M)
    manual = (ROOT / "docs/promises.md").read_text()
    assert len(names) > 20 and not [name for name in names if f"`{name}`" not in manual]
