"""What was acknowledged is never lost, and a running job outlives every daemon."""
import json
import os
import shutil
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from harness import gate, is_alive, needs_root, until

DAEMONS = "controller", "agent"


def history(cluster, fields, *options):
    return cluster.out("sacct", "-nPX", "-o", fields, *options).splitlines()


def start_gated(cluster, then, *options):
    """A running job that waits for the file `go`. Returns its id and its supervisor's pid."""
    job = cluster.submit(*options, "--wrap", f"echo $PPID >supervisor; {gate('go')}; {then}")
    return job, int(cluster.await_file("supervisor"))


def finish_gated(cluster, supervisor):
    (cluster.work / "go").touch()
    until(lambda: not is_alive(supervisor))


def test_kill_9_straight_after_200_submissions(cluster):
    running, supervisor = start_gated(cluster, "exit 42", "--gpus=2")
    ids = cluster.out("sh", "-c", "for i in $(seq 200); do sbatch --parsable --gpus=1 -o /dev/null"
                      " --wrap 'echo $SLURM_JOB_ID >>ran'; done; kill -9 $0 $1",
                      *map(cluster.pid, DAEMONS)).split()
    finish_gated(cluster, supervisor)
    cluster.up()

    assert len(set(ids)) == 200
    assert cluster.submit("-H", "--wrap", "true") == int(ids[-1]) + 1
    assert history(cluster, "State,ExitCode", "-j", running) == ["FAILED|42:0"]
    until(lambda: history(cluster, "State", "-j", ",".join(ids)) == ["COMPLETED"] * 200)
    assert sorted(cluster.await_file("ran").split()) == sorted(ids)


def test_every_job_runs_exactly_once_while_daemons_are_killed_under_load(cluster):
    def submit(_):
        result = cluster.run("sbatch", "--parsable", "--gpus=1", "-o", "/dev/null", "--wrap",
                             "echo $SLURM_JOB_ID >>ran", status=None)
        return result.stdout.strip()

    with ThreadPoolExecutor(3) as pool:
        futures = []
        for victims in 4 * [["agent"], ["controller"], DAEMONS]:
            futures += [pool.submit(submit, n) for n in range(12)]
            futures[-8].result()
            cluster.crash(*victims)
            cluster.up()
        acknowledged = [future.result() for future in futures if future.result()]

    until(lambda: not cluster.out("squeue", "-h"))
    assert len(acknowledged) >= 48
    assert sorted(cluster.await_file("ran").split()) == sorted(acknowledged)
    assert set(history(cluster, "State")) == {"COMPLETED"}


@pytest.mark.parametrize("victim", DAEMONS)
def test_a_running_job_keeps_its_gpus_and_can_be_cancelled_after_a_crash(cluster, victim):
    job, _ = start_gated(cluster, "true", "--gpus=2")
    cluster.crash(victim)
    cluster.up()
    waiter = cluster.submit("--gpus=1", "--wrap", "true")
    assert cluster.show(waiter, "%T %r") == "PENDING Resources"
    cluster.run("scancel", job)
    cluster.await_state(job, "CANCELLED")
    cluster.await_state(waiter, "COMPLETED")


def test_what_is_asked_while_the_agent_is_away_happens_when_it_returns(cluster):
    job, _ = start_gated(cluster, "true")
    cluster.crash("agent")
    until(lambda: cluster.out("sinfo", "-h", "-o", "%t").endswith("*"))
    waiter = cluster.submit("--wrap", "true")
    cluster.run("scancel", job)
    assert (cluster.show(job, "%T"), cluster.show(waiter, "%T")) == ("COMPLETING", "PENDING")
    cluster.up()
    cluster.await_state(job, "CANCELLED")
    cluster.await_state(waiter, "COMPLETED")


