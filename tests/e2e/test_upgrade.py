"""What each released version stored opens, whole. tests/states/record made those states."""
import shutil
import sqlite3
from contextlib import closing

import pytest

from harness import ROOT, needs_root

STATES = sorted(path.parent for path in (ROOT / "tests/states").glob("*/berth.sql"))


@needs_root
@pytest.mark.parametrize("state", STATES, ids=lambda state: state.name)
def test_a_stored_state_opens(stopped, state):
    (stopped.dir / "state").mkdir(parents=True)
    with closing(sqlite3.connect(stopped.dir / "state/berth.db")) as db:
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
    assert stopped.submit("-H", "--wrap", "true") == 5


def test_the_current_schema_has_a_stored_state(cluster):
    cluster.down()
    with closing(sqlite3.connect(cluster.dir / "state/berth.db")) as db:
        version, = db.execute("PRAGMA user_version").fetchone()
    assert any(f"PRAGMA user_version = {version};" in (state / "berth.sql").read_text()
               for state in STATES)
