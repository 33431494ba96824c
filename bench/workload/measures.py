"""The workload. It uses public commands only, and is the same for both clusters."""
from __future__ import annotations

import random
import statistics
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Callable, Iterator

from clusters import GPUS, Cluster, Failure, Machine

ARRAY_TASKS = 1000
SRUNS = 40
STARTS = 15
HANDOVERS = 15
SUBMITS = 500
LISTINGS = 9
LISTED_JOBS = 10_000
DEEP_JOBS = 100_000
IDLE_S = 10
PATIENCE_S = 180

# A shell builtin, so noting the time costs a job no fork.
STAMP = "echo $EPOCHREALTIME >>notes"


def until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > deadline:
            raise Failure(f"gave up waiting for {what}")
        time.sleep(0.02)


def pause(longest_s: float) -> None:
    """Random, so that samples do not lock on to a scheduler's tick."""
    time.sleep(random.uniform(0, longest_s))


def timed(machine: Machine, *argv: str | Path) -> float:
    began = time.perf_counter()
    machine.run(*argv)
    return time.perf_counter() - began


def median_ms(seconds: list[float]) -> float:
    return statistics.median(seconds) * 1000


def take_notes(machine: Machine, count: int) -> list[float]:
    """Waits until jobs have noted so many numbers, and removes them."""
    notes = machine.work / "notes"
    until(lambda: notes.exists() and notes.read_text().count("\n") >= count, f"{count} jobs")
    numbers = sorted(map(float, notes.read_text().split()))
    notes.unlink()
    return numbers


def await_empty(cluster: Cluster) -> None:
    until(lambda: not cluster.run("squeue", "-h", "-n", "bench", "-o", "%i"), "an empty queue")


@contextmanager
def leaving_no_job(cluster: Cluster) -> Iterator[None]:
    try:
        yield
    finally:
        cluster.run("scancel", "-n", "bench")
        await_empty(cluster)


def cpu_array(cluster: Cluster, *request: str) -> float:
    script = cluster.script(STAMP)
    began = time.perf_counter()
    cluster.sbatch(f"--array=1-{ARRAY_TASKS}", *request, script)
    take_notes(cluster, ARRAY_TASKS)
    await_empty(cluster)
    return ARRAY_TASKS / (time.perf_counter() - began)


def gpu_array(cluster: Cluster) -> float:
    return cpu_array(cluster, "--gres=gpu:1")


def bare_array(machine: Machine) -> float:
    seconds = timed(machine, "sh", "-c",
                    f"seq {ARRAY_TASKS} | xargs -P2 -n1 {machine.script(STAMP)}")
    take_notes(machine, ARRAY_TASKS)
    return ARRAY_TASKS / seconds


def median_gap_ms(machine: Machine) -> float:
    """Of jobs that ran in turn, so that their stamps go start, end, start..."""
    stamps = take_notes(machine, 2 * (HANDOVERS + 1))
    return median_ms([start - end for end, start in zip(stamps[1::2], stamps[2::2])])


def handover(cluster: Cluster) -> float:
    """Each job takes every GPU, and none ends before all have been queued."""
    script = cluster.script(f"{STAMP}\nuntil [ -e queued ]; do sleep 0.05; done\nsleep $1\n{STAMP}")
    for _ in range(HANDOVERS + 1):
        cluster.sbatch(f"--gres=gpu:{GPUS}", script, f"{random.uniform(0.1, 1.1):.3f}")
    (cluster.work / "queued").touch()
    gap_ms = median_gap_ms(cluster)
    (cluster.work / "queued").unlink()
    return gap_ms


def bare_handover(machine: Machine) -> float:
    script = machine.script(f"{STAMP}\nsleep 0.1\n{STAMP}")
    machine.run("sh", "-c", f"seq {HANDOVERS + 1} | xargs -n1 {script}")
    return median_gap_ms(machine)


