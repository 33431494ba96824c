"""The limits that take hundreds of MiB to reach. tests/e2e/test_bounds.py has the others."""
import select
import struct
from contextlib import ExitStack

import pytest

import bounds
from bounds import CPU_S, MIB, ask, caps_on, frame, job, receive
from harness import TIMEOUT, needs_root, until
from test_protocol import connect, encode, joined  # noqa: F401

pytestmark = needs_root


@pytest.mark.parametrize("type, make_body, answer", [
    ("SUBMIT", lambda: job("#" * 63 * MIB), "limit of 32 MiB"),
    ("SUBMIT", lambda: job("#" * 31 * MIB), "larger than 4 MiB"),
    ("SUBMIT", lambda: b'{"array":[' + b"{}," * 500000 + b"{}]}", "Invalid job array"),
    ("HELLO", lambda: b'{"node":{"inventory":{"gpus":[' + b'{"cpus":"0-65535"},' * 500000 +
     b"{}]}}}", "not a request"),
    ("LIST_JOBS", lambda: {"filter": {"states": "0-65535," * 3 * MIB}}, "malformed"),
    ("LIST_JOBS", lambda: {"filter": {"states": "0," * 15 * MIB}}, "malformed"),
], ids=["too long", "string", "objects", "records", "ranges", "members"])
def test_the_largest_message_that_is_parsed_stays_within_the_caps(cluster, type, make_body, answer):
    with caps_on(cluster):
        assert answer in ask(cluster, type, make_body())["body"]["text"]


@pytest.mark.parametrize("joins", [False, True], ids=["controller", "agent"])
def test_messages_that_never_end_hold_the_memory_of_one(head, joins):
    host = head.join("login1", role="login") if joins else head
    chunk, sent = bytes(MIB), 0
    with caps_on(head), ExitStack() as stack:
        flood = [stack.enter_context(bounds.connect(host)) for _ in range(40)]
        for connection in flood:
            connection.sendall(struct.pack(">I", 60 * MIB))
        assert "main" in host.out("sinfo")  # by now the headers have been read
        for _ in range(59):
            flood[0].sendall(chunk)
        for _ in range(3):
            for connection in select.select([], flood[1:], [], 0)[1]:
                sent += connection.send(chunk)
            assert "main" in host.out("sinfo")
        assert sent and not select.select([], flood[1:], [], 0)[1]


def test_answers_that_are_not_read(cluster):
    id = ask(cluster, "SUBMIT", job("#" * 4 * MIB))["body"]["id"]
    with caps_on(cluster, 4 * CPU_S), ExitStack() as stack:
        for _ in range(64):
            last = stack.enter_context(bounds.connect(cluster))
            last.sendall(frame("SHOW_SCRIPT", {"id": id}))
            until(lambda: select.select([last], [], [], 1)[0])
        assert "limit of 256 MiB" in receive(last)["body"]["text"]
        last.sendall(frame("LIST_NODES", bounds.OUTLINE))  # a hang-up would have cancelled its job
        assert receive(last)["type"] == "CLUSTER"
        assert "main" in cluster.out("sinfo", user="nobody")
    until(lambda: ask(cluster, "SHOW_SCRIPT", {"id": id})["type"] == "SCRIPT")


@pytest.mark.parametrize("count, padding", [(65536, 0), (8, 31 * MIB)], ids=["many", "large"])
def test_a_joined_host_that_holds_its_users_to_nothing(head, connect, count, padding):  # noqa: F811
    id = head.submit("--hold", "--wrap", "true", user="nobody")
    uid = int(head.show(id, "%U"))
    peer = connect("login1", "login")
    peer.send("JOIN", protocol=1, name="login1")
    peer.receive("FILES")
    for number in range(count + 1):
        peer.socket.send(encode("FORWARDED", {"type": "WAIT", "body": {"job_id": id}},
                                {"connection": number, "uid": uid, "gid": uid}) + bytes(padding))
    assert "limit of 65536 requests or 256 MiB" in peer.receive("ERROR")["text"]
    assert head.out("srun", "echo", "ran") == "ran"


GPUS = b'{"node":{"inventory":{"gpus":[%s{}]}}}'


@pytest.mark.parametrize("blank", [b"", b" "], ids=["skimmed", "parsed"])
@pytest.mark.parametrize("body, item, count, answer", [
    (b'{"steps":[%s{}]}', b"{},", 7 * MIB, "limit of 1048576 values"),
    (GPUS, b"{},", 500000, "limit of 64 MiB once it is read"),
    (GPUS, b'{"cpus":"65535"},', 200000, "limit of 64 MiB once it is read"),
], ids=["values", "records", "sets"])
def test_a_joined_hosts_own_message_is_measured_too(head, connect,  # noqa: F811
                                                    blank, body, item, count, answer):
    peer = connect("node2")
    joined(peer, "node2")
    with caps_on(head):
        peer.socket.send(b'{"type":"HELLO","body":%s%s}' % (blank, body % (item * count)))
        assert answer in peer.receive("ERROR")["text"]


def test_a_sweep_of_waiting_sruns(cluster):
    with ExitStack() as stack:
        sruns = [stack.enter_context(cluster.start("srun", "--hold", "true")) for _ in range(200)]
        until(lambda: len(cluster.out("squeue", "-h", "-o", "%i").split()) == len(sruns))
        cluster.run("scontrol", "release", ",".join(map(str, range(1, len(sruns) + 1))))
        assert [srun.wait(TIMEOUT) for srun in sruns] == [0] * len(sruns)
