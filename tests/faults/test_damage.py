"""A damaged database is refused, and left exactly as it was."""
import sqlite3
from contextlib import closing

import pytest

PAGE = 4096
FRAME = 24 + PAGE
DATABASE, LOG = "berth.db", "berth.db-wal"


def state_files(cluster):
    """The -shm file is an index that SQLite makes anew from the log."""
    return {path.name: path.read_bytes() for path in (cluster.dir / "state").iterdir()
            if not path.name.endswith("-shm")}


def put_back(cluster, files):
    for path in (cluster.dir / "state").iterdir():
        path.unlink()
    for name, data in files.items():
        if data is not None:
            (cluster.dir / "state" / name).write_bytes(data)


def spoil(data, at, length=100):
    return data[:at] + b"\xa5" * length + data[at + length:]


def root_page(cluster, table):
    with closing(sqlite3.connect(cluster.dir / "state" / DATABASE)) as db:
        query = "SELECT rootpage FROM sqlite_master WHERE name = ?"
        return (db.execute(query, [table]).fetchone()[0] - 1) * PAGE


def check_refused(cluster, good, damages):
    try:
        for name, data in damages:
            put_back(cluster, {**good, name: data})
            before = state_files(cluster)
            result = cluster.run("berth", "up", "--detach", "--dir", cluster.dir, status=1)
            assert str(cluster.dir / "state" / name) in result.stderr
            assert "`berth restore FILE`" in result.stderr
            assert state_files(cluster) == before
            cluster.run("berth", "backup", "--dir", cluster.dir, "backup", status=1)
            assert not any(cluster.work.iterdir())
    finally:
        cluster.down()
        put_back(cluster, good)


@pytest.fixture
def crashed(cluster):
    """Five jobs that are only in the log. Gives the files, and where the table `token` is."""
    cluster.down()
    at = root_page(cluster, "token")
    cluster.up()
    for _ in range(5):
        cluster.submit("-H", "--wrap", "true")
    cluster.crash("controller", "agent")
    return state_files(cluster), at


def test_after_a_clean_stop(cluster):
    cluster.submit("-H", "--wrap", "true")
    cluster.down()
    at, good = root_page(cluster, "job"), state_files(cluster)
    database = good[DATABASE]
    check_refused(cluster, good, [(DATABASE, data) for data in (
        spoil(database, 0), spoil(database, at), database[:len(database) // 2], b"")])


def test_after_a_crash_the_log_is_left_alone_too(cluster, crashed):
    good, at = crashed
    database, log = good[DATABASE], good[LOG]
    check_refused(cluster, good, [
        (DATABASE, spoil(database, at)), (DATABASE, b""), (DATABASE, None),
        (LOG, spoil(log, 0)), (LOG, spoil(log, 32 + FRAME + 500)), (LOG, spoil(log, 32, 24))])
    cluster.up()
    assert cluster.out("squeue", "-ho", "%i").split() == list("12345")


def test_a_torn_last_commit_is_not_damage(cluster, crashed):
    good, _ = crashed
    put_back(cluster, {**good, LOG: spoil(good[LOG], len(good[LOG]) - FRAME - 500)})
    cluster.up()
    assert cluster.out("squeue", "-ho", "%i").split() == list("1234")


def test_damage_that_a_start_does_not_read_is_told_by_whatever_does(cluster):
    cluster.down()
    cluster.run("berth", "backup", "backup")
    last_good = (cluster.work / "backup").read_bytes()
    at, good = root_page(cluster, "step"), state_files(cluster)
    put_back(cluster, {**good, DATABASE: spoil(good[DATABASE], at)})
    try:
        cluster.up()
        assert "is damaged" in cluster.run("berth", "backup", "backup", status=1).stderr
        assert [path.read_bytes() for path in cluster.work.iterdir()] == [last_good]
        cluster.submit("-H", "--wrap", "true")
        for command in ["sacct"], ["sbatch", "--wrap", "true"], ["squeue"]:
            complaint = cluster.run(*command, status=1).stderr
            assert "malformed" in complaint and "`berth restore FILE`" in complaint
        assert "malformed" in cluster.log("controller")
    finally:
        cluster.down()
        put_back(cluster, good)
