#!/usr/bin/python3
"""Measure Berth with ever more waiting jobs, and ever more history. Prints two Markdown tables."""
from __future__ import annotations

import argparse
import json
import os
import re
import socket
import sqlite3
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Callable, Iterator

import clusters
from clusters import GPUS, Berth, Failure, receive_frame, send_frame
from measures import cpu_seconds, median_ms, memory_mib, take_notes, timed, until

USUAL_PENDING = 10_000
USUAL_ROWS = 100_000
CALLS = 21
CONNECTIONS = 100
USERS = 50
DAY_MS = 86_400_000

Column = dict[str, str]


def call_ms(cluster: Berth, *argv: str, calls: int = CALLS) -> str:
    """The time that a user waits, and in brackets what it costs the controller."""
    controller = {cluster.daemons()[0]}
    before = cpu_seconds(controller)
    waited = median_ms([timed(cluster, *argv) for _ in range(calls)])
    return f"{waited:.1f} ({(cpu_seconds(controller) - before) / calls * 1000:.2f})"


def common_calls(cluster: Berth) -> Column:
    job = cluster.sbatch("--wait", "--wrap=true")
    column = {
        "`sbatch`, ms": call_ms(cluster, "sbatch", "-H", "-J", "spare", "--wrap=true"),
        "`srun true`, ms": call_ms(cluster, "srun", "true"),
        "`squeue -j`, ms": call_ms(cluster, "squeue", "-j", job),
        "`sacct -j`, ms": call_ms(cluster, "sacct", "-j", job),
    }
    cluster.run("scancel", "-n", "spare")
    return column


def stop(cluster: Berth) -> None:
    cluster.run("berth", "down", "--dir", cluster.dir)


def start_s(cluster: Berth) -> str:
    """Until the node has registered, and so jobs start again."""
    return f"{timed(cluster, 'berth', 'up', '--detach', '--dir', cluster.dir):.2f}"


def add_pending(cluster: Berth, count: int) -> None:
    """Repeats sbatch's own request, for jobs that wait in the queue for a GPU."""
    request = json.loads(cluster.overhear_sbatch())
    del request["body"]["hold"]
    with ExitStack() as stack:
        connections = [stack.enter_context(socket.socket(socket.AF_UNIX))
                       for _ in range(CONNECTIONS)]
        for connection in connections:
            connection.connect(str(cluster.dir / cluster.SOCKET))
        for left in range(count, 0, -CONNECTIONS):
            for connection in connections[:left]:
                request["body"]["spec"]["token"] = os.urandom(16).hex()
                send_frame(connection, request)
            for connection in connections[:left]:
                if b'"JOB"' not in (answer := receive_frame(connection))[:20]:
                    raise Failure(f"a job was refused: {answer!r}")


def check_pending(cluster: Berth, depth: int) -> None:
    listed = cluster.run("squeue", "-h", "-t", "PD", "-o", "%r").split()
    if len(listed) != depth or set(listed) != {"Resources", "Priority"}:
        raise Failure(f"{len(listed)} jobs wait for {set(listed)}, not {depth} for a GPU")


def with_pending(cluster: Berth, depths: list[int]) -> Iterator[Column]:
    """One job has every GPU and a time limit, so `srun true` is backfilled from the very end."""
    conf = cluster.work / "slurm.conf"
    conf.write_text(re.sub(r"MaxJobCount=\d+", "", conf.read_text()))
    cluster.run("scontrol", "reconfigure")
    script = cluster.script("echo 0 >>notes\nexec sleep infinity")
    blocker = cluster.sbatch(f"--gres=gpu:{GPUS}", "-t", "1-0", script)
    take_notes(cluster, 1)
    try:
        for before, depth in zip([0, *depths], depths):
            add_pending(cluster, depth - before)
            column = common_calls(cluster)
            column["Controller's memory, MiB"] = f"{memory_mib(cluster.daemons()[0]):.0f}"
            column["`squeue` of all, ms"] = call_ms(cluster, "squeue", calls=3)
            stop(cluster)
            column["Restart, s"] = start_s(cluster)
            if depth:
                check_pending(cluster, depth)
            yield column
    finally:
        cluster.run("scontrol", "update", "NodeName=node1", "State=DRAIN", "Reason=done")
        cluster.run("scancel", blocker)
        until(lambda: not cluster.run("squeue", "-h", "-j", blocker), "the last job's end")


