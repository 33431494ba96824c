"""The crash points in the source, and the means to set them off."""
import re
from typing import NamedTuple

from harness import ROOT

SENT = "JOB STEP OK SETUP LAUNCH SIGNAL_STEP FORGET_STEP"
REPORTED = "HELLO STEP_ENDED"
# For each crash_point_for(): the messages that launch, end or acknowledge something.
SUBJECTS = {
    "controller/before-sending": SENT,
    "controller/after-sending": SENT,
    "agent/on-hearing": "SETUP OK LAUNCH SIGNAL_STEP FORGET_STEP FORWARDED_ANSWER",
    "agent/before-sending": REPORTED,
    "agent/after-sending": REPORTED,
    "relay/before-passing-on": "TASK_ENDED STEP_DONE",
}

# What is reached only on the way back from a crash, and a point that leads there.
LEAD_UPS = {
    r"controller/after-hello|controller/.*:SETUP": "controller/after-commit",
    r"agent/adopting|agent/.*:(SETUP|OK|HELLO)|probe/.*-machine": "agent/after-supervisor",
    r"supervisor/recovering": "supervisor/after-fork",
}


def all_points():
    source = "".join(path.read_text() for path in sorted((ROOT / "src").rglob("*.c")))
    points = set(re.findall(r'crash_point\(\s*"(.+?)"', source))
    for name in re.findall(r'crash_point_for\(\s*"(.+?)"', source):
        points.update(f"{name}:{subject}" for subject in SUBJECTS[name].split())
    return sorted(points)


def lead_up_to(point):
    return next((lead for pattern, lead in LEAD_UPS.items() if re.fullmatch(pattern, point)), None)


class Victim(NamedTuple):
    """A line that crash.c wrote."""
    point: str
    argument: str  # a supervisor's is its step's directory
    cgroup: str  # a proxy's names its job
    job_name: str  # a hub has that from its srun


class Trigger:
    """Arms the points of the programs in `bin_dir`."""

    def __init__(self, bin_dir):
        self.armed, self.log = bin_dir / "armed", bin_dir / "victims"
        self.log.touch()

    def arm(self, point):
        (self.armed / point).parent.mkdir(parents=True, exist_ok=True)
        (self.armed / point).touch()

    def is_armed(self, point):
        return (self.armed / point).exists()

    def disarm(self):
        for path in self.armed.glob("*/*"):
            path.unlink(missing_ok=True)

    def victims(self):
        return [Victim(*line.split("\t")) for line in self.log.read_text().split("\n")[:-1]]
