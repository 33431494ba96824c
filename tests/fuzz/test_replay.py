"""Every seed, and every input that has found a fault, goes through its fuzzer once."""
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, TIMEOUT

INPUTS = Path(__file__).parent / "inputs"


def replay(*arguments):
    return subprocess.run([BUILD / "tests/berth-fuzz", *arguments], capture_output=True,
                          errors="replace", stdin=subprocess.DEVNULL, timeout=TIMEOUT,
                          env={"TZ": "UTC"})


@pytest.mark.parametrize("folder", sorted(INPUTS.iterdir()), ids=lambda folder: folder.name)
def test_the_kept_inputs_find_no_fault(folder):
    inputs = sorted(folder.iterdir())
    result = replay(folder.name, *inputs)
    assert result.returncode == 0, result.stderr[-4000:]
    assert result.stderr.count("Running: ") == len(inputs)


def test_each_fuzzer_has_inputs():
    names = replay().stderr.partition(":")[2].split()
    assert sorted(names) == sorted(folder.name for folder in INPUTS.iterdir())


def test_commands_reach_the_core():
    assert "JobState=RUNNING" in replay("options", INPUTS / "options/preempt").stdout
