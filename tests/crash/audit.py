"""What must hold once the crashes are over. Each check gives a line for each breach."""
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from harness import FINAL
from load import NO_CONTACT

HOOKS = ("prolog", "epilog")


class Entry(NamedTuple):
    """A line of the ledger, which the jobs themselves write."""
    event: str
    name: str
    task: str
    job_id: str
    attempt: str
    step: str
    node: str


class Row(NamedTuple):
    """What sacct has on a job's last attempt."""
    name: str
    job_id: str
    task: str
    attempt: str
    state: str


def read_history(cluster):
    rows = cluster.out("sacct", "-nPX", "-S", "2000-01-01", "--array",
                       "-o", "JobName,JobIDRaw,JobID,Restarts,State").splitlines()
    return [Row(name, job_id, shown.partition("_")[2] or "-", attempt, state.split()[0])
            for name, job_id, shown, attempt, state in (row.split("|") for row in rows)]


def killed_step(victim):
    """The job's id, its attempt and the step, if a supervisor died before its work was done."""
    if not victim.point.startswith("supervisor/") or victim.point == "supervisor/before-mark":
        return None
    job_id, attempt, step = Path(victim.argument).name.split(".")
    # srun hears of the end only after that.
    if victim.point == "supervisor/after-exit-record" and not step.isdigit():
        return None
    return job_id, attempt, step


class Audit:
    def __init__(self, load, victims):
        self.load, self.victims = load, victims
        self.entries = [Entry(*line.split()) for line in load.ledger.read_text().splitlines()]
        self.rows = defaultdict(list)
        for row in read_history(load.cluster):
            self.rows[row.name].append(row)
        self.started = defaultdict(list)
        for entry in self.entries:
            if entry.event == "started":
                self.started[entry.job_id, entry.attempt].append(entry)
        self.killed_steps = set(filter(None, map(killed_step, victims)))
        # Only these may fail. The death of a controller, an agent or a probe harms no job.
        self.harmed = {job_id for job_id, _, step in self.killed_steps if step != "epilog"}
        for victim in victims:
            if victim.point.startswith("relay/"):
                self.harmed.update(re.findall(r"job_(\d+)", victim.cgroup))
                self.harmed.update(row.job_id for row in self.rows[victim.job_name])

    def breaches(self):
        yield from self.faults()
        yield from self.repeats()
        yield from self.missing_epilogs()
        for job in self.load.jobs:
            yield from (f"{job.name}: {breach}\n{job.output}" for breach in self.breaches_of(job))

    def faults(self):
        yield from (f"a real crash: {victim}" for victim in self.victims if victim.point == "fault")
        yield from (str(entry) for entry in self.entries if entry.event != "started")
        yield from (f"a node was drained: {reason}" for reason in self.load.drain_reasons
                    if not re.match("(Prolog|Epilog) .*its supervisor was killed", reason))

    def repeats(self):
        starts = Counter((entry.name, entry.task, entry.attempt, entry.step, entry.node)
                         for entry in self.entries if entry.event == "started")
        yield from (f"started {count} times: {key}" for key, count in starts.items() if count > 1)

    def missing_epilogs(self):
        for (job_id, attempt), entries in self.started.items():
            prepared, cleared = ({entry.node for entry in entries if entry.step == hook}
                                 for hook in HOOKS)
            if prepared - cleared and (job_id, attempt, "epilog") not in self.killed_steps:
                yield f"no Epilog ran for attempt {attempt} of {job_id} on {prepared - cleared}"

    def breaches_of(self, job):
        rows = self.rows[job.name]
        if (job.is_acknowledged or rows) and tuple(sorted(row.task for row in rows)) != job.tasks:
            yield f"its records are {rows}"
        yield from (f"it never ended: {row}" for row in rows if row.state not in FINAL)

        output = self.load.cluster.work / f"{job.name}.out"
        job.output += output.read_text() if output.exists() else ""
        # An srun waits only so long for its controller.
        if (not job.is_acknowledged or NO_CONTACT in job.output or
                any(row.job_id in self.harmed for row in rows)):
            return
        if job.status is not None and (job.status == 0) != (job.state == "COMPLETED"):
            yield f"its command's status was {job.status}"
        for row in rows:
            steps = [entry.step for entry in self.started[row.job_id, row.attempt]]
            if row.state != job.state:
                yield f"it should be {job.state}: {row}"
            if sorted(step for step in steps if step not in HOOKS) != sorted(job.steps):
                yield f"it ran {steps}: {row}"
            if (row.attempt != "0") != job.is_requeued:
                yield f"it should {'' if job.is_requeued else 'not '}have been requeued: {row}"
