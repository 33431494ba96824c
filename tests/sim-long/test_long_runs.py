import os
import re
from pathlib import Path

import pytest

from simulator import simulate

PAGE = Path(__file__).parents[2] / "docs/scheduling.md"


def test_a_million_stormy_events_break_no_rule():
    report = simulate(os.environ.get("SEED", 1), "stormy", 1000000)
    assert int(report["events"]) >= 1000000 and int(report["PREEMPTED"]) > 0


@pytest.mark.parametrize("kind, row", [("backfill", "With backfill"), ("no-backfill", "Without")])
def test_the_docs_give_the_figures_of_the_mixed_workload(kind, row):
    line = re.search(rf"^\| {row} .*", PAGE.read_text(), re.M)[0]
    report = simulate(1, kind, 2000)
    assert re.findall(r"\d[\d.]*", line.replace(",", "")) == [report[name] for name in (
        "gpu_use_percent", "small_wait_mean_min", "small_wait_p95_min", "large_wait_mean_min",
        "large_wait_p95_min")]
