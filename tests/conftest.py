import os
import shutil
import signal
import tempfile
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pytest

from harness import BUILD, Cluster
from host import Host
from network import Network
from terminal import Screen


def pytest_configure():
    """`nohup` and `&` leave these ignored, and so would every command that a test signals."""
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)  # exec resets a handler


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
    for name in ("sacct salloc sbatch scancel scontrol sinfo slurmctld slurmd squeue srun "
                 "sstat sdiag seff sacctmgr sprio sreport sshare").split():
        assert (top / "bin" / name).exists(), f"the build has no {name}"
    yield top / "bin"
    shutil.rmtree(top)


def private_cluster(bin_dir):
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
def stopped(bin_dir):
    """A cluster that has not been started. Its commands can be run all the same."""
    yield from private_cluster(bin_dir)


@pytest.fixture(scope="module")
def shared_cluster(bin_dir):
    """The same, for the tests of one file to use in turn."""
    yield from private_cluster(bin_dir)


@pytest.fixture
def cluster(stopped):
    """A running cluster: node1, with this machine's CPUs and two simulated GPUs."""
    stopped.up("--simulate-gpus", 2)
    return stopped


@pytest.fixture
def head(stopped):
    """A running cluster of one node with no GPU, which other agents can join over loopback."""
    stopped.open_port()
    stopped.up()
    return stopped


@pytest.fixture
def network(bin_dir):
    """Hosts in network namespaces. The cluster is `network.head`, and has not been started."""
    if os.geteuid() != 0:
        pytest.skip("needs root")
    with ExitStack() as namespaces, contextmanager(private_cluster)(bin_dir) as cluster:
        network = namespaces.enter_context(closing(Network(cluster)))
        yield network
        for host in cluster.hosts.values():
            network.mend(host)


@pytest.fixture
def host(stopped):
    """A cluster that has not been started, on a pretend machine."""
    return Host(stopped)


@pytest.fixture
def screen(stopped):
    """A terminal of 80 by 24, for one command on that cluster."""
    screen = Screen(stopped)
    yield screen
    screen.tmux("kill-server", status=None)