def test_sacct_after_a_restart(cluster):
    cluster.batch("-J", "kept", "--gpus=1", "--wrap", "srun true; srun sh -c 'exit 3'; exit 4",
                  state="FAILED")
    fields = "JobID,JobName,State,ExitCode,AllocTRES,Start,End"
    before = cluster.out("sacct", "-nP", "-o", fields)
    cluster.down()
    cluster.up()
    assert cluster.out("sacct", "-nP", "-o", fields) == before
    assert [row.split("|")[:4] for row in before.splitlines()] == [
        ["1", "kept", "FAILED", "4:0"], ["1.batch", "batch", "FAILED", "4:0"],
        ["1.0", "true", "COMPLETED", "0:0"], ["1.1", "sh", "FAILED", "3:0"]]


def test_a_script_and_environment_that_are_not_utf8_survive_a_restart(cluster):
    odd = os.fsdecode(b"caf\xe9\xff")
    job = cluster.submit("-H", "-o", "out", "--wrap", f"echo {odd} $ODD", env={"ODD": odd})
    cluster.crash(*DAEMONS)
    cluster.up()
    cluster.run("scontrol", "release", job)
    cluster.await_state(job, "COMPLETED")
    assert (cluster.work / "out").read_bytes() == b"caf\xe9\xff caf\xe9\xff\n"


def test_srun_and_sbatch_wait_carry_on_through_a_restart(cluster):
    running = cluster.start("srun", "--gpus=2", "sh", "-c", f"echo up; {gate('go')}; exit 5")
    assert running.stdout.readline() == "up\n"
    waiting = cluster.start("srun", "--gpus=1", "echo", "later")
    assert "queued" in waiting.stderr.readline()
    batch = cluster.start("sbatch", "-W", "--gpus=1", "--wrap", "exit 6")
    assert "Submitted" in batch.stdout.readline()
    cluster.crash(*DAEMONS)
    (cluster.work / "go").touch()
    assert running.wait(60) == 5
    cluster.up()
    assert waiting.communicate(timeout=60)[0] == "later\n"
    assert batch.wait(60) == 6


@needs_root
def test_a_killed_supervisor_leaves_no_process_and_frees_the_gpus(cluster):
    job = cluster.submit("--gpus=2", "--wrap",
                         f"setsid sleep 999 & echo $PPID $! >pids; {gate('never')}")
    supervisor, daemon = map(int, cluster.await_file("pids").split())
    os.kill(supervisor, signal.SIGKILL)
    cluster.await_state(job, "FAILED")
    assert not is_alive(daemon)
    assert history(cluster, "Failure", "-j", job) == ["its supervisor was killed"]
    cluster.batch("--gpus=2", "--wrap", "true")


@pytest.mark.parametrize("options, state, restarts", [((), "COMPLETED", "1"),
                                                      (("--no-requeue",), "NODE_FAIL", "0")])
def test_a_job_is_requeued_when_its_machine_shuts_down(cluster, options, state, restarts):
    job = cluster.submit(*options, "--wrap", '[ "$SLURM_RESTART_COUNT" ] && exit; '
                         f"echo $PPID >supervisor; {gate('never')}")
    os.kill(int(cluster.await_file("supervisor")), signal.SIGTERM)
    cluster.await_state(job, state)
    assert history(cluster, "Restarts", "-j", job) == [restarts]


def test_a_job_is_requeued_when_the_power_was_cut(cluster):
    job, supervisor = start_gated(cluster, "echo attempt ${SLURM_RESTART_COUNT-0}")
    cluster.crash(*DAEMONS)
    finish_gated(cluster, supervisor)
    step = cluster.dir / f"spool/{job}.0.batch"
    for name in "end.json", "plan.json":  # neither had reached the disk
        (step / name).write_text("")
    cluster.up()
    cluster.await_state(job, "COMPLETED")
    assert cluster.await_file(f"slurm-{job}.out") == "attempt 1\n"


def test_jobs_of_a_database_that_is_gone_are_ended_before_their_gpus_are_reused(cluster):
    cluster.submit("--gpus=2", "--wrap", f"echo $$ >script; {gate('never')}")
    script = int(cluster.await_file("script"))
    cluster.down()
    for path in (cluster.dir / "state").iterdir():
        path.unlink()
    cluster.up()
    assert cluster.batch("--gpus=2", "--wrap", f"[ -e /proc/{script} ] || echo gone") == "gone\n"


