"""Small disks, and other mounts that only one cluster's daemons and jobs see. Needs root."""
import errno
import resource
import subprocess
from contextlib import contextmanager
from pathlib import Path

from harness import is_alive, until

ROOMY = "SlurmdParameters=config_overrides\nNodeName=node1 CPUs=8\n"


def await_cause(cluster, job, words):
    until(lambda: words in cluster.out("berth", "why", job))


class Machine:
    def __init__(self, cluster):
        self.cluster = cluster
        self.holder = subprocess.Popen(["unshare", "--mount", "sh", "-c", "echo; exec cat"],
                                       stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.holder.stdout.readline(), "cannot make a mount namespace"
        cluster.up_prefix = self.prefix = (
            "nsenter", f"--target={self.holder.pid}", "--mount", "--wd=.")

    def run(self, *argv):
        subprocess.run([*self.prefix, *map(str, argv)], check=True)

    def add_disk(self, folder, mib):
        """Mounts one on `folder`, and gives the path by which a test can reach it."""
        folder.mkdir(parents=True, exist_ok=True)
        self.cluster.dir.mkdir(exist_ok=True)
        self.cluster.dir.chmod(0o755)
        self.run("mount", "-t", "tmpfs", "-o", f"size={mib}m", "disk", folder)
        return Path(f"/proc/{self.holder.pid}/root{folder}")

    def close(self):
        """The cluster goes first, since it cannot be started again without its mounts."""
        try:
            self.cluster.close()
            for pid_file in self.cluster.dir.glob("*.pid"):
                pid_file.unlink()
        finally:
            self.holder.communicate()


@contextmanager
def full(disk):
    filler = disk / "filler"
    try:
        with filler.open("wb", buffering=0) as file:
            while file.write(bytes(1 << 20)):
                continue
    except OSError as error:
        assert error.errno == errno.ENOSPC
    try:
        yield
    finally:
        filler.unlink()


@contextmanager
def failing_writes(cluster):
    """The controller's files cannot be written past their first pages, which its log stays in."""
    pid = cluster.pid("controller")
    before = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (16 << 10, before[1]))
    try:
        yield
    finally:
        if is_alive(pid):
            resource.prlimit(pid, resource.RLIMIT_FSIZE, before)
