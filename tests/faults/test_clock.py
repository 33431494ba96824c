"""Clocks that jump. libfaketime sets the wall clock of our own programs, and no other's."""
import os
import subprocess

import pytest

from harness import gate, until
from machine import ROOMY, failing_writes

DAY = 24 * 3600
JUMPS = pytest.mark.parametrize("jump", [DAY, -DAY])


@pytest.fixture(scope="module")
def faketime():
    """The library's variables. Its wrapper owns the shared memory, which a crash would leak."""
    script = "printenv LD_PRELOAD FAKETIME_SHARED; exec cat"
    with subprocess.Popen(["faketime", "-m", "-f", "+0", "sh", "-c", script], text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as wrapper:
        yield {"LD_PRELOAD": wrapper.stdout.readline().strip(),
               "FAKETIME_SHARED": wrapper.stdout.readline().strip(),
               "FAKETIME_NO_CACHE": "1", "DONT_FAKE_MONOTONIC": "1", "NO_FAKE_STAT": "1"}


class Clock:
    """That of every command of `host` from now on, and so of the daemons that it starts."""

    def __init__(self, host, faketime):
        self.file = host.work / f"{host.name}.clock"
        self.set(0)
        host.env = {**host.env, **faketime, "FAKETIME_TIMESTAMP_FILE": str(self.file),
                    "ASAN_OPTIONS": f"{host.env.get('ASAN_OPTIONS', '')}:verify_asan_link_order=0"}

    def set(self, ahead_s):
        draft = self.file.with_suffix(".draft")
        draft.write_text(f"{ahead_s:+}\n")
        os.replace(draft, self.file)


def elapsed(cluster, job):
    return [int(each) for each in cluster.out("sacct", "-nPj", job, "-o", "ElapsedRaw").split()]


@JUMPS
def test_running_jobs_keep_their_time_and_are_charged_for_no_more(stopped, faketime, jump):
    clock = Clock(stopped, faketime)
    stopped.configure(ROOMY)
    job = stopped.submit("-t", "60", "--wrap", f"echo >up; {gate('go')}; srun sleep 1.1")
    allocation = stopped.start("salloc", "-t", "60", "sh", "-c", f"echo >up2; {gate('go')}")
    stopped.await_file("up"), stopped.await_file("up2")
    clock.set(jump)
    until(lambda: f"has jumped {'forward' if jump > 0 else 'back'} by {DAY} s"
          in stopped.log("controller"))
    stopped.crash("controller", "agent")  # after which supervisors are told their limits again
    stopped.up()
    assert stopped.show(job, "%L").startswith(("1:00:00", "5"))
    (stopped.work / "go").touch()
    stopped.await_state(job, "COMPLETED")
    assert allocation.wait(60) == 0
    stopped.await_state(job + 1, "COMPLETED")
    assert [1 <= seconds < 600 for seconds in elapsed(stopped, job)] == [True] * 3
    assert int(stopped.out("sshare", "-nPU", "-o", "RawUsage")) < 1200


@JUMPS
def test_a_jump_that_cannot_be_saved_is_not_forgotten(stopped, faketime, jump):
    clock = Clock(stopped, faketime)
    stopped.up()
    job = stopped.submit("-t", "60", "--wrap", f"echo >up; {gate('go')}; sleep 1.1")
    stopped.await_file("up")
    with failing_writes(stopped):
        clock.set(jump)
        until(lambda: "cannot commit" in stopped.log("controller"))
    until(lambda: stopped.out("sinfo", "-ho", "%E") == "none")
    (stopped.work / "go").touch()
    stopped.await_state(job, "COMPLETED")
    assert [1 <= seconds < 600 for seconds in elapsed(stopped, job)] == [True] * 2


def test_dates_follow_the_clock_and_silence_does_not(stopped, faketime):
    clock = Clock(stopped, faketime)
    stopped.open_port()
    stopped.up()
    node = stopped.join("node2")
    far = stopped.submit("-w", "node2", "--wrap", f"echo >up; {gate('go')}")
    stopped.await_file("up")
    later = stopped.submit("-w", "node1", "--begin=now+3600", "--wrap", "echo >begun")
    node.crash("agent")
    until(lambda: stopped.node_state("node2").endswith("*"))
    clock.set(DAY)
    stopped.await_file("begun")
    stopped.await_state(later, "COMPLETED")
    assert stopped.show(far, "%T") == "RUNNING"
    node.up()
    (stopped.work / "go").touch()
    stopped.await_state(far, "COMPLETED")


@JUMPS
def test_a_node_whose_clock_is_wrong_keeps_limits_and_times_jobs(head, faketime, jump):
    node = head.new_host("node2")
    clock = Clock(node, faketime)
    node.join(head.token())
    clock.set(jump)
    head.batch("-w", "node2", "-t", "60", "--wrap", "srun sleep 1.1")
    assert [1 <= seconds < 600 for seconds in elapsed(head, 1)] == [True] * 3