def test_a_renamed_node_keeps_its_jobs(cluster):
    job, _ = start_gated(cluster, "true")
    cluster.down()
    cluster.up("--node", "renamed")
    assert cluster.out("sinfo", "-hN", "-o", "%N") == "renamed"
    (cluster.work / "go").touch()
    cluster.await_state(job, "COMPLETED")


def refused_start(cluster, path: Path):
    """Start on a file that has been tampered with, and return the complaint."""
    tampered = path.read_bytes()
    result = cluster.run("berth", "up", "--detach", "--dir", cluster.dir, status=1)
    assert path.read_bytes() == tampered
    cluster.down()
    return result.stderr


def test_a_newer_or_damaged_database_is_refused_and_left_alone(cluster):
    cluster.down()
    path = cluster.dir / "state/berth.db"
    good = path.read_bytes()
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (1,)
        db.execute("PRAGMA user_version = 99")
    assert "has schema version 99" in refused_start(cluster, path)
    path.write_bytes(b"not a database" * 100)
    assert "Restore it from a backup" in refused_start(cluster, path)
    path.write_bytes(good)


def test_a_newer_spool_is_refused_and_left_alone(cluster):
    cluster.down()
    path = cluster.dir / "spool/format.json"
    good = json.loads(path.read_text())
    assert good["version"] == 1
    path.write_text(json.dumps({**good, "version": 99}))
    assert "has spool version 99" in refused_start(cluster, path)
    path.write_text(json.dumps(good))


