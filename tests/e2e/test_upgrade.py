"""What each released version stored opens, whole, and running jobs outlive their programs.

tests/states/record made the states. OLD_BIN names the programs of an earlier build to upgrade from.
"""
import json
import os
import shutil
import signal
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from harness import ROOT, TIMEOUT, gate, is_alive, needs_root, until

STATES = sorted(path.parent for path in (ROOT / "tests/states").glob("*/berth.sql"))


def database_of(cluster):
    (cluster.dir / "state").mkdir(parents=True, exist_ok=True)
    return closing(sqlite3.connect(cluster.dir / "state/berth.db"))


def stored(state):
    db = sqlite3.connect(":memory:")
    db.executescript((state / "berth.sql").read_text())
    return db


def version_of(db):
    return db.execute("PRAGMA user_version").fetchone()[0]


def schema_of(db):
    return sorted(db.execute("SELECT name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite%'"))


def spool_version_of(folder):
    return json.loads((folder / "spool/format.json").read_text())["version"]


@needs_root
@pytest.mark.parametrize("state", STATES, ids=lambda state: state.name)
def test_a_stored_state_opens(stopped, state):
    with database_of(stopped) as db:
        db.executescript((state / "berth.sql").read_text())
    shutil.copytree(state / "spool", stopped.dir / "spool")
    stopped.up("--simulate-gpus", 2)

    stopped.run("scontrol", "release", 3)
    stopped.await_state(3, "COMPLETED")
    assert (stopped.dir / "slurm.conf.ran").read_text() == "variable\n"
    history = stopped.out("sacct", "-nP", "-j1,2,3,4", "-o", "JobID,JobName,State,ExitCode")
    assert history.split() == [
        "1|finished|FAILED|3:0", "1.batch|batch|FAILED|3:0",
        "2|interactive|COMPLETED|0:0", "2.0|interactive|COMPLETED|0:0",
        "3|held|COMPLETED|0:0", "3.batch|batch|COMPLETED|0:0",
        "4|unreported|FAILED|42:0", "4.batch|batch|FAILED|42:0"]
    assert "gres/gpu:simulated=1" in stopped.out("sacct", "-nPX", "-j1", "-o", "AllocTRES")
    assert "noisy fan" in stopped.out("scontrol", "show", "node")
    stopped.run("sbatch", "-W", "-d", "afterany:5", "-t1", "--wrap", "true")
    tasks = stopped.out("sacct", "-nPX", "-j5", "-o", "JobID,State").splitlines()
    assert sorted(tasks) == ["5_1|COMPLETED", "5_2|CANCELLED by 0", "5_3|COMPLETED"]
    assert "lab|gres/gpu=1" in stopped.out("sacctmgr", "-nP", "show", "assoc",
                                           "format=account,grptres")
    assert "short|00:10:00" in stopped.out("sacctmgr", "-nP", "show", "qos", "format=name,maxwall")
    assert "StartTime=2100-01-01" in stopped.out("scontrol", "show", "reservation", "far")
    assert stopped.submit("-H", "--wrap", "true") == 9


def test_every_version_has_a_stored_state(cluster):
    cluster.down()
    schemas = {version_of(db): schema_of(db) for db in map(stored, STATES)}
    with database_of(cluster) as db:
        assert set(schemas) == set(range(1, version_of(db) + 1))
        assert schemas[version_of(db)] == schema_of(db), \
            "the schema has changed: add a migration, and a state with tests/states/record"
    assert set(map(spool_version_of, STATES)) == set(range(1, spool_version_of(cluster.dir) + 1))


def test_a_migration_that_fails_changes_nothing(stopped):
    application, = stored(STATES[0]).execute("PRAGMA application_id").fetchone()
    with database_of(stopped) as db:
        db.executescript(f"PRAGMA application_id = {application}; CREATE TABLE token (in_the_way)")
        before = schema_of(db)
    failure = stopped.run("berth", "up", "--detach", "--dir", stopped.dir, status=1).stderr
    assert "so it stays at 0" in failure and "token already exists" in failure
    with database_of(stopped) as db:
        assert (version_of(db), schema_of(db)) == (0, before)
        db.execute("DROP TABLE token")
    stopped.up()
    stopped.batch("--wrap", "true")


