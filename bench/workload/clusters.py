"""The two one-node clusters that are compared, behind one interface."""
from __future__ import annotations

import json
import os
import secrets
import socket
import stat
import struct
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Iterator

ORACLE = Path(__file__).resolve().parents[2] / "tests/oracle"
GPUS = 8
UNUSED_MAJOR = 60  # kept for local use, so no driver answers
SYSTEM_PATH = "/usr/bin:/bin"


class Failure(Exception):
    pass


class Machine:
    """Runs commands in `work`, with no workload manager."""

    def __init__(self, work: Path) -> None:
        self.work = work
        # A scheduler stores a copy with every job, so it is the same small one for all.
        self.env = {"PATH": SYSTEM_PATH, "HOME": str(work), "USER": "root"}

    def run(self, *argv: str | Path) -> str:
        # With a timeout, Python would poll for the exit, a millisecond at a time.
        result = subprocess.run(argv, env=self.env, cwd=self.work, stdin=subprocess.DEVNULL,
                                capture_output=True, text=True)
        if result.returncode:
            raise Failure(f"{' '.join(map(str, argv))}: {result.stderr.strip()}")
        return result.stdout

    def script(self, body: str) -> Path:
        path = self.work / "job.sh"
        path.write_text(f"#!/bin/bash\n{body}\n")
        path.chmod(0o755)
        return path


class Cluster(Machine):
    def __init__(self, work: Path, conf: Path, pid_files: tuple[str, str]) -> None:
        super().__init__(work)
        self.env["SLURM_CONF"] = str(conf)
        self.dir = conf.parent
        self.pid_files = pid_files
        self.held = 0

    def daemons(self) -> tuple[int, int]:
        """The controller's process, and the node's."""
        controller, node = (int((self.dir / name).read_text()) for name in self.pid_files)
        return controller, node

    def sbatch(self, *argv: str | Path, name: str = "bench") -> str:
        return self.run("sbatch", "--parsable", "-J", name, "-o", "/dev/null", *argv).strip()

    def hold(self, *argv: str) -> str:
        return self.sbatch("--hold", "--gres=gpu:1", *argv, "--wrap=true", name="held")

    def fill(self, depth: int) -> None:
        """Bring the queue up to so many held jobs, each with a record of its own."""
        self.add_held(depth - self.held)
        self.held = depth

    def check_depth(self) -> None:
        if (listed := len(self.run("squeue", "-h", "-t", "PD", "-o", "%i").split())) != self.held:
            raise Failure(f"squeue lists {listed} pending jobs, not {self.held}")

    def add_held(self, count: int) -> None:
        raise NotImplementedError


class Slurm(Cluster):
    SUBMITTED_MAX = 10_000
    SPLIT_AT_ONCE = 2000

    def add_held(self, count: int) -> None:
        submitted = max(min(count, self.SUBMITTED_MAX - self.held), 0)
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda _: self.hold(), range(submitted)))
        # sbatch would take ten minutes more. A task that is changed gets a whole record too.
        for left in range(count - submitted, 0, -self.SPLIT_AT_ONCE):
            tasks = min(left, self.SPLIT_AT_ONCE)
            array = self.hold(f"--array=1-{tasks}")
            self.run("scontrol", "update", f"JobId={array}_[2-{tasks}]", "Comment=apart")


def send_frame(connection: socket.socket, message: object) -> None:
    text = json.dumps(message).encode()
    connection.sendall(struct.pack("!I", len(text)) + text)


def receive_frame(connection: socket.socket) -> bytes:
    length, = struct.unpack("!I", connection.recv(4, socket.MSG_WAITALL))
    return connection.recv(length, socket.MSG_WAITALL)