def srun(cluster: Cluster) -> float:
    samples = []
    for _ in range(SRUNS):
        pause(0.2)
        samples.append(timed(cluster, "srun", "-J", "bench", "--gres=gpu:1", "true"))
        await_empty(cluster)
    return median_ms(samples)


def bare_srun(machine: Machine) -> float:
    samples = []
    for _ in range(SRUNS):
        pause(0.05)
        samples.append(timed(machine, "true"))
    return median_ms(samples)


def time_to_first_line(machine: Machine, launch: Callable[[], object]) -> float:
    began = time.time()
    launch()
    return take_notes(machine, 1)[0] - began


def start(cluster: Cluster) -> float:
    script, samples = cluster.script(STAMP), []
    for _ in range(STARTS):
        pause(1)
        samples.append(time_to_first_line(cluster, lambda: cluster.sbatch("--gres=gpu:1", script)))
        await_empty(cluster)
    return median_ms(samples)


def bare_start(machine: Machine) -> float:
    script, samples = machine.script(STAMP), []
    for _ in range(STARTS):
        pause(0.1)
        samples.append(time_to_first_line(machine, lambda: machine.run(script)))
    return median_ms(samples)


def submit(cluster: Cluster) -> float:
    script = cluster.script("true")
    began = time.perf_counter()
    for _ in range(SUBMITS):
        cluster.sbatch("--hold", "--gres=gpu:1", script)
    return SUBMITS / (time.perf_counter() - began)


def bare_submit(machine: Machine) -> float:
    """A program that appends the script to a file, and syncs it."""
    append = ["dd", f"if={machine.script('true')}", "of=queue", "oflag=append",
              "conv=notrunc,fdatasync"]
    return SUBMITS / sum(timed(machine, *append) for _ in range(SUBMITS))


def memory_mib(pid: int, kind: str = "Rss") -> float:
    rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
    return int(rollup.split(f"\n{kind}:")[1].split()[0]) / 1024


def start_sleepers(cluster: Cluster) -> list[int]:
    """Starts a job on each GPU, and returns the processes that supervise them."""
    script = cluster.script("echo $PPID >>notes\nexec sleep 600")
    cluster.sbatch(f"--array=1-{GPUS}", "--gres=gpu:1", script)
    supervisors = take_notes(cluster, GPUS)
    time.sleep(2)  # for them to settle
    return list(map(int, supervisors))


def step_memory(cluster: Cluster) -> float:
    return statistics.mean(memory_mib(pid) for pid in start_sleepers(cluster))


def step_share(cluster: Cluster) -> float:
    return statistics.mean(memory_mib(pid, "Pss") for pid in start_sleepers(cluster))


def threads(pid: int) -> list[Path]:
    return list(Path(f"/proc/{pid}/task").iterdir())


def cpu_seconds(pids: set[int]) -> float:
    return sum(int((thread / "schedstat").read_text().split()[0])
               for pid in pids for thread in threads(pid)) / 1e9


def idle(cluster: Cluster) -> float:
    """Percent of one CPU, for the two daemons, the node's helpers and the supervisors together."""
    controller, node = cluster.daemons()
    pids = {controller, node, *start_sleepers(cluster)}
    pids |= {int(pid) for thread in threads(node)
             for pid in (thread / "children").read_text().split()}
    before = cpu_seconds(pids)
    time.sleep(IDLE_S)
    return (cpu_seconds(pids) - before) / IDLE_S * 100


def squeue(cluster: Cluster) -> float:
    cluster.fill(LISTED_JOBS)
    cluster.check_depth()
    return median_ms([timed(cluster, "squeue") for _ in range(LISTINGS)])


def deep_memory(cluster: Cluster) -> float:
    cluster.fill(DEEP_JOBS)
    cluster.check_depth()
    return memory_mib(cluster.daemons()[0])


def deep_srun(cluster: Cluster) -> float:
    cluster.fill(DEEP_JOBS)
    return srun(cluster)