def install(source, target):
    """As a package manager does: each program is a new file, which takes the old one's name."""
    target.mkdir(exist_ok=True)
    for program in Path(source).iterdir():
        shutil.copy(program, target / "new", follow_symlinks=False)
        (target / "new").rename(target / program.name)


def test_running_jobs_are_carried_across_an_upgrade(stopped):
    cluster, installed = stopped, stopped.work.parent / "bin"
    install(os.environ.get("OLD_BIN", cluster.bin), installed)
    cluster.env["PATH"] = f"{installed}:{cluster.env['PATH']}"
    cluster.configure("SlurmdParameters=config_overrides\nNodeName=node1 CPUs=8\n"
                      "DefMemPerCPU=200\nPartitionName=main Nodes=ALL Default=YES")

    def start(name):
        """Its step starts later, and needs a supervisor and a relay."""
        job = cluster.submit("--wrap", f"echo $PPID >{name}; {gate('go')}; srun --mpi=pmi2 true")
        return job, Path(f"/proc/{int(cluster.await_file(name))}/exe")

    (before, old_supervisor), (doomed, _) = start("before"), start("doomed")
    srun = cluster.start("srun", "--mpi=pmi2", "sh", "-c",
                         f"echo up; {gate('go')}; echo on; exit 7")
    assert srun.stdout.readline() == "up\n"
    queued = cluster.submit(f"--dependency=afterok:{before}", "--wrap", "true")

    install(cluster.bin, installed)
    assert os.readlink(old_supervisor).endswith(" (deleted)")
    stat = old_supervisor.with_name("stat").read_text()
    nursery = int(stat.rpartition(") ")[2].split()[1])
    os.kill(nursery, signal.SIGKILL)  # so that the old agent starts one of the new build
    until(lambda: not is_alive(nursery))
    between, new_supervisor = start("between")
    assert new_supervisor.samefile(installed / "berth-supervisor")
    cluster.run("srun", "--mpi=pmi2", "true")

    cluster.down()
    cluster.up()
    assert Path(f"/proc/{cluster.pid('agent')}/exe").samefile(installed / "berth-agent")
    assert cluster.out("sstat", "-nP", "-j", f"{before}.batch", "-o", "NTasks") == "1"
    cluster.run("scancel", doomed)
    cluster.await_state(doomed, "CANCELLED")
    (cluster.work / "go").touch()
    assert (srun.communicate()[0], srun.returncode) == ("on\n", 7)
    for job in before, between, queued:
        cluster.await_state(job, "COMPLETED")
        assert cluster.out("sacct", "-nPX", "-j", job, "-o", "Restarts") == "0"


def test_a_supervisor_passes_over_what_only_a_newer_agent_knows(cluster):
    job = cluster.submit("--wrap", f"trap 'echo >got' USR1; echo >up; {gate('go')}")
    cluster.await_file("up")
    cluster.crash("agent")
    with socket.socket(socket.AF_UNIX) as agent:
        agent.connect(str(cluster.dir / f"spool/{job}.0.batch/control.sock"))
        order = {"signal": signal.SIGUSR1, "tasks_only": True, "novelty": 1}
        for kind, body in ("FROM_THE_FUTURE", {}), ("SIGNAL_STEP", order):
            text = json.dumps({"type": kind, "body": body}).encode()
            agent.sendall(len(text).to_bytes(4, "big") + text)
        cluster.await_file("got")


def test_a_supervisor_that_hangs_up_is_not_taken_for_dead(cluster):
    job = cluster.submit("--wrap", f"echo >up; {gate('go')}")
    cluster.await_file("up")
    with socket.socket(socket.AF_UNIX) as rival:  # it drops the agent for this, and then in turn
        rival.connect(str(cluster.dir / f"spool/{job}.0.batch/control.sock"))
        rival.settimeout(TIMEOUT)
        until(lambda: not rival.recv(4096))
    (cluster.work / "go").touch()
    cluster.await_state(job, "COMPLETED")
