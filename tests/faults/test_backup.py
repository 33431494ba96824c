"""`berth backup` and `berth restore`."""
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from harness import gate, is_alive, needs_root, until

SKIPPED = 1_000_000


def backup(cluster, **options):
    cluster.run("berth", "backup", "backup", **options)
    return cluster.work / "backup"


def restore(cluster, **options):
    return cluster.run("berth", "restore", "--dir", cluster.dir, "backup", **options)


def state_files(cluster):
    return {path.name: path.is_file() and path.read_bytes()
            for path in (cluster.dir / "state").iterdir()}


def test_a_cluster_comes_back_from_nothing_but_its_backup(stopped):
    conf = stopped.write_conf("PartitionName=short Nodes=ALL Default=YES", cgroup="# ours")
    stopped.open_port()
    stopped.up("--conf", conf, "--simulate-gpus", 2)
    stopped.join("node2")
    unused = stopped.token()
    stopped.run("sacctmgr", "-i", "add", "account", "lab")
    stopped.batch("-J", "old", "--wrap", "true")
    waiting = stopped.submit("--begin=now+3600", "-w", "node2", "-o", "out", "--wrap", "echo $KEPT",
                             env={"KEPT": "variable"})
    assert backup(stopped).stat().st_mode & 0o777 == 0o600
    stopped.down()
    shutil.rmtree(stopped.dir)

    assert f"The next job's id is {waiting + SKIPPED + 1}." in restore(stopped).stdout
    assert next(stopped.dir.glob("state/restore-*/conf/cgroup.conf")).read_text() == "# ours\n"
    stopped.run("berth", "up", "--detach", "--dir", stopped.dir)
    assert stopped.out("sinfo", "-hN", "-n", "node1", "-o", "%P %G") == "short* gpu:simulated:2"
    assert stopped.out("sacct", "-nPX", "-j1", "-o", "JobName,State") == "old|COMPLETED"
    assert "lab" in stopped.out("sacctmgr", "-nP", "show", "account")
    assert stopped.show(waiting, "%T %r") == "PENDING JobHeldUser"
    assert "restored from a backup" in stopped.out("berth", "why", waiting)
    stopped.run("scontrol", "update", f"JobId={waiting}", "StartTime=now")
    stopped.run("scontrol", "release", waiting)
    assert stopped.await_file("out") == "variable\n"
    assert "revoked" in stopped.new_host("node3").join(unused, status=1).stderr


def test_nothing_runs_twice_and_no_id_is_used_again(stopped):
    stopped.configure("SlurmdParameters=config_overrides\nNodeName=node1 CPUs=8")

    def start(name, *options):
        return stopped.submit(*options, "--wrap",
                              f"echo {name} >>ran; echo $$ >{name}; {gate(f'end-{name}')}")

    survivor, ended = start("survivor"), start("ended")
    queued = start("queued", f"--dependency=afterany:{ended}")
    stopped.await_file("survivor"), stopped.await_file("ended")
    backup(stopped)
    for name in "ended", "queued":
        (stopped.work / f"end-{name}").touch()
    stopped.await_state(queued, "COMPLETED")
    until(lambda: not any(stopped.dir.glob(f"spool/{ended}.*")))
    later = start("later")
    stray = int(stopped.await_file("later"))
    stopped.down()
    restore(stopped)
    stopped.up()

    assert not is_alive(stray)
    stopped.await_state(ended, "NODE_FAIL")
    assert "restored from a backup" in stopped.out("sacct", "-nPXj", ended, "-o", "Failure")
    assert stopped.show(queued, "%T %r") == "PENDING JobHeldUser"
    assert stopped.out("srun", f"--jobid={survivor}", "printenv", "SLURM_STEP_ID") == "100000"
    (stopped.work / "end-survivor").touch()
    stopped.await_state(survivor, "COMPLETED")
    assert sorted(stopped.await_file("ran").split()) == ["ended", "later", "queued", "survivor"]

    first = stopped.submit("-H", "--wrap", "true")
    assert first == later + SKIPPED + 1
    stopped.down()
    restore(stopped)
    stopped.up()
    assert stopped.submit("-H", "--wrap", "true") == first + SKIPPED + 1


def test_a_backup_under_load_is_one_moment_and_has_all_that_was_acknowledged(cluster):
    acknowledged, done = [], threading.Event()

    def submit():
        while not done.is_set():
            acknowledged.append(cluster.submit("-o", "/dev/null", "--wrap", "true"))

    with ThreadPoolExecutor() as pool:
        load = pool.submit(submit)
        try:
            for count in 3, 6, 9:
                until(lambda: len(acknowledged) >= count)
                before = acknowledged[-1]
                with closing(sqlite3.connect(f"file:{backup(cluster)}?mode=ro", uri=True)) as db:
                    last, jobs, scripts = db.execute(
                        "SELECT max(id), count(*), (SELECT count(*) FROM live_job) FROM job"
                    ).fetchone()
                assert before <= last == jobs == scripts
        finally:
            done.set()
        load.result()
    assert [path.name for path in cluster.work.iterdir()] == ["backup"]


