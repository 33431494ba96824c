"""Large answers."""
import sqlite3
from contextlib import closing

from harness import gate


def test_jobs_with_long_texts_can_still_be_listed(cluster):
    text = "\x01" * 8190
    options = [word for name in ("-J", "--comment", "-o", "-e", "-i") for word in (name, text)]
    cluster.run("sh", "-c", 'for i in $(seq 290); do sbatch -QH "$@" --wrap true; done', "sh",
                *options)
    ids = [str(job) for job in range(1, 291)]
    assert cluster.out("squeue", "-h", "-S", "i", "-o", "%i").split() == ids
    assert cluster.out("sacct", "-nPX", "-j", ",".join(ids), "-o", "JobID").split() == ids


def test_a_job_with_more_steps_than_a_page_holds(cluster):
    first = cluster.submit("--wrap", f"srun true; echo >up; {gate('go')}")
    cluster.await_file("up")
    cluster.down()
    with closing(sqlite3.connect(cluster.dir / "state/berth.db")) as db, db:
        db.executemany("INSERT INTO step (key_job_id, key_attempt, key_id, spec_name, state,"
                       " start_ms) VALUES (1, 0, ?, 'true', 'COMPLETED', 1)", zip(range(1, 4500)))
    cluster.up()
    second = cluster.submit("-H", "--wrap", "true")
    assert cluster.out("sacct", "-nP", "-j", f"{first},{second}", "-o", "JobID").split() == [
        "1", "1.batch", *(f"1.{step}" for step in range(4500)), "2"]