class Berth(Cluster):
    SOCKET = "controller.sock"
    CONNECTIONS = 50

    def overhear_sbatch(self) -> bytes:
        """The request that sbatch sends for a held job."""
        with socket.socket(socket.AF_UNIX) as listener, ThreadPoolExecutor(1) as pool, \
                tempfile.TemporaryDirectory() as folder:
            listener.bind(f"{folder}/{self.SOCKET}")
            listener.listen()
            listener.settimeout(60)
            decoy = Cluster(self.work, Path(folder, "slurm.conf"), self.pid_files)
            decoy.env["PATH"] = self.env["PATH"]
            pool.submit(decoy.hold)
            with listener.accept()[0] as connection:
                request = receive_frame(connection)
                send_frame(connection, {"type": "ERROR", "body": {}})
        return request

    def add_held(self, count: int) -> None:
        """Repeats sbatch's own request, which saves starting a process for each."""
        request = json.loads(self.overhear_sbatch())
        with ExitStack() as stack:
            connections = [stack.enter_context(socket.socket(socket.AF_UNIX))
                           for _ in range(self.CONNECTIONS)]
            for connection in connections:
                connection.connect(str(self.dir / self.SOCKET))
            for left in range(count, 0, -self.CONNECTIONS):
                for connection in connections[:left]:
                    request["body"]["spec"]["token"] = secrets.token_hex(16)
                    send_frame(connection, request)
                for connection in connections[:left]:
                    if (answer := json.loads(receive_frame(connection)))["type"] != "JOB":
                        raise Failure(f"a held job was refused: {answer}")

    def check_guarantees(self) -> None:
        """The figures count only with the fence and accounting in force."""
        script = self.script(f"for gpu in {self.work}/gpu?; do true <$gpu; done; exit 0")
        job = self.sbatch("--wait", "--gres=gpu:1", "-o", "fence.out", script)
        denied = (self.work / "fence.out").read_text().count("Operation not permitted")
        if denied != GPUS - 1:
            raise Failure(f"a job with one of {GPUS} GPUs was denied {denied}, so there is no "
                          f"fence; {self.work} must allow device files, and cgroups must work")
        if "gres/gpu=1" not in self.run("sacct", "-nXP", "-j", job, "-o", "AllocTRES"):
            raise Failure(f"sacct has no GPU for job {job}")


@contextmanager
def scratch() -> Iterator[Path]:
    """/tmp is often in memory, where a commit is free, and often forbids device files."""
    with tempfile.TemporaryDirectory(prefix="berth-bench-", dir="/var/tmp") as folder:
        yield Path(folder)


@contextmanager
def floor() -> Iterator[Machine]:
    with scratch() as work:
        yield Machine(work)


@contextmanager
def slurm() -> Iterator[Slurm]:
    until_eof = ["sh", "-c", 'echo "$SLURM_CONF"; exec cat']
    with scratch() as work, subprocess.Popen(
            [str(ORACLE / "reference-slurm"), "--tuned", *until_eof], text=True,
            env={**os.environ, "PATH": SYSTEM_PATH}, stdin=subprocess.PIPE,
            stdout=subprocess.PIPE) as keeper:
        assert keeper.stdout
        if not (conf := keeper.stdout.readline().strip()):
            raise Failure("the reference cluster did not start")
        yield Slurm(work, Path(conf), ("slurmctld.pid", "slurmd.pid"))


@contextmanager
def berth(bin_dir: Path) -> Iterator[Berth]:
    with scratch() as work:
        for minor in range(GPUS):
            os.mknod(work / f"gpu{minor}", stat.S_IFCHR | 0o666, os.makedev(UNUSED_MAJOR, minor))
        (work / "gres.conf").write_text(
            f"AutoDetect=off\nName=gpu Type=fake File={work}/gpu[0-{GPUS - 1}]\n")
        (work / "slurm.conf").write_text((ORACLE / "bench.conf").read_text())
        cluster = Berth(work, work / "cluster/slurm.conf", ("controller.pid", "agent.pid"))
        cluster.env["PATH"] = f"{bin_dir}:{SYSTEM_PATH}"
        cluster.run(bin_dir / "berth", "up", "--detach", "--dir", cluster.dir, "--node=node1",
                    "--listen=none", "--conf", work / "slurm.conf")
        try:
            cluster.check_guarantees()
            yield cluster
        finally:
            cluster.run(bin_dir / "berth", "down", "--dir", cluster.dir)
