import shutil
import tempfile
from pathlib import Path

import pytest

from harness import BUILD, Cluster
from host import Host


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.get_closest_marker("slow_clock"))


def public_dir():
    """A directory that every user can enter. /tmp often forbids device files; /var/tmp does not."""
    path = Path(tempfile.mkdtemp(prefix="berth-test-", dir="/var/tmp")).resolve()
    path.chmod(0o755)
    return path


@pytest.fixture(scope="session")
def bin_dir():
    """A copy of the programs that other users can run, beside the NVML stand-in in ../nvml."""
    top = public_dir()
    shutil.copytree(BUILD / "bin", top / "bin", symlinks=True)
    shutil.copytree(BUILD / "tests/nvml", top / "nvml", symlinks=True)
    # If one were missing, PATH would lead to a real Slurm's.
    for name in "sacct", "sbatch", "scancel", "scontrol", "sinfo", "slurmd", "squeue", "srun":
        assert (top / "bin" / name).exists(), f"the build has no {name}"
    yield top / "bin"
    shutil.rmtree(top)


@pytest.fixture
def stopped(bin_dir):
    """A cluster that has not been started. Its commands can be run all the same."""
    scratch = public_dir()
    cluster = Cluster(bin_dir, scratch)
    yield cluster
    try:
        logs = cluster.close()
    finally:
        shutil.rmtree(scratch)
    print(logs)
    assert "Sanitizer" not in logs and "runtime error" not in logs and "Assertion" not in logs


@pytest.fixture
def cluster(stopped):
    """A running cluster: node1, with this machine's CPUs and two simulated GPUs."""
    stopped.up("--simulate-gpus", 2)
    return stopped


@pytest.fixture
def host(stopped):
    """A cluster that has not been started, on a pretend machine."""
    return Host(stopped)
