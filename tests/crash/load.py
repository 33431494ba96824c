"""People who keep a cluster busy while it crashes, and who remember what they were told."""
import itertools
import os
import random
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from harness import TIMEOUT, until

USERS = 5
HELD_MAX = 20
PAUSE_S = 0.05
NO_CONTACT = "Unable to contact slurm controller"
SERVICES = {"controller": "slurmctld", "agent": "slurmd"}


@dataclass
class Job:
    name: str  # its own, so that it can be found even if no id was ever told
    state: str = "COMPLETED"  # that it is to end in
    steps: tuple = ("batch",)  # that each of its tasks is to start, once for each node
    tasks: tuple = ("-",)  # its array's
    is_requeued: bool = False
    is_acknowledged: bool = False
    status: int = None  # of the command that waited for it
    output: str = ""


def is_running(host, daemon):
    try:
        return f"berth-{daemon}" in os.readlink(f"/proc/{host.pid(daemon)}/exe")
    except (OSError, ValueError):
        return False


class Load:
    def __init__(self, cluster, seed):
        self.cluster, self.seed = cluster, seed
        self.program = shutil.copy(Path(__file__).with_name("job"), cluster.work)
        self.ledger = cluster.work / "ledger"
        self.ledger.touch()
        self.jobs, self.held, self.drain_reasons = [], [], set()
        self.users_stop, self.admins_stop = threading.Event(), threading.Event()
        self.pool = ThreadPoolExecutor(USERS + 2)
        self.users = self.admins = []

    def start(self):
        self.users = [self.pool.submit(self.use, number) for number in range(USERS)]
        self.admins = [self.pool.submit(self.revive), self.pool.submit(self.clear_up_after_hooks)]

    def check(self):
        """Raise whatever has stopped one of them."""
        for person in self.users + self.admins:
            if person.done():
                person.result()

    def is_calm(self):
        return all(is_running(host, daemon) for host, daemon in self.daemons())

    def daemons(self):
        return (self.cluster, "controller"), (self.cluster, "agent"), (self.cluster.node2, "agent")

    def finish(self):
        self.users_stop.set()
        for user in self.users:
            user.result()
        self.check()
        until(self.is_calm)

    def close(self):
        self.users_stop.set()
        self.admins_stop.set()
        self.pool.shutdown()

    # Admins

    def revive(self):
        while not self.admins_stop.wait(PAUSE_S / 2):
            for host, daemon in self.daemons():
                if not is_running(host, daemon):
                    host.run(*host.up_prefix, SERVICES[daemon], "--dir", host.dir, status=None)

    def clear_up_after_hooks(self):
        """A hook whose supervisor is killed has failed. That drains its node, and holds its job."""
        def ask(*argv):
            lines = self.cluster.out(*argv, status=None).splitlines()
            return [line.split(" ", 1) for line in lines]

        while not self.admins_stop.wait(4 * PAUSE_S):
            for node, reason in ask("sinfo", "-hN", "-t", "drain", "-o", "%N %E"):
                self.drain_reasons.add(reason)
                self.cluster.run("scontrol", "update", f"NodeName={node}", "State=RESUME",
                                 status=None)
            for reason, job in ask("squeue", "-hr", "-t", "pending", "-o", "%r %i %j"):
                if reason == "JobHeldUser" and "hold" not in job:
                    self.cluster.run("scontrol", "release", job.split()[0], status=None)

    # Users

    def use(self, number):
        rng = random.Random(f"{self.seed} {number}")
        deeds = [self.batch, self.array, self.steps, self.srun, self.salloc, self.cancel,
                 self.requeue, self.hold]
        for count in itertools.count():
            deed = rng.choice(deeds)
            job = Job(f"{deed.__name__}-{number}-{count}")
            if self.users_stop.is_set():
                return
            self.jobs.append(job)
            deed(job, random.Random(rng.random()))
            if not job.is_acknowledged:
                time.sleep(4 * PAUSE_S)

    def command(self, job, program, *argv):
        return self.cluster.start(program, "-J", job.name, *argv, env={"CRASH_JOB": job.name})

    def await_end(self, job, command):
        try:
            job.output += "".join(command.communicate(timeout=2 * TIMEOUT))
        finally:
            command.kill()
        job.status = command.returncode

    def sbatch(self, job, role, *options, then=lambda job_id, sbatch: None):
        """Submit, do something with the id, and wait for the end."""
        sbatch = self.command(job, "sbatch", "--parsable", "--open-mode=append", "-o", "%x.out",
                              *options, "--wrap", f"exec {self.program} {role}")
        if job_id := sbatch.stdout.readline().strip():
            job.is_acknowledged = True
            then(job_id, sbatch)
        self.await_end(job, sbatch)

    def order(self, job, sbatch, *argv):
        """Repeat an order until it is acknowledged, and no longer. Its job is running by then."""
        def has_started():
            with self.ledger.open("rb") as ledger:
                ledger.seek(max(self.ledger.stat().st_size - 200_000, 0))
                return any(b" batch " in line.split(b"\n", 1)[0]
                           for line in ledger.read().split(f" {job.name} ".encode())[1:])

        until(lambda: sbatch.poll() is not None or has_started(), 2 * TIMEOUT)
        until(lambda: sbatch.poll() is not None or
              self.cluster.run(*argv, status=None).returncode == 0 or time.sleep(PAUSE_S))

    def batch(self, job, rng):
        status = rng.choice([0, 0, 3])
        job.state = "FAILED" if status else "COMPLETED"
        self.sbatch(job, f"exit {status}", "-W", f"--gres=gpu:{rng.choice([1, 1, 2])}",
                    *rng.choice([[], ["--mem=100"]]))

    def array(self, job, rng):
        job.tasks = ("1", "2", "3")
        self.sbatch(job, "exit 0", "-W", "--gres=gpu:1", rng.choice(["-a1-3", "-a1-3%1"]))

    def steps(self, job, rng):
        nodes = rng.choice([1, 2])
        job.steps = ("batch", *nodes * ("0", "1"))
        self.sbatch(job, "steps", "-W", "--gres=gpu:1", "-N2" if nodes == 2 else "-wnode2")

    def interact(self, job, *argv):
        job.steps = ("0", "0")
        self.await_end(job, self.command(job, *argv, self.program, "exit", 0))
        job.is_acknowledged = job.status == 0 or NO_CONTACT not in job.output

    def srun(self, job, rng):
        self.interact(job, "srun", "-N2", "--gres=gpu:1", f"--mpi={rng.choice(['none', 'pmi2'])}")

    def salloc(self, job, rng):
        self.interact(job, "salloc", "-N2", "--gres=gpu:1", "srun")

    def cancel(self, job, rng):
        job.state = "CANCELLED"
        self.sbatch(job, "stay", "-W", "--gres=gpu:1",
                    then=lambda job_id, sbatch: self.order(job, sbatch, "scancel", job_id))

    def requeue(self, job, rng):
        job.is_requeued = True
        self.sbatch(job, "stay-once", "-W", "--gres=gpu:1", then=lambda job_id, sbatch: self.order(
            job, sbatch, "scontrol", "requeue", job_id))

    def hold(self, job, rng):
        """These are still queued when the last crash is over."""
        if len(self.held) >= HELD_MAX:
            self.jobs.remove(job)
            job.is_acknowledged = True
            return
        self.held.append(job)
        self.sbatch(job, "exit 0", "-H", "--gres=gpu:1")
        job.status = None
