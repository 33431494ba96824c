"""`make soak`: after JOBS real jobs, no daemon holds more than it did halfway."""
import os
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from harness import TIMEOUT, until
from stage import lasting_leftovers, role_of, start_hosts

JOBS = int(os.environ.get("JOBS") or 200_000)
SAMPLES = 10
# Over the second half of 200,000 jobs that is 5 bytes a job, and less than any allocation.
SLACK_KIB = 512
# One more is cancelled while it is held, and so is in no window of sacct's.
ENDS_OF_A_HUNDRED = {"COMPLETED": 78, "FAILED": 20, "CANCELLED": 1}


class Sample(NamedTuple):
    kib: int  # of its own, whether in memory or swapped out
    descriptors: int


def sample(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return Sample(sum(map(int, re.findall(r"(?:RssAnon|VmSwap):\s*(\d+)", status))),
                  len(os.listdir(f"/proc/{pid}/fd")))


def children_of(pid):
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


def daemons_of(cluster):
    daemons = {"controller": cluster.pid("controller")}
    for number, host in enumerate([cluster, cluster.node2], 1):
        daemons[f"agent{number}"] = agent = host.pid("agent")
        until(lambda: len(children_of(agent)) == 2)  # zombies would count
        for child in children_of(agent):
            role = role_of(Path("/proc", child)).removeprefix("berth-")
            daemons[f"{role}{number}"] = child
    return daemons


def run_hundreds(cluster, count):
    for _ in range(count):
        cluster.run(Path(__file__).with_name("hundred-jobs"), timeout=10 * TIMEOUT)
    until(lambda: not cluster.out("squeue", "-h", "-t", "all"), 10 * TIMEOUT)
    assert lasting_leftovers(cluster) == []


def sample_at_rest(pid, earlier):
    """A connection that is just closing is no leak, so a rise is given time to pass."""
    with suppress(AssertionError):
        until(lambda: not earlier or sample(pid).descriptors <= earlier[-1].descriptors, 5)
    return sample(pid)


def growth_in(series):
    early, late = (Sample(*map(max, zip(*half)))
                   for half in (series[:SAMPLES // 2], series[SAMPLES // 2:]))
    if late.kib > early.kib + SLACK_KIB:
        yield "memory"
    if late.descriptors > early.descriptors:
        yield "descriptors"


def test_memory_and_descriptors_are_flat(network, say):
    cluster, hundreds = network.head, max(JOBS // SAMPLES // 100, 1)
    start_hosts(network, "MinJobAge=2")
    cluster.run("srun", "-N2", "true")  # so that there are nurseries
    daemons = daemons_of(cluster)
    samples = {name: [] for name in daemons}

    say(f"\n{'KiB/descriptors':>15}" + "".join(f"{name:>12}" for name in daemons))
    for done in range(1, SAMPLES + 1):
        run_hundreds(cluster, hundreds)
        assert daemons_of(cluster) == daemons
        for name, pid in daemons.items():
            samples[name].append(sample_at_rest(pid, samples[name]))
        say(f"{done * hundreds * 100:10} jobs" +
            "".join(f"{'%d/%d' % series[-1]:>12}" for series in samples.values()))

    ends = cluster.out("sacct", "-nPX", "-S", "2000-01-01", "--array", "-o", "State")
    assert Counter(line.split()[0] for line in ends.splitlines()[1:]) == {
        state: count * hundreds * SAMPLES for state, count in ENDS_OF_A_HUNDRED.items()}
    assert [f"the {what} of {name}" for name, series in samples.items()
            for what in growth_in(series)] == []
