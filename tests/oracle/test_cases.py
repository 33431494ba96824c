"""Berth prints what Slurm printed for each case, apart from the differences that it states."""
import difflib
import os

import pytest

from casefile import FILES, HERE, CaseFile
from harness import TIMEOUT
from runner import Runner

CASES = [case for path in FILES for case in CaseFile(path).cases]


@pytest.fixture(scope="module")
def runner(shared_cluster):
    """Cases run on it one after the other, so each finds it idle."""
    devices = shared_cluster.work / "dev"
    devices.mkdir()
    for index in range(8):
        (devices / f"nvidia{index}").touch()
    settings = (HERE / "cluster.conf").read_text() + f"MailProg={HERE}/bin/mail-to-file"
    shared_cluster.configure(settings,
                             f"AutoDetect=off\nName=gpu Type=fake File={devices}/nvidia[0-7]",
                             "ConstrainDevices=no")
    return Runner(shared_cluster.work, shared_cluster.env, poll_s=0.01, timeout_s=TIMEOUT)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_case(runner, case):
    if "unprivileged" in case.flags and os.geteuid() != 0:
        pytest.skip("needs root, to run as a user who is no admin")
    output, errors = runner.run(case)
    if output != case.berth:
        diff = difflib.unified_diff(case.berth.splitlines(), output.splitlines(), "expected",
                                    "berth", lineterm="", n=2)
        pytest.fail("\n".join([case.script, *diff, errors]), pytrace=False)
