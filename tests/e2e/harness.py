"""Private clusters of the real programs, and ways to wait for them."""
import os
import pwd
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BERTH_BUILD", ROOT / "build")).resolve()
TIMEOUT = 60
FINAL = {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL"}

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
needs_two_cpus = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")


def until(condition, timeout=TIMEOUT):
    """Poll until condition() gives something true, and return that."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


def gate(name):
    """A shell command that ends once the file exists."""
    return f"until [ -e {name} ]; do sleep 0.02; done"


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Cluster:
    """A cluster in `dir`. Commands run in `work`, where every user can write."""

    def __init__(self, bin_dir, scratch):
        self.bin = bin_dir
        self.dir = scratch / "cluster"
        self.work = scratch / "work"
        self.work.mkdir()
        self.work.chmod(0o1777)
        self.owner = None
        self.up_options = ()
        self.up_prefix = ()  # a command that `berth up` runs under, and so the daemons and jobs
        self.env = {
            "PATH": f"{bin_dir}:/usr/bin:/bin:/usr/sbin:/sbin",
            "SLURM_CONF": str(self.dir / "slurm.conf"),
            "LC_ALL": "C",
            "TZ": "UTC",
            # So that a machine's real GPUs stay out of the tests.
            "LD_LIBRARY_PATH": str(bin_dir.parent / "nvml"),
            "FAKE_NVML": "/dev/null",  # a driver that is loaded, and has no GPU
            **{k: v for k, v in os.environ.items() if k.endswith("SAN_OPTIONS")},
        }

    def use_as(self, owner):
        """Make it this user's personal cluster. Commands then run as them by default."""
        self.owner = owner
        if owner:
            self.dir.mkdir()
            shutil.chown(self.dir, owner)

    def start(self, *argv, user=None, env=None, **options):
        """Start a command, with pipes for its output."""
        if user := user or self.owner:
            account = pwd.getpwnam(user)
            options.update(user=account.pw_uid, group=account.pw_gid, extra_groups=[])
        defaults = dict(cwd=self.work, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                        stderr=subprocess.PIPE, errors="surrogateescape")
        env = {k: v for k, v in {**self.env, **(env or {})}.items() if v is not None}
        return subprocess.Popen([str(a) for a in argv], env=env, **{**defaults, **options})

    def run(self, *argv, input=None, status=0, timeout=TIMEOUT, **options):
        """Run a command to its end, and check its exit status unless that is None."""
        if input is not None:
            options["stdin"] = subprocess.PIPE
        with self.start(*argv, **options) as process:
            try:
                out, err = process.communicate(input, timeout)
            finally:
                process.kill()
        result = subprocess.CompletedProcess(argv, process.returncode, out, err)
        assert status in (None, result.returncode), result
        return result

    def out(self, *argv, **options):
        """A command's output, without its last newline."""
        return self.run(*argv, **options).stdout.removesuffix("\n")

    def up(self, *options):
        """Start the daemons that are not running; with no options, as they were last started."""
        self.up_options = options or self.up_options
        return self.run(*self.up_prefix, "berth", "up", "--detach", "--dir", self.dir,
                        "--node", "node1", *self.up_options)

    def write_conf(self, slurm, gres="", cgroup=""):
        """Write Slurm's three files, and return the path of the first."""
        folder = self.work.parent / "etc"
        folder.mkdir(exist_ok=True)
        for name, text in {"slurm": slurm, "gres": gres, "cgroup": cgroup}.items():
            (folder / f"{name}.conf").write_text(f"{text}\n")
        return folder / "slurm.conf"

    def configure(self, *files, **more):
        """Start from these files, or reload them if the cluster has been started."""
        path = self.write_conf(*files, **more)
        if "--conf" in self.up_options:
            return self.run("scontrol", "reconfigure")
        return self.up("--conf", path)

    def down(self):
        return self.run("berth", "down", "--dir", self.dir)

    def pid(self, daemon):
        return int((self.dir / f"{daemon}.pid").read_text())

    def crash(self, *daemons):
        pids = [self.pid(daemon) for daemon in daemons]
        for pid in pids:
            os.kill(pid, signal.SIGKILL)
        until(lambda: not any(map(is_alive, pids)))

    def submit(self, *argv, **options):
        return int(self.out("sbatch", "--parsable", *argv, **options))

    def show(self, job, format):
        return self.out("squeue", "-h", "-t", "all", "-j", job, "-o", format)

    def await_state(self, job, state, timeout=TIMEOUT):
        until(lambda: self.show(job, "%T") in {state} | FINAL, timeout)
        assert self.show(job, "%T") == state

    def await_file(self, name):
        """The text of a file in `work`, once it has a whole line."""
        path = self.work / name
        until(lambda: path.exists() and path.read_text().endswith("\n"))
        return path.read_text()

    def batch(self, *argv, state="COMPLETED", **options):
        """Run a batch job to its end, and return its output."""
        job = self.submit(*argv, **options)
        self.await_state(job, state)
        return (self.work / f"slurm-{job}.out").read_text(errors="surrogateescape")

    def close(self):
        """End every job, stop the daemons, and return their logs."""
        if not (self.dir / "controller.pid").exists():
            return ""
        try:
            self.up()
            if jobs := self.out("squeue", "-h", "-o", "%i").split():
                self.run("scancel", "--signal=KILL", *jobs, status=None)
            until(lambda: not self.out("squeue", "-h"))
        finally:
            self.down()
        return "".join(log.read_text(errors="replace") for log in (self.dir / "log").iterdir())
