"""The controller and an agent of another version, or one that says what it should not."""
import json
import os
import re
import socket
import time

import pytest
import zmq
from zmq.utils import z85

from harness import TIMEOUT, gate, until

BATCH_STEP = -1


def encode(type, enclosure, body):
    messages = filter(None, [{"type": type, "body": body}, enclosure])
    return b"\0".join(json.dumps(message).encode() for message in messages)


class Peer:
    """A scripted agent's connection, made with this secret key."""

    def __init__(self, context, token, secret):
        _, host, port, controller_key, _ = token.split(":")
        self.socket = context.socket(zmq.DEALER)
        self.socket.rcvtimeo = TIMEOUT * 1000
        self.socket.curve_serverkey = z85.encode(bytes.fromhex(controller_key))
        self.socket.curve_secretkey = secret
        self.socket.curve_publickey = zmq.curve_public(secret)
        self.socket.connect(f"tcp://{host}:{port}")

    def send(self, type, enclosure=None, **body):
        self.socket.send(encode(type, enclosure, body))

    def receive(self, type):
        """The next message's body, or that of the one that it encloses."""
        while (data := self.socket.recv()).startswith(b"\0"):
            self.socket.send(data)  # a heartbeat
        message = json.loads(data.split(b"\0")[-1])
        assert message["type"] == type, message
        return message["body"]

    def hello(self, name, generation, inventory=(), **more):
        self.send("HELLO", node={"name": name, "spool_id": "s", "boot_id": "b",
                                 "generation": generation,
                                 "inventory": {"cpus": 1, **dict(inventory)}}, **more)

    def ask(self, type, body, answer, **visitor):
        self.send("FORWARDED", {"type": type, "body": body}, connection=1, **visitor)
        return self.receive(answer)


@pytest.fixture
def connect(head):
    """Gives a function that enrols a host, and returns a connection with its key."""
    def connect(name, role="compute"):
        token, (public, secret) = head.token("--role", role), zmq.curve_keypair()
        for attempt in "lost", "repeated":
            peer = Peer(context, token, z85.encode(bytes.fromhex(token.split(":")[-1])))
            peer.send("ENROL", protocol=1, name=name, key=z85.decode(public).hex())
            assert peer.receive("ENROLLED")["name"] == name
            peers.append(peer)
        peers.append(Peer(context, token, secret))
        return peers[-1]

    context, peers = zmq.Context(), []
    yield connect
    context.destroy(linger=0)


def joined(peer, name, protocol=1):
    peer.send("JOIN", protocol=protocol, name=name)
    peer.receive("FILES")
    return peer.receive("SETUP")


def test_an_agent_of_the_next_version_is_understood(head, connect):
    peer = connect("node2")
    setup = joined(peer, "node2", protocol=2)
    peer.send("INVENTED_LATER", colour="blue")
    peer.hello("node2", setup["generation"], invented_later=[1, 2])
    peer.receive("OK")
    assert head.node_state("node2") == "idle"


@pytest.mark.parametrize("protocol", [0, 3])
def test_one_that_is_further_off_is_told_so(head, connect, protocol):
    peer = connect("node2")
    peer.send("JOIN", protocol=protocol, name="node2")
    why = f"the agent speaks protocol {protocol} and the controller 1"
    assert why in peer.receive("ERROR")["text"] and why in head.log("controller")


def test_an_agent_is_who_its_key_says(head, connect):
    job = head.submit("--wrap", gate("go"))
    head.await_state(job, "RUNNING")
    peer = connect("node2")
    setup = joined(peer, "node1")
    assert setup["node"]["name"] == "node2"
    peer.hello("node2", setup["generation"])
    peer.receive("OK")
    peer.send("STEP_ENDED", key={"job_id": job, "id": BATCH_STEP}, end={"state": "FAILED"})
    peer.receive("FORGET_STEP")
    answer = peer.ask("WAIT", {"job_id": job, "for_start": True}, "ERROR", uid=os.geteuid())
    assert "Access/permission denied" in answer["text"]
    peer.hello("node1", setup["generation"])
    assert "spoke for another node" in peer.receive("ERROR")["text"]
    assert head.show(job, "%T") == "RUNNING" and not head.node_state("node1").endswith("*")


def test_a_login_host_is_no_node_and_cannot_name_root_in_other_ways(head, connect):
    peer = connect("login1", "login")
    peer.send("JOIN", protocol=1, name="login1")
    peer.receive("FILES")
    for uid, gid in (0, 1), (1 << 32, 1), (-1, 1), ((1 << 32) - 1, 1), (1, 1 << 32):
        answer = peer.ask("SUBMIT", {}, "ERROR", uid=uid, gid=gid)
        assert "only for ordinary users" in answer["text"]
    peer.hello("login1", 1)
    assert "cannot be a node" in peer.receive("ERROR")["text"]
    assert "login1" not in head.out("sinfo")


def test_a_node_that_no_machine_could_be_is_refused(head, connect):
    for number, (inventory, why) in enumerate([
            ({"sockets": -1}, "no machine has"), ({"cpus_per_core": 1 << 62}, "no machine has"),
            ({"mem_mib": 1 << 62}, "no machine has"), ({"notes": ["x" * (2 << 20)]}, "is over")]):
        peer = connect(name := f"odd{number}")
        peer.hello(name, joined(peer, name)["generation"], inventory)
        assert why in peer.receive("ERROR")["text"]
    assert head.out("sinfo", "-h", "-o", "%N") == "node1"