def test_nothing_is_acknowledged_or_launched_before_it_is_committed(cluster):
    with closing(sqlite3.connect(cluster.dir / "state/berth.db", isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        sbatch = cluster.start("sbatch", "--wrap", "echo >ran")
        until(lambda: "cannot commit" in (cluster.dir / "log/controller.log").read_text())
        out, err = sbatch.communicate(timeout=60)
        assert (sbatch.returncode, out) == (1, "") and "database is locked" in err
    until(lambda: cluster.node_state("node1") == "idle")
    assert cluster.batch("--wrap", "echo $SLURM_JOB_ID") == "1\n"
    assert not (cluster.work / "ran").exists()


@pytest.mark.parametrize("change, listing, before", [
    ("scancel 1", "squeue -h -t all -o %T -j 1", "PENDING"),
    ("scancel 2_1", "squeue -h -r -o %i -j 2", "2_1\n2_2"),
    ("scontrol update NodeName=node1 State=DRAIN Reason=fan", "sinfo -h -o %E", "none"),
    ("scontrol release 1", "sinfo -h -O CPUsState:2", "0/")],
    ids=["job", "task", "node", "use"])
def test_no_listing_shows_a_change_before_it_is_committed(cluster, change, listing, before):
    def has_failed():
        shown.add(cluster.out(*listing.split()))
        return changer.poll() is not None

    cluster.submit("-H", "--wrap", "true")
    cluster.submit("-H", "--array=1-2", "--wrap", "true")
    shown = {cluster.out(*listing.split())}
    with closing(sqlite3.connect(cluster.dir / "state/berth.db", isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        changer = cluster.start(*change.split())
        until(has_failed)
        assert "database is locked" in changer.communicate()[1]
    until(lambda: cluster.node_state("node1") == "idle")
    assert {text for text in shown if "cannot save its state" not in text} == {before}


def test_a_plain_up_after_a_crash_starts_the_same_cluster(stopped):
    conf = stopped.write_conf("PartitionName=short Nodes=ALL Default=YES MaxTime=10")
    stopped.up("--conf", conf, "--simulate-gpus", 2)
    stopped.crash(*DAEMONS)
    plain = "berth", "up", "--detach", "--dir", stopped.dir
    assert f"starting with --conf {conf}, as before" in stopped.run(*plain).stderr
    assert stopped.out("sinfo", "-ho", "%P %l %N %G") == "short* 10:00 node1 gpu:simulated:2"
    stopped.down()
    stopped.run(*plain, "--conf=none", "--simulate-gpus=0")
    assert stopped.out("sinfo", "-ho", "%P %l %N %G") == "main* infinite node1 (null)"


def test_a_directory_of_the_spool_keeps_nothing_of_one_step_for_the_next(cluster):
    spare = cluster.dir / "spool/spare-0"
    look = "stat -c %i $(dirname $0); echo $SECRET"
    first = cluster.batch("--wrap", f"{look}; exit 1", env={"SECRET": "x" * 9999}, state="FAILED")
    until(lambda: {path.suffix for path in spare.glob("*")} == {".blank"})
    assert [path.read_text() for path in spare.iterdir()] == ["", ""]
    assert cluster.batch("--wrap", look) == f"{first.split()[0]}\n\n"


def nursery_of(cluster, pid_file):
    return int(cluster.out("ps", "-o", "ppid=", cluster.await_file(pid_file).strip()))


def test_a_nursery_that_is_killed_with_orders_in_hand_costs_no_job(cluster):
    first = cluster.submit("--wrap", f"echo $PPID >first; {gate('go')}")
    nursery = nursery_of(cluster, "first")
    os.kill(nursery, signal.SIGSTOP)
    second = cluster.submit("--wrap", "echo ran >>second")
    (cluster.work / "go").touch()
    cluster.await_state(first, "COMPLETED")
    until((cluster.dir / f"spool/{second}.0.batch/control.sock").exists)
    os.kill(nursery, signal.SIGKILL)
    cluster.await_state(second, "COMPLETED")
    assert cluster.await_file("second") == "ran\n"


def test_the_nursery_leaves_with_its_agent_and_its_supervisors_stay(cluster):
    job = cluster.submit("--wrap", f"echo $PPID >pid; {gate('go')}")
    nursery = nursery_of(cluster, "pid")
    cluster.crash("agent")
    until(lambda: not is_alive(nursery))
    assert cluster.out("ps", "-ww", "-o", "args=", cluster.await_file("pid").strip()).endswith(
        f"berth-supervisor {cluster.dir}/spool/{job}.0.batch")
    cluster.up()
    (cluster.work / "go").touch()
    cluster.await_state(job, "COMPLETED")


def test_a_node_that_cannot_start_jobs_is_drained_and_fails_none(stopped):
    own_bin = shutil.copytree(stopped.bin, stopped.work / "bin", symlinks=True)
    stopped.env["PATH"] = f"{own_bin}:{stopped.env['PATH']}"
    stopped.up()
    (own_bin / "berth-supervisor").rename(own_bin / "away")
    jobs = [stopped.submit("--wrap", "true") for _ in range(5)]
    until(lambda: "cannot start" in stopped.out("sinfo", "-ho", "%E"))
    (own_bin / "away").rename(own_bin / "berth-supervisor")
    until(lambda: not stopped.out("squeue", "-h", "-t", "running,completing"))
    stopped.run("scontrol", "update", "NodeName=node1", "State=RESUME")
    for job in jobs:
        stopped.await_state(job, "COMPLETED")


def test_a_launch_that_crosses_a_hello_is_not_started_once_it_is_cancelled(cluster):
    agent = cluster.pid("agent")
    cluster.submit("--wrap", f"echo >up; {gate('go')}")
    cluster.await_file("up")
    os.kill(agent, signal.SIGSTOP)
    try:
        os.kill(cluster.pid("controller"), signal.SIGHUP)
        until(lambda: "read again" in (cluster.dir / "log/controller.log").read_text())
        srun = cluster.start("srun", "--jobid=1", "true")
        until(lambda: "1.0" in cluster.out("squeue", "-hs", "-o", "%i"))
        cluster.run("scancel", "1.0")
    finally:
        os.kill(agent, signal.SIGCONT)
    assert "has been cancelled" in srun.communicate(timeout=60)[1]
    cluster.run("srun", "--jobid=1", "true")
    assert "step 1.0" not in (cluster.dir / "log/agent.log").read_text()
