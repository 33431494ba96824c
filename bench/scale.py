#!/usr/bin/python3
"""Drive the real controller with simulated agents, and print the figures as a Markdown table.

Fails if a target is missed. The state goes into TMPDIR, or else /var/tmp, which should be a disk.
"""
from __future__ import annotations

import argparse
import os
import resource
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

GPUS_EACH = 8
DESCRIPTORS_EACH = 5  # one is for a connection that is still closing
OFFERED_RATE = 2200
ARRAY_SIZE = 100_000
PATIENCE_S = 600
JOIN_TARGET_S, RATE_TARGET, SQUEUE_TARGET_MS = 60, 2000, 50


class Tally(NamedTuple):
    ready: int
    launches: int
    losses: int


class Row(NamedTuple):
    measure: str
    figure: str
    target: str = ""
    is_met: bool = True


class Site:
    """A controller and its fleet."""

    def __init__(self, build: Path, nodes: int) -> None:
        self.build, self.nodes = build, nodes
        self.dir = Path(tempfile.mkdtemp(prefix="berth-scale-",
                                         dir=os.environ.get("TMPDIR", "/var/tmp")))
        self.dir.chmod(0o755)
        self.fleets: list[subprocess.Popen[bytes]] = []
        self.env = {"PATH": str(build / "bin"), "SLURM_CONF": str(self.dir / "run/slurm.conf"),
                    **{k: v for k, v in os.environ.items() if k.endswith("SAN_OPTIONS")}}
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.address = f"127.0.0.1:{probe.getsockname()[1]}"
        names = f"gpu[00001-{nodes:05}]"
        (self.dir / "slurm.conf").write_text(
            f"ClusterName=scale\nGresTypes=gpu\nMaxArraySize={ARRAY_SIZE + 1}\n"
            "SelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\nDefMemPerCPU=4000\n"
            f"NodeName={names} Sockets=2 CoresPerSocket=32 ThreadsPerCore=2 RealMemory=2000000 "
            f"Gres=gpu:h100:{GPUS_EACH}\nPartitionName=main Nodes={names} Default=YES\n")
        (self.dir / "gres.conf").write_text(
            f"NodeName={names} Name=gpu Type=h100 File=/dev/nvidia[0-3] Cores=0-31\n"
            f"NodeName={names} Name=gpu Type=h100 File=/dev/nvidia[4-7] Cores=32-63\n")

    def run(self, *argv: str) -> str:
        return subprocess.run([str(self.build / "bin" / argv[0]), *argv[1:]], env=self.env,
                              cwd=self.dir, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              text=True, check=True, timeout=PATIENCE_S).stdout

    def seconds(self, *argv: str) -> float:
        start = time.monotonic()
        self.run(*argv)
        return time.monotonic() - start

    def up(self) -> None:
        self.run("berth", "up", "--detach", "--dir", str(self.dir / "run"), "--conf",
                 str(self.dir / "slurm.conf"), "--listen", self.address, "--node", "head")

    def pid(self) -> int:
        return int((self.dir / "run/controller.pid").read_text())

    def cpu_s(self) -> float:
        fields = Path(f"/proc/{self.pid()}/stat").read_text().rpartition(") ")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def memory_mib(self) -> int:
        pages = int(Path(f"/proc/{self.pid()}/statm").read_text().split()[1])
        return pages * resource.getpagesize() >> 20

    def start_fleet(self) -> None:
        """Niced, since real agents would not take the CPU from the commands that are timed."""
        token = self.run("berth", "token", "--uses", str(self.nodes)).strip()
        most = min(resource.getrlimit(resource.RLIMIT_NOFILE)[1] - 100, 20_000) // DESCRIPTORS_EACH
        for first in range(0, self.nodes, most):
            self.fleets.append(subprocess.Popen(
                ["nice", self.build / "tests/berth-fleet", token, str(first + 1),
                 str(min(most, self.nodes - first))],
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0))

    def tally(self) -> Tally:
        lines = []
        for fleet in self.fleets:
            assert fleet.stdin and fleet.stdout
            fleet.stdin.write(b"?")
            lines.append([int(word) for word in fleet.stdout.readline().split()])
        return Tally(*map(sum, zip(*lines, strict=True)))

    def submit(self, tasks: int, *options: str) -> None:
        for first in range(0, tasks, ARRAY_SIZE):
            self.run("sbatch", f"--array=1-{min(ARRAY_SIZE, tasks - first)}", *options)

    def close(self) -> None:
        for fleet in self.fleets:
            fleet.kill()
            fleet.wait()
        self.run("berth", "down", "--dir", str(self.dir / "run"))
        shutil.rmtree(self.dir)


