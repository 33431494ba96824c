#!/usr/bin/python3
"""Time `berth doctor --offline` on sites of 10,000 nodes, and fail if one takes a second.

usage: doctor.py BERTH
"""
from __future__ import annotations

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

NODES = 10_000
GPUS_EACH = 8
RUNS = 7
LIMIT_S = 1.0
HEAD = """ClusterName=bench
SlurmctldHost=head
SelectType=select/cons_tres
ProctrackType=proctrack/cgroup
TaskPlugin=task/cgroup
GresTypes=gpu
PartitionName=main Nodes=ALL Default=YES
"""


def write_site(folder: Path, nodes_per_line: int, cores: tuple[str, str]) -> None:
    names = [f"n[{first:05}-{first + nodes_per_line - 1:05}]"
             for first in range(0, NODES, nodes_per_line)]
    (folder / "slurm.conf").write_text(HEAD + "".join(
        f"NodeName={name} Sockets=2 CoresPerSocket=32 ThreadsPerCore=2 RealMemory=1000000 "
        f"Gres=gpu:h100:{GPUS_EACH}\n" for name in names))
    (folder / "gres.conf").write_text("".join(
        f"NodeName={name} Name=gpu Type=h100 File=/dev/nvidia[{files}] Cores={near}\n"
        for name in names for files, near in zip(("0-3", "4-7"), cores)))
    (folder / "cgroup.conf").write_text("ConstrainDevices=yes\n")


def seconds_for(command: list[str], findings: int) -> float:
    start = time.perf_counter()
    output = subprocess.run(command, stdout=subprocess.PIPE).stdout
    elapsed = time.perf_counter() - start
    result = json.loads(output)
    if (result["summary"]["gpus"], len(result["findings"])) != (NODES * GPUS_EACH, findings):
        sys.exit(f"the result is wrong: {result['summary']}, {len(result['findings'])} findings")
    return elapsed


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    right, wrong = ("0-31", "32-63"), ("0-31,64-95", "32-63,96-127")
    slowest = 0.0
    for title, nodes_per_line, cores, findings in [
            ("100 nodes to a line", 100, right, 0),
            ("a line for each node", 1, right, 0),
            ("a line for each node, and a fault on each", 1, wrong, NODES)]:
        with tempfile.TemporaryDirectory() as folder:
            write_site(Path(folder), nodes_per_line, cores)
            command = [sys.argv[1], "doctor", "--offline", "--json", f"--conf={folder}/slurm.conf"]
            median = statistics.median(seconds_for(command, findings) for _ in range(RUNS))
        print(f"{median:5.2f} s  {title}")
        slowest = max(slowest, median)
    return slowest >= LIMIT_S


if __name__ == "__main__":
    sys.exit(main())
