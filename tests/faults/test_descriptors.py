"""Daemons with no descriptor left, and clients that hold theirs and do nothing."""
import json
import os
import resource
import socket
import struct
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness import PORT, gate, until
from machine import ROOMY


@contextmanager
def used_up(pid):
    """The limit is on a new descriptor's number, so those that are open stay good."""
    before = resource.prlimit(pid, resource.RLIMIT_NOFILE)
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (3, before[1]))
    try:
        yield
    finally:
        resource.prlimit(pid, resource.RLIMIT_NOFILE, before)


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def check_rests(pid):
    """A busy machine can only make this pass."""
    before = cpu_seconds(pid)
    time.sleep(2)
    assert cpu_seconds(pid) - before < 0.2


def test_the_controller_says_so_rests_and_recovers(stopped):
    stopped.open_port()
    stopped.configure(ROOMY)
    first = stopped.submit("--wrap", gate("go"))
    stopped.submit(f"--dependency=afterok:{first}", "--wrap", "echo >ran")
    pid = stopped.pid("controller")
    with used_up(pid), socket.create_connection((stopped.listen.split(":")[0], PORT)):
        sinfo = stopped.start("sinfo", "-ho", "%N")
        until(lambda: "Too many open files" in stopped.log("controller"))
        check_rests(pid)
        (stopped.work / "go").touch()
        stopped.await_file("ran")
    assert sinfo.communicate(timeout=60)[0] == "node1\n"
    assert stopped.batch("--wrap", "echo fine") == "fine\n"
    stopped.join("node2")


def test_the_agent_requeues_what_it_cannot_start_and_loses_no_result(stopped):
    stopped.configure(ROOMY)
    ending = stopped.submit("--wrap", f"echo >up; {gate('go')}; exit 3")
    stopped.await_file("up")
    pid = stopped.pid("agent")
    with used_up(pid):
        new = stopped.submit("--wrap", "true")
        until(lambda: "Too many open files" in stopped.out("sinfo", "-ho", "%E"))
        (stopped.work / "go").touch()
        check_rests(pid)
    stopped.await_state(ending, "FAILED")
    assert stopped.out("sacct", "-nPXj", ending, "-o", "ExitCode") == "3:0"
    stopped.await_state(new, "COMPLETED")


def connect(host, stack):
    client = stack.enter_context(socket.socket(socket.AF_UNIX))
    client.connect(str(host.dir / "controller.sock"))
    return client


def test_clients_that_stall_or_never_read_hold_nobody_up(head):
    text = json.dumps({"type": "SHOW_CONFIG", "body": {}}).encode()
    request = struct.pack("!I", len(text)) + text
    for host, daemon in (head, "controller"), (head.join("node2"), "agent"):
        with ExitStack() as stack:
            stalled = {cut: connect(host, stack) for cut in (0, 2, 4, len(request) - 1)}
            for cut, client in stalled.items():
                client.sendall(request[:cut])
            connect(host, stack).sendall(struct.pack("!I", 30 << 20) + b"{")
            deaf = connect(host, stack)
            deaf.setblocking(False)
            assert deaf.send(request * 5000)
            assert head.batch("-w", host.name, "--wrap", "srun echo fine") == "fine\n"
            check_rests(host.pid(daemon))
            for cut, client in stalled.items():
                client.sendall(request[cut:])
                assert b'"CONFIG"' in client.makefile("rb").read(40)
