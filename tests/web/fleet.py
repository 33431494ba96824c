"""Hundreds of scripted agents on a real controller. They run nothing, and count their questions."""
import json
import threading
from collections import Counter
from contextlib import contextmanager

import zmq
from zmq.utils import z85

from harness import until
from test_protocol import Peer, joined

GPUS = 8


class Fleet:
    def __init__(self, cluster, context, size):
        token = cluster.token("--uses", size)
        self.names, self.poller, self.asked = {}, zmq.Poller(), Counter()
        self.mute = set()  # the names of those that give no readings
        self.is_over = False
        for name in (f"rack{number:03}" for number in range(1, size + 1)):
            socket = self.enrol(context, token, name).socket
            self.names[socket] = name
            self.poller.register(socket, zmq.POLLIN)
            self.answer_all(0)

    @staticmethod
    def enrol(context, token, name):
        public, secret = zmq.curve_keypair()
        applicant = Peer(context, token, z85.encode(bytes.fromhex(token.split(":")[-1])))
        applicant.send("ENROL", protocol=1, name=name, key=z85.decode(public).hex())
        applicant.receive("ENROLLED")
        applicant.socket.close(linger=0)
        peer = Peer(context, token, secret)
        gpus = [{"uuid": f"GPU-{name}-{n}", "type": "h100", "mem_mib": 81920} for n in range(GPUS)]
        peer.send("HELLO", node={
            "name": name, "spool_id": name, "boot_id": "b",
            "generation": joined(peer, name)["generation"],
            "inventory": {"cpus": 64, "sockets": 1, "cpus_per_core": 1, "mem_mib": 524288,
                          "gpus": gpus}})
        peer.receive("OK")
        return peer

    def answer(self, socket):
        data, name = socket.recv(), self.names[socket]
        if data.startswith(b"\0"):
            return socket.send(data)  # a heartbeat
        message = json.loads(data.split(b"\0")[0])
        if message["type"] == "SIGNAL_STEP":
            socket.send_json({"type": "STEP_ENDED", "body": {
                "key": message["body"]["key"], "end": {"state": "CANCELLED"}}})
        elif message["type"] == "READ_GPUS":
            self.asked[name] += 1
            gpus = [{"uuid": f"GPU-{name}-{n}", "meters": {
                "util": 100 - (int(name[4:]) * 7 + n * n) % 60, "used_mib": 40960, "celsius": 60,
                "milliwatts": 400000}} for n in range(GPUS)]
            if name not in self.mute:
                socket.send_json({"type": "GPU_READINGS", "body": {"gpus": gpus}})

    def answer_all(self, timeout_ms):
        for socket, _ in self.poller.poll(timeout_ms):
            self.answer(socket)

    def serve(self):
        while not self.is_over:
            self.answer_all(100)


@contextmanager
def fleet_of(cluster, size):
    context = zmq.Context()
    try:
        fleet = Fleet(cluster, context, size)
        thread = threading.Thread(target=fleet.serve)
        thread.start()
        try:
            yield fleet
            cluster.run("scancel", "--me")
            until(lambda: not cluster.out("squeue", "-h"))
        finally:
            fleet.is_over = True
            thread.join()
    finally:
        context.destroy(linger=0)