def test_a_steps_end_is_neither_in_the_future_nor_of_any_length(head, connect):
    peer = connect("node2")
    peer.hello("node2", joined(peer, "node2")["generation"], {"mem_mib": 100})
    peer.receive("OK")
    job = head.submit("-w", "node2", "--no-requeue", "--wrap", "true")
    head.await_state(job, "RUNNING")
    peer.send("STEP_ENDED", key={"job_id": job, "id": BATCH_STEP},
              end={"state": "FAILED", "at_ms": 1 << 42, "failure": "x" * (1 << 20)})
    head.await_state(job, "FAILED")
    assert 4000 < len(head.out("scontrol", "show", "job", job)) < 20000
    ends = head.out("sacct", "-nPj", job, "-o", "End", env={"SLURM_TIME_FORMAT": "%s"}).split()
    assert len(ends) == 2 and max(map(int, ends)) <= time.time()


def test_what_only_reads_is_answered_whoever_asks(head, connect):
    job = head.submit("--hold", "--wrap", "true")
    peer = connect("node2")
    joined(peer, "node2")
    for type, body, answer in [("EXPLAIN_JOB", {"id": job}, "EXPLANATION"),
                               ("GET_STANDINGS", {}, "STANDINGS"), ("GET_BOOK", {}, "BOOK"),
                               ("GET_RESERVATIONS", {}, "RESERVATIONS")]:
        for uid in 0, 12345:
            peer.ask(type, body, answer, uid=uid, gid=uid)
    assert "has none" in peer.ask("TEST_SUBMIT", {}, "ERROR", uid=12345, gid=12345)["text"]


def waiting_srun(head, connect):
    """An srun, the scripted node that its step has been sent to, and how to reach the srun."""
    peer = connect("node2")
    peer.hello("node2", joined(peer, "node2")["generation"], {"mem_mib": 100})
    peer.receive("OK")
    srun = head.start("srun", "-w", "node2", "true")
    return srun, peer, peer.receive("LAUNCH")["step"]


def end_step(head, peer, step):
    peer.send("STEP_ENDED", key=step["key"], end={"state": "FAILED"})
    head.await_state(step["key"]["job_id"], "FAILED")


def test_no_answer_has_the_keys_to_an_srun(head, connect):
    srun, peer, step = waiting_srun(head, connect)
    job = peer.ask("WAIT", {"job_id": 1, "for_start": True}, "JOB", uid=os.geteuid())
    end_step(head, peer, step)
    srun.communicate(timeout=TIMEOUT)
    assert step["spec"]["srun"] and job["id"] == 1 and not {"srun", "token"} & set(job["spec"])


@pytest.mark.parametrize("claim", [{"task_count": 1 << 40}, {"ranks": [5]}, {"node_index": -1}])
def test_srun_refuses_a_node_that_misdescribes_the_step(head, connect, claim):
    srun, peer, step = waiting_srun(head, connect)
    ready = encode("STEP_READY", None,
                   {"node": "node2", "node_count": 1, "task_count": 1, "ranks": [0], **claim})
    with socket.socket(socket.AF_UNIX) as door:
        door.connect("\0" + re.search(r"berth-srun-\w+", step["spec"]["srun"])[0])
        door.sendall(len(ready).to_bytes(4, "big") + ready)
        assert "what node2 says of the step cannot be true" in srun.communicate(timeout=TIMEOUT)[1]
    end_step(head, peer, step)


def test_a_token_is_good_only_for_joining(head):
    token = head.token()
    with zmq.Context() as context:
        peer = Peer(context, token, z85.encode(bytes.fromhex(token.split(":")[-1])))
        peer.send("FORWARDED", {"type": "LIST_JOBS", "body": {}}, connection=1)
        peer.send("JOIN", protocol=1, name="node2")
        assert "the key is no host's" in peer.receive("ERROR")["text"]
        context.destroy(linger=0)


def test_what_is_not_a_message_costs_only_its_sender(head, connect):
    peer = connect("node2")
    peer.socket.send(b"{\xff")
    assert "malformed message" in peer.receive("ERROR")["text"]
    assert head.out("srun", "echo", "ran") == "ran"


def test_an_agent_works_with_a_controller_of_the_next_version(stopped):
    def receive(type):
        peer, data = hub.recv_multipart()
        assert json.loads(data.split(b"\0")[0])["type"] == type
        return peer

    def send(peer, type, enclosure=None, **body):
        hub.send_multipart([peer, encode(type, enclosure, body)])

    with zmq.Context() as context, context.socket(zmq.ROUTER) as hub:
        public, hub.curve_secretkey = zmq.curve_keypair()
        hub.curve_server, hub.linger, hub.rcvtimeo = True, 0, TIMEOUT * 1000
        stopped.open_port()
        hub.bind(f"tcp://{stopped.listen}")
        host = stopped.new_host("login1")
        join = host.start("berth", "join", "--dir", host.dir,
                          f"berth1:{stopped.listen}:{z85.decode(public).hex()}:{'5' * 64}")
        try:
            send(receive("ENROL"), "ENROLLED", name="login1", role="login", invented_later=1)
            peer = receive("JOIN")
            send(peer, "INVENTED_LATER", colour="blue")
            send(peer, "FILES", conf="ClusterName=next", invented_later={})
            receive("FORWARDED")
            send(peer, "FORWARDED_ANSWER", connection=1, enclosure={
                "type": "CLUSTER", "body": {"name": "next", "controller_host": "mock", "later": 1}})
            until(lambda: "Cluster: next, whose controller is on mock" in join.stdout.readline())
        finally:
            host.down()
            join.communicate(timeout=TIMEOUT)
    assert "unknown message 'INVENTED_LATER'" in host.log("agent")