def copy_rows(database: sqlite3.Connection, table: str, where: str, ids: range,
              changed: dict[str, str]) -> None:
    """Copies a row for each of the ids, which the `changed` columns' expressions have as `n`."""
    columns = [name for _, name, *_ in database.execute(f"PRAGMA table_info({table})")]
    database.execute(
        f"WITH RECURSIVE ids(n) AS (SELECT {ids.start} UNION ALL"
        f" SELECT n + 1 FROM ids WHERE n + 1 < {ids.stop}) INSERT INTO {table}"
        f" SELECT {', '.join(changed.get(name, name) for name in columns)}"
        f" FROM ids CROSS JOIN {table} WHERE {where}")


def add_history(cluster: Berth, model: str, count: int) -> None:
    """Copies of a real job and its step, by many users, over a year that ended two days ago."""
    with closing(sqlite3.connect(cluster.dir / "state/berth.db")) as database:
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -200000")
        last, = database.execute("SELECT max(id) FROM job").fetchone()
        ids = range(last + 1, last + 1 + count)
        age = f"({2 * DAY_MS} + ({ids.stop} - n) * {365 * DAY_MS} / {count})"
        times = {name: f"{name} - {age}"
                 for name in ("submit_ms", "eligible_ms", "start_ms", "end_ms", "end_at_ms")}
        copy_rows(database, "job", f"id = {model}", ids,
                  {"id": "n", "uid": f"1000 + n % {USERS}", **times})
        copy_rows(database, "step", f"key_job_id = {model}", ids, {"key_job_id": "n", **times})
        database.commit()
    os.sync()  # or the first commits would wait for all of that


def with_history(cluster: Berth, sizes: list[int]) -> Iterator[Column]:
    """The first job is still held, so today's jobs are at both ends of the history."""
    cluster.hold()
    model = cluster.sbatch("--wait", "--gres=gpu:1", "--wrap=true")
    for before, rows in zip([0, *sizes], sizes):
        stop(cluster)
        if rows:
            add_history(cluster, model, rows - before)
        column = {"Restart, s": start_s(cluster)}
        yield {
            **common_calls(cluster),
            "`sacct`, ms": call_ms(cluster, "sacct", "-a"),
            "`sacct -u` since 2000, ms": call_ms(cluster, "sacct", "-uroot", "-S2000-01-01"),
            "`sreport` of a day, ms": call_ms(cluster, "sreport", "cluster", "utilization"),
            **column,
        }


def report(title: str, sizes: list[int], bin_dir: Path,
           measure: Callable[[Berth, list[int]], Iterator[Column]]) -> None:
    began = time.monotonic()
    with clusters.berth(bin_dir) as cluster:
        columns = list(measure(cluster, sizes))
    print(f"| {title} |", " | ".join(f"{size:,}" for size in sizes), "|")
    print("|---|" + "--:|" * len(sizes))
    for name in columns[0]:
        print(f"| {name} |", " | ".join(column[name] for column in columns), "|")
    print(flush=True)
    print(f"that took {time.monotonic() - began:.0f} s", file=sys.stderr)


def sizes_up_to(usual: int, most: int) -> list[int]:
    return [size for size in (0, usual, 10 * usual, 100 * usual) if size <= most]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path, help="the folder of Berth's programs")
    parser.add_argument("--pending", type=int, default=100 * USUAL_PENDING, metavar="MOST",
                        help="the longest queue; 0 skips that table")
    parser.add_argument("--rows", type=int, default=10 * USUAL_ROWS, metavar="MOST",
                        help="the longest history; 0 skips that table. 10000000 needs 9 GB")
    options = parser.parse_args()
    if os.geteuid() != 0:
        parser.error("run this as root, which the fence needs")
    bin_dir = options.bin.resolve()
    if options.pending:
        report("Pending jobs", sizes_up_to(USUAL_PENDING, options.pending), bin_dir, with_pending)
    if options.rows:
        report("Jobs in history", sizes_up_to(USUAL_ROWS, options.rows), bin_dir, with_history)


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"bench: {failure}")
