"""PurgeJobAfter. Jobs are aged by changing their rows while the cluster is down."""
import sqlite3
from contextlib import closing

from harness import until

DAY_MS = 86_400_000


def database(cluster):
    return closing(sqlite3.connect(cluster.dir / "state/berth.db", isolation_level=None))


def history(cluster):
    return cluster.out("sacct", "-nP", "-S", "2000-01-01", "-o", "JobID").split()


def test_old_history_goes_and_live_jobs_usage_and_ids_stay(stopped):
    cluster = stopped
    cluster.configure("")
    old, recent = (cluster.submit("--wait", "--wrap", "srun true") for _ in range(2))
    waiting = cluster.submit("--begin=now+1day", "--wrap", "true")
    unforgotten, newest = (cluster.submit("--wait", "--wrap", "true") for _ in range(2))
    cluster.down()
    with database(cluster) as db:
        for job, days in (old, 3), (recent, 1), (waiting, 3), (unforgotten, 3), (newest, 3):
            db.execute("UPDATE job SET submit_ms = submit_ms - :by, end_ms = max(end_ms - :by, 0),"
                       " eligible_ms = min(eligible_ms, submit_ms - :by) WHERE id = :job",
                       {"by": days * DAY_MS, "job": job})
        db.execute("DELETE FROM live_job WHERE job_id IN (?, ?, ?)", (old, recent, newest))
        ledgers = db.execute("SELECT * FROM ledger").fetchall()
    cluster.up()
    before = history(cluster)
    assert before[:3] == [f"{old}", f"{old}.batch", f"{old}.0"]

    cluster.configure("PurgeJobAfter=2days")
    until(lambda: "purged 1 job from history" in cluster.log("controller"))
    assert history(cluster) == before[3:]
    assert cluster.show(waiting, "%T") == "PENDING"
    cluster.down()
    with database(cluster) as db:
        assert db.execute("SELECT * FROM ledger").fetchall() == ledgers
        assert db.execute("SELECT * FROM step WHERE key_job_id = ?", (old,)).fetchall() == []
    cluster.up()
    assert int(cluster.submit("--hold", "--wrap", "true")) == int(newest) + 1
