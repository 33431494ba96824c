"""Private clusters of the real programs, and ways to wait for them."""
import copy
import itertools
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
TIMEOUT = 240 if BUILD.name == "sanitize" else 60  # there each command is slow to start
FINAL = {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL", "PREEMPTED",
         "DEADLINE"}

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
needs_two_cpus = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")

PORT = 16817
_addresses = itertools.count()


def loopback_address():
    """One that no other test has, so that all can use the same port."""
    number = os.getpid() % 0x4000 * 0x200 + next(_addresses) % 0x200
    return f"127.{1 + (number >> 16)}.{number >> 8 & 0xff}.{number & 0xff}"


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
    """A zombie's files and locks stay open until the last of its other threads has gone."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
        return fields[0] != "Z" or int(fields[17]) > 1
    except (FileNotFoundError, ProcessLookupError):
        return False


def cgroups_of(pid):
    """The process's directory in each hierarchy that is mounted."""
    groups = [line.split(":", 2) for line in Path(f"/proc/{pid}/cgroup").read_text().splitlines()]
    for line in Path("/proc/self/mountinfo").read_text().splitlines():
        _, _, _, root, point, *_, kind, _, options = line.split()
        for _, controllers, path in groups:
            if (kind == "cgroup" and controllers.split(",")[0] in options.split(",")
                    or kind == "cgroup2" and not controllers):
                yield Path(point, os.path.relpath(path, root))


def is_stopped(pid):
    """By a signal, or by a freezer."""
    states = [path.read_text() for group in cgroups_of(pid)
              for path in (group / "cgroup.events", group / "freezer.state") if path.exists()]
    return (Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] == "T"
            or any("frozen 1" in state or "FROZEN" in state for state in states))


class Cluster:
    """A cluster in `dir`. Commands run in `work`, where every user can write."""

    def __init__(self, bin_dir, scratch):
        self.bin = bin_dir
        self.dir = scratch / "cluster"
        self.work = scratch / "work"
        self.work.mkdir()
        self.work.chmod(0o1777)
        self.owner = None
        self.name = "node1"
        self.listen = "none"  # or else a configuration's other nodes would open a real port
        self.hosts = {}  # those that have joined, by name
        self.prefix = ()  # a command that every other runs under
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
        account = pwd.getpwnam(user or self.owner) if user or self.owner else None
        if account and self.prefix:  # which may need root
            argv = ("setpriv", f"--reuid={account.pw_uid}", f"--regid={account.pw_gid}",
                    "--clear-groups", *argv)
        elif account:
            options.update(user=account.pw_uid, group=account.pw_gid, extra_groups=[])
        defaults = dict(cwd=self.work, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                        stderr=subprocess.PIPE, errors="surrogateescape")
        env = {k: v for k, v in {**self.env, **(env or {})}.items() if v is not None}
        return subprocess.Popen([str(a) for a in (*self.prefix, *argv)], env=env,
                                **{**defaults, **options})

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
                        "--node", self.name, "--listen", self.listen, *self.up_options)

    def open_port(self):
        """Listen on loopback from now on. A running controller is restarted."""
        if self.listen == "none":
            self.listen = f"{loopback_address()}:{PORT}"
            if (self.dir / "controller.pid").exists():
                self.crash("controller")
                self.up()

    def token(self, *options):
        self.open_port()
        return self.out("berth", "token", *options)

    def new_host(self, name, folder=None):
        """Another host on this machine, which has not joined yet. It shares `work`."""
        host = copy.copy(self)
        host.__class__ = JoinedHost
        host.name, host.dir = name, self.work.parent / (folder or name)
        host.env = {**self.env, "SLURM_CONF": str(host.dir / "slurm.conf")}
        host.up_options, host.hosts = (), {}
        host.use_as(self.owner)
        self.hosts[folder or name] = host
        return host

    def join(self, name, gpus=0, role="compute"):
        """Add a node with this machine's CPUs and so many simulated GPUs, or a login host."""
        host = self.new_host(name)
        host.join(self.token("--role", role), "--simulate-gpus", gpus)
        return host

    def log(self, daemon):
        return (self.dir / f"log/{daemon}.log").read_text(errors="replace")

    def node_state(self, name):
        return self.out("sinfo", "-hN", "-n", name, "-o", "%T").split("\n")[0]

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
        if not any(self.dir.glob("*.pid")):
            return ""
        hosts = [self, *self.hosts.values()]
        try:
            self.up()
            if jobs := self.out("squeue", "-h", "-o", "%i").split():
                self.run("scancel", "--signal=KILL", *jobs, status=None)
            for host in self.hosts.values():
                host.end_steps()
            until(lambda: not self.out("squeue", "-h"))
        finally:
            for host in reversed(hosts):
                host.down()
        return "".join(log.read_text(errors="replace")
                       for host in hosts for log in host.dir.glob("log/*"))


class JoinedHost(Cluster):
    """A host with no controller. Its commands go through its agent."""

    def join(self, *arguments, **options):
        return self.run(*self.up_prefix, "berth", "join", "--detach", "--dir", self.dir,
                        "--node", self.name, *arguments, **options)

    def up(self, *options):
        return self.join(*options)

    def end_steps(self):
        """Have the agent report to the controller, if it has anything to report or to kill."""
        if any(self.dir.glob("spool/*/plan.json")):
            self.join(status=None)
