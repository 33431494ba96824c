"""Requests sent straight to a cluster's socket, and caps on what they may cost."""
import json
import os
import resource
import socket
import struct
from contextlib import contextmanager
from pathlib import Path

from harness import BUILD, TIMEOUT

MIB = 1 << 20
SANITIZED = BUILD.name == "sanitize"  # ASan maps terabytes, and is several times slower
CPU_S = 30 if SANITIZED else 3
MEMORY = resource.RLIM_INFINITY if SANITIZED else 1024 * MIB
OUTLINE = {"outline": True}


@contextmanager
def caps_on(cluster, cpu_s=CPU_S):
    """The kernel ends its controller if the test takes more of it than the caps."""
    pid = cluster.pid("controller")
    times = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[11:13]
    used_s = -(-sum(map(int, times)) // os.sysconf("SC_CLK_TCK"))
    caps = {resource.RLIMIT_CPU: used_s + cpu_s, resource.RLIMIT_AS: MEMORY}
    before = {kind: resource.prlimit(pid, kind) for kind in (*caps, resource.RLIMIT_NOFILE)}
    for kind, cap in caps.items():
        resource.prlimit(pid, kind, (cap, before[kind][1]))
    yield cluster
    for kind, limits in before.items():
        resource.prlimit(pid, kind, limits)
    assert ask(cluster, "LIST_NODES", OUTLINE)["type"] == "CLUSTER"


def cap_self():
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_S, CPU_S))
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))


def refusal(cluster, *argv, **options):
    result = cluster.run(*argv, status=None, preexec_fn=cap_self, **options)
    assert result.returncode in (1, 255), result
    return result.stderr


def frame(type, body):
    """A body that is bytes is JSON already."""
    text = b'{"type":"%s","body":%s}' % (
        type.encode(), body if isinstance(body, bytes) else json.dumps(body).encode())
    return struct.pack(">I", len(text)) + text


def connect(cluster):
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(str(cluster.dir / "controller.sock"))
    connection.settimeout(TIMEOUT)
    return connection


def receive(connection):
    def read(count):
        data = b""
        while len(data) < count:
            data += (more := connection.recv(count - len(data)))
            assert more, "the connection was closed"
        return data

    return json.loads(read(*struct.unpack(">I", read(4))).partition(b"\0")[0])


def ask(cluster, type, body):
    with connect(cluster) as connection:
        connection.sendall(frame(type, body))
        return receive(connection)


def job(script="#!/bin/sh\n", env=(), array=(), **spec):
    return {"spec": {"name": "job", "work_dir": "/", **spec}, "hold": True, "array": array,
            "payload": {"script": script, "env": env}}