def test_a_restore_keeps_what_it_replaces_even_if_that_is_damaged(cluster):
    job = cluster.submit("-H", "--wrap", "true")
    backup(cluster)
    assert "the controller is running" in restore(cluster, status=1).stderr
    cluster.down()
    (cluster.dir / "state/berth.db").write_bytes(b"rubble" * 1000)
    restore(cluster)
    assert next(cluster.dir.glob("state/restore-*/replaced/berth.db")).read_bytes() == (
        b"rubble" * 1000)
    cluster.up()
    assert cluster.show(job, "%T") == "PENDING"


@needs_root
def test_root_backs_up_and_restores_for_a_controller_without_root(stopped):
    stopped.dir.mkdir()
    shutil.chown(stopped.dir, "daemon")
    stopped.configure("SlurmUser=daemon")
    job = stopped.submit("-H", "--wrap", "true")
    stopped.down()
    stopped.run("berth", "backup", "--dir", stopped.dir, "backup")
    restore(stopped)
    assert {path.owner() for path in (stopped.dir / "state").rglob("*")} == {"daemon"}
    stopped.up()
    assert Path(f"/proc/{stopped.pid('controller')}").owner() == "daemon"
    stopped.run("scontrol", "release", job)
    stopped.await_state(job, "COMPLETED")


def flip(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at:][1:]


def test_a_file_that_is_not_a_whole_backup_changes_nothing(cluster):
    cluster.submit("-H", "--wrap", "echo precious")
    path = backup(cluster)
    good = path.read_bytes()
    cluster.down()
    before = state_files(cluster)
    for data, complaint in [(b"", "not from `berth backup`"), (good[:-1], "cut short"),
                            (before["berth.db"], "not from `berth backup`"),
                            (flip(good, good.index(b"precious")), "damaged"),
                            (flip(good, good.rindex(b"controller.key")), "damaged"),
                            (flip(good, -32), "damaged"), (flip(good, -24), "damaged")]:
        path.write_bytes(data)
        assert complaint in restore(cluster, status=1).stderr
        assert state_files(cluster) == before


def test_a_newer_berths_backup_changes_nothing(cluster):
    cluster.down()
    database = cluster.dir / "state/berth.db"
    good = database.read_bytes()
    with closing(sqlite3.connect(database)) as db:
        db.execute("PRAGMA user_version = 99")
    backup(cluster)
    database.write_bytes(good)
    assert "has schema version 99" in restore(cluster, status=1).stderr
    assert database.read_bytes() == good


def test_no_controller_starts_on_a_restore_that_was_cut_short(cluster):
    job = cluster.submit("-H", "--wrap", "true")
    backup(cluster)
    cluster.down()
    (cluster.dir / "state/restoring").mkdir()
    (cluster.dir / "state/berth.db").rename(cluster.dir / "state/restoring/berth.db")
    assert "Run `berth restore` again" in cluster.run("berth", "up", "--dir", cluster.dir,
                                                      "--detach", status=1).stderr
    restore(cluster)
    cluster.up()
    assert cluster.show(job, "%T") == "PENDING"


@pytest.mark.parametrize("target, complaint", [("missing/backup", "No such file or directory"),
                                               (".", "not a plain file"),
                                               ("../cluster/state/berth.db", "the state itself")])
def test_a_backup_to_a_bad_place(cluster, target, complaint):
    assert complaint in cluster.run("berth", "backup", target, status=1).stderr


def test_a_backup_replaces_an_empty_file_or_a_backup_and_no_other(cluster):
    target = cluster.work / "target"
    target.write_text("notes\n" * 100)
    assert "is not a backup" in cluster.run("berth", "backup", target, status=1).stderr
    assert target.read_text() == "notes\n" * 100
    target.write_text("")
    cluster.run("berth", "backup", target)
    first = target.read_bytes()
    cluster.submit("--hold", "--wrap", "true")
    cluster.run("berth", "backup", target)
    assert first and target.read_bytes() != first


@needs_root
@pytest.mark.parametrize("verb", ["backup", "restore"])
def test_only_admins(cluster, verb):
    result = cluster.run("berth", verb, "backup", user="nobody", status=1)
    assert "Only root or whoever started the cluster" in result.stderr
    assert not any(cluster.work.iterdir())