def is_running(pid: int) -> bool:
    """A zombie keeps its locks until the last of its other threads has gone."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return False
    return fields[0] != "Z" or int(fields[17]) > 1


def seconds_until(condition: Callable[[], bool], start: float) -> float:
    while not condition():
        if time.monotonic() > start + PATIENCE_S:
            sys.exit(f"nothing came of {PATIENCE_S} s of waiting")
        time.sleep(0.05)
    return time.monotonic() - start


def join(site: Site) -> Iterator[Row]:
    cpu_s, start = site.cpu_s(), time.monotonic()
    site.start_fleet()
    took_s = seconds_until(lambda: site.tally().ready == site.nodes, start)
    yield Row(f"{site.nodes:,} nodes join with a token", f"{took_s:.1f} s", f"{JOIN_TARGET_S} s",
              took_s <= JOIN_TARGET_S)
    yield Row("Controller's CPU for each join",
              f"{(site.cpu_s() - cpu_s) / site.nodes * 1e3:.2f} ms")


def idle(site: Site, seconds: float) -> Iterator[Row]:
    cpu_s = site.cpu_s()
    time.sleep(seconds)
    yield Row("Controller's CPU when idle", f"{(site.cpu_s() - cpu_s) / seconds:.1%} of a core")
    yield Row("Controller's memory when idle", f"{site.memory_mib():,} MiB")


def commands(site: Site) -> Iterator[Row]:
    wide = min(site.nodes, 1000)
    for command in ["sinfo", "scontrol show node gpu00001", "scontrol show nodes",
                    f"sbatch --wait -N{wide} --gpus-per-node=8 --wrap=true",
                    "scontrol reconfigure"]:
        yield Row(f"`{command}`", f"{site.seconds(*command.split()) * 1e3:,.0f} ms")


class Spell(NamedTuple):
    rate: float
    cpu_ms_each: float
    median_ms: float
    p99_ms: float


def watch(site: Site, seconds: float) -> Spell:
    """Count starts, and time `squeue -j` meanwhile."""
    job = site.run("squeue", "-h", "-t", "pending", "-o", "%F").split()[-1]
    before, cpu_s, start = site.tally(), site.cpu_s(), time.monotonic()
    waits: list[float] = []
    while not waits or time.monotonic() < start + seconds:
        waits.append(site.seconds("squeue", "-j", job) * 1e3)
        time.sleep(0.02)
    starts = site.tally().launches - before.launches
    waits.sort()
    return Spell(starts / (time.monotonic() - start), (site.cpu_s() - cpu_s) * 1e3 / max(starts, 1),
                 waits[len(waits) // 2], waits[len(waits) * 99 // 100])


def churn(site: Site, seconds: float) -> Iterator[Row]:
    """Fill every GPU, with jobs of such a length that OFFERED_RATE of them end each second."""
    gpus = site.nodes * GPUS_EACH
    before, start = site.tally(), time.monotonic()
    site.submit(gpus + int(OFFERED_RATE * (2 * seconds + PATIENCE_S)), "--gres=gpu:1",
                "--time=1-0", "--nice=1000000", f"--wrap=sleep {gpus / OFFERED_RATE}")
    took_s = seconds_until(lambda: site.tally().launches >= before.launches + gpus, start)
    yield Row(f"The first {gpus:,} jobs of one GPU start at", f"{gpus / took_s:,.0f} a second")

    spell = watch(site, seconds)
    yield Row(f"Starts over the next {seconds:g} s, with {OFFERED_RATE:,} a second offered",
              f"{spell.rate:,.0f} a second", f"{RATE_TARGET:,}", spell.rate >= RATE_TARGET)
    yield Row("Controller's CPU for each job, from start to end", f"{spell.cpu_ms_each:.2f} ms")
    yield Row("`squeue -j` meanwhile: median, 99th percentile",
              f"{spell.median_ms:.0f} ms, {spell.p99_ms:.0f} ms", f"{SQUEUE_TARGET_MS} ms",
              spell.p99_ms < SQUEUE_TARGET_MS)
    yield Row("Controller's memory after that", f"{site.memory_mib():,} MiB")


def backfill(site: Site, seconds: float) -> Iterator[Row]:
    """The same behind a job that has to wait, so that each end calls for a new plan."""
    wide = max(site.nodes // 100, 1)
    job = site.run("sbatch", "--parsable", f"-N{wide}", "--gpus-per-node=8", "--time=60",
                   "--wrap=true").strip()
    yield Row(f"`berth why` for a waiting job of {wide} nodes",
              f"{site.seconds('berth', 'why', job) * 1e3:,.0f} ms")
    spell = watch(site, seconds)
    yield Row("Starts behind that job", f"{spell.rate:,.0f} a second")
    yield Row("`squeue -j` meanwhile: median, 99th percentile",
              f"{spell.median_ms:.0f} ms, {spell.p99_ms:.0f} ms")


def restart(site: Site) -> Iterator[Row]:
    losses, start = site.tally().losses, time.monotonic()
    yield Row("Connections lost so far", str(losses), "0", not losses)
    pid = site.pid()
    os.kill(pid, signal.SIGKILL)
    seconds_until(lambda: not site.tally().ready and not is_running(pid), start)
    site.up()
    took_s = seconds_until(lambda: site.tally().ready == site.nodes, start)
    yield Row("From `kill -9` of the busy controller until every node is back", f"{took_s:.1f} s")


def measure(site: Site, seconds: float) -> Iterator[Row]:
    site.up()
    yield from join(site)
    yield from idle(site, seconds / 3)
    yield from commands(site)
    yield from churn(site, seconds)
    yield from backfill(site, seconds / 6)
    yield from restart(site)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build directory, with the tests")
    parser.add_argument("--nodes", type=int, default=10_000)
    parser.add_argument("--seconds", type=float, default=60, help="how long starts are counted")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))
    all_met = True
    print("| Measure | Figure | Target |\n|---|---|---|", flush=True)
    with closing(Site(options.build.resolve(), options.nodes)) as site:
        for row in measure(site, options.seconds):
            verdict = "" if row.is_met else ", missed"
            print(f"| {row.measure} | {row.figure} | {row.target}{verdict} |", flush=True)
            all_met &= row.is_met
    return not all_met


if __name__ == "__main__":
    sys.exit(main())
