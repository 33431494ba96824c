#!/usr/bin/python3
"""Run one workload on Berth, on tuned Slurm and with no manager at all, and print a table.

Fails if Berth misses a target. docs/performance.md describes the method.
"""
from __future__ import annotations

import argparse
import os
import random
import statistics
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, ContextManager, Optional

import clusters
import measures
from clusters import Cluster, Machine

Figures = dict[tuple[str, str], float]  # by side and row
SIDES = ("floor", "slurm", "berth")


@dataclass
class Row:
    name: str
    title: str
    unit: str
    measure: Callable[[Cluster], float]
    floor: Optional[Callable[[Machine], float]] = None
    times: float = 0  # Berth must be so many times better than Slurm,
    most: float = 0  # or stay within this: in the unit, or as a multiple of its own row `of`
    of: str = ""
    rounds: int = 1

    def gain(self, figures: Figures) -> float:
        ratio = figures["berth", self.name] / figures["slurm", self.name]
        return ratio if self.unit.endswith("/s") else 1 / ratio

    def target(self) -> str:
        if self.times:
            return f"{self.times:g} times"
        return f"{self.most:g} times idle" if self.of else f"{self.most:g} {self.unit}"

    def is_met(self, figures: Figures) -> bool:
        if self.times:
            return self.gain(figures) >= self.times
        scale = figures["berth", self.of] if self.of else 1
        return figures["berth", self.name] <= self.most * scale


# They run in this order, in which the queue of held jobs only grows.
ROWS = [
    Row("srun", "`srun --gres=gpu:1 true`", "ms", measures.srun, measures.bare_srun, times=5,
        rounds=3),
    Row("start", "`sbatch` to the script's first line", "ms", measures.start, measures.bare_start,
        times=30),
    Row("handover", "GPU hand-over between jobs", "ms", measures.handover, measures.bare_handover,
        times=5, rounds=3),
    Row("gpu-array", "Array of 1-GPU jobs", "jobs/s", measures.gpu_array, measures.bare_array,
        times=10, rounds=3),
    Row("cpu-array", "Array of CPU jobs", "jobs/s", measures.cpu_array, measures.bare_array,
        times=10, rounds=3),
    Row("step-memory", "Memory for each running step", "MiB", measures.step_memory, most=2),
    Row("step-share", "The same, with shared pages divided", "MiB", measures.step_share, most=2),
    Row("idle", "CPU of all daemons, with 8 sleeping jobs", "%", measures.idle, most=0.1),
    Row("submit", "`sbatch` calls in a loop", "calls/s", measures.submit, measures.bare_submit,
        times=2, rounds=5),
    Row("squeue", "`squeue` with 10,000 jobs", "ms", measures.squeue, times=5, rounds=3),
    Row("deep-memory", "Controller memory, 100,000 pending", "MiB", measures.deep_memory, most=100),
    Row("deep-srun", "`srun` with 100,000 pending", "ms", measures.deep_srun, most=2, of="srun"),
]


def amount(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.{1 + (value < 1)}f} {unit}"


def sample(row: Row, machine: Machine) -> float:
    if not isinstance(machine, Cluster):
        assert row.floor
        return row.floor(machine)
    with measures.leaving_no_job(machine):
        return row.measure(machine)


def measure(row: Row, sides: dict[str, Machine]) -> Figures:
    """The sides take turns, since a shared machine's speed drifts from minute to minute."""
    samples: dict[str, list[float]] = {side: [] for side in sides if row.floor or side != "floor"}
    for _ in range(row.rounds):
        for side, taken in samples.items():
            random.seed(len(taken))
            taken.append(sample(row, sides[side]))
    for side, taken in samples.items():
        print(f"{side:5} {row.name:11}", ", ".join(amount(value, row.unit) for value in taken),
              file=sys.stderr)
    return {(side, row.name): statistics.median(taken) for side, taken in samples.items()}


def cells(row: Row, figures: Figures) -> list[str]:
    """A cell stays empty if it needs a side that was not run."""
    def cell(text: Callable[[], str]) -> str:
        try:
            return text()
        except KeyError:
            return ""

    return [row.title,
            *(cell(lambda: amount(figures[side, row.name], row.unit)) for side in SIDES),
            cell(lambda: f"{row.gain(figures):.1f}"), row.target(),
            cell(lambda: "yes" if row.is_met(figures) else "NO")]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path, help="the folder of Berth's programs")
    parser.add_argument("--sides", nargs="+", choices=SIDES, default=SIDES)
    names = [row.name for row in ROWS]
    parser.add_argument("--rows", nargs="+", choices=names, default=names)
    options = parser.parse_args()
    if os.geteuid() != 0:
        parser.error("run this as root, which the fence needs")
    return options


def main() -> int:
    options = parse_arguments()
    names = {name for row in ROWS if row.name in options.rows for name in (row.name, row.of)}
    rows = [row for row in ROWS if row.name in names]
    figures: Figures = {}
    starts: dict[str, ContextManager[Machine]] = {
        "floor": clusters.floor(), "slurm": clusters.slurm(),
        "berth": clusters.berth(options.bin.resolve())}
    with ExitStack() as stack:
        sides = {side: stack.enter_context(starts[side]) for side in SIDES if side in options.sides}
        for row in rows:
            figures |= measure(row, sides)

    table = [cells(row, figures) for row in rows]
    print("| Measure | Floor | Slurm, tuned | Berth | Times better | Must reach | Met |")
    print("|---|--:|--:|--:|--:|--:|---|")
    for line in table:
        print("|", " | ".join(line), "|")
    return any(line[-1] == "NO" for line in table)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except clusters.Failure as failure:
        sys.exit(f"bench: {failure}")
