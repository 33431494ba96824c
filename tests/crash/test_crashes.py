"""Kill a process at each crash point, on two hosts under load. CRASHES and SEED choose the run."""
import os
import random
import shutil
import signal
import sqlite3
from contextlib import closing

import pytest

from audit import Audit
from harness import BUILD, TIMEOUT, until
from load import Load
from points import Trigger, all_points, lead_up_to
from stage import GPUS, lasting_leftovers, start_hosts

CRASHES = int(os.environ.get("CRASHES") or 0)  # 0: each point once
SEED = int(os.environ.get("SEED") or 1)


@pytest.fixture
def bin_dir(bin_dir):
    """The programs, with those whose crash points work in place of the real ones."""
    crashing = shutil.copytree(bin_dir, bin_dir.with_name("crashing"), symlinks=True)
    shutil.copytree(BUILD / "tests/crashing", crashing, dirs_exist_ok=True)
    yield crashing
    shutil.rmtree(crashing)


def plan(points, count, rng):
    """Rounds of one or two points that are armed together. No point comes again before all have."""
    order = []
    while len(order) < max(count, len(points)):
        order += rng.sample(points, len(points))
    del order[max(count, len(points)):]
    while order:
        size = 2 if rng.random() < 0.5 and len(set(order[:2])) == 2 else 1
        yield order[:size]
        del order[:size]


def crash_at(points, trigger, load):
    def have_fired():
        load.check()
        waiting = list(filter(trigger.is_armed, points))
        for lead_up in set(filter(None, map(lead_up_to, waiting))) - set(points):
            if load.is_calm():
                trigger.arm(lead_up)
        return not waiting

    for point in points:
        trigger.arm(point)
    try:
        until(have_fired, 2 * TIMEOUT)
    except AssertionError:
        pytest.fail(f"never reached: {list(filter(trigger.is_armed, points))}")
    finally:
        trigger.disarm()


def release_held_jobs(cluster, load):
    until(lambda: cluster.run("squeue", status=None).returncode == 0)
    queued = dict(row.split() for row in cluster.out("squeue", "-ho", "%j %i").splitlines())
    assert {job.name for job in load.held if job.is_acknowledged} <= set(queued)
    for job in load.jobs:
        if job.name in queued:  # one that was never acknowledged has nobody to end it
            order = ["scontrol", "release"] if job.is_acknowledged else ["scancel"]
            cluster.run(*order, queued[job.name], status=None)


# With no Epilog, a GPU goes to its next job soonest.
@pytest.mark.parametrize("hooks", [False, True], ids=["plain", "hooks"])
def test_nothing_is_lost_repeated_or_left_behind(network, say, hooks):
    cluster, trigger = network.head, Trigger(network.head.bin)
    points = [point for point in all_points() if hooks or "hook" not in point]
    with closing(Load(cluster, SEED)) as load:
        start_hosts(network, hooks * f"Prolog={load.program}\nEpilog={load.program}")
        load.start()
        for some in plan(points, CRASHES // 2, random.Random(f"{SEED} {hooks}")):
            crash_at(some, trigger, load)
        load.finish()
        release_held_jobs(cluster, load)
        until(lambda: not cluster.out("squeue", "-h"), 2 * TIMEOUT)
        cluster.run("sbatch", "-W", "-N2", "--exclusive", f"--gres=gpu:{GPUS}", "--wrap", "true")

    victims = trigger.victims()
    audit = Audit(load, victims)
    breaches = [*audit.breaches(), *(f"left behind: {each}" for each in lasting_leftovers(cluster))]
    assert not breaches, "\n".join(breaches)
    assert {victim.point for victim in victims} == set(points)
    say(f"seed {SEED}: {len(victims)} crashes at {len(points)} points, "
        f"{sum(map(len, audit.rows.values()))} jobs, {len(audit.harmed)} of them hit")


def test_a_crash_in_a_migration_leaves_the_old_version(stopped):
    Trigger(stopped.bin).arm("controller/in-transaction")
    assert "ended as it started" in stopped.run("slurmctld", "--dir", stopped.dir, status=1).stderr
    with closing(sqlite3.connect(stopped.dir / "state/berth.db")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (0,)
        assert not db.execute("SELECT * FROM sqlite_master").fetchall()
    stopped.up()
    stopped.batch("--wrap", "true")


def test_an_agent_finishes_starting_though_its_controller_dies_meanwhile(stopped):
    Trigger(stopped.bin).arm("controller/after-hello")
    for daemon in "slurmctld", "slurmd", "slurmctld":
        stopped.run(daemon, "--dir", stopped.dir)
    stopped.batch("--wrap", "true")


def test_a_launch_outlives_a_new_agents_first_probe(network):
    cluster = network.head
    start_hosts(network, "")
    os.kill(cluster.pid("agent"), signal.SIGSTOP)
    job = cluster.submit("-w", "node1", "--gres=gpu:1", "--no-requeue", "--wrap", "true")
    cluster.await_state(job, "RUNNING")
    cluster.crash("agent")
    Trigger(cluster.bin).arm("probe/after-machine")
    cluster.up()
    cluster.await_state(job, "COMPLETED")


def test_the_real_programs_have_no_working_points(stopped):
    trigger = Trigger(stopped.bin)
    shutil.copytree(BUILD / "bin", stopped.bin, dirs_exist_ok=True,
                    ignore=lambda _, names: [name for name in names if "berth-" not in name])
    for point in all_points():
        trigger.arm(point)
    stopped.up()
    stopped.batch("--wrap", "srun --mpi=pmi2 true")
    assert all(map(trigger.is_armed, all_points()))
