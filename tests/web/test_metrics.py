"""/metrics against promtool and its page of the manual, and what watching costs the nodes."""
import os
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from fleet import fleet_of
from harness import BUILD, ROOT, needs_root, until
from lab import Lab
from web import samples, serving

PROMTOOL = shutil.which("promtool", path=f"{BUILD}/promtool:{os.environ['PATH']}")


def complaints(text):
    result = subprocess.run([PROMTOOL, "check", "metrics"], input=text, text=True,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert bool(result.returncode) == bool(result.stdout)
    return result.stdout


@needs_root
def test_promtool_accepts_every_metric_and_the_manual_lists_it(host):
    lab = Lab(host, {"a": 2, "b": 2}, idle_s=1)
    lab.submit("amara", 'quote"\\', "--gres=gpu:2")
    lab.submit("bruno", "part", "--gres=gpumem:20G")
    lab.submit("chen", "later", "--array=1-5", "--hold")

    def with_all_readings():
        """Those of a node lapse whenever it is slow."""
        text = web.request("/metrics").text
        return 'idle{node="a",gpu="0"} 1' in text and 'watts{node="b",gpu="1"}' in text and text

    with lab.serving() as web:
        text = until(with_all_readings)
        metrics = samples(text)
        lab.cluster.crash("controller")
        until(lambda: web.metrics() == {"berth_up": 0})
        assert complaints(web.request("/metrics").text) == ""

    assert complaints(text) == ""
    assert "_total" in complaints(text.replace("berth_jobs_failed_total", "berth_jobs_failed"))
    assert len(metrics) == len(re.findall(r"^berth_", text, re.M))  # none is there twice
    assert metrics.items() >= {
        "berth_up": 1,
        'berth_nodes{state="up"}': 2,
        'berth_gpus{state="whole"}': 2, 'berth_gpus{state="shared"}': 1,
        'berth_gpus{state="free"}': 1, 'berth_gpus{state="withdrawn"}': 0,
        'berth_gpu_idle{node="b",gpu="1"}': 0,
        'berth_jobs{partition="main",state="PENDING",reason="JobHeldUser"}': 5,
        "berth_jobs_pending": 5, "berth_jobs_submitted_total": 7,
        'berth_controller_requests_total{type="SUBMIT"}': 3,
    }.items()
    assert metrics["berth_scheduler_slice_seconds_count"] > 0
    manual = (ROOT / "docs/monitoring.md").read_text()
    assert set(re.findall(r"^# TYPE (\w+)", text, re.M)) == set(re.findall(r"\bberth_\w+", manual))


def test_nodes_are_asked_only_while_someone_looks_and_once_for_all_viewers(head):
    def watch(_):
        with serving(head) as web:
            until(lambda: web.get("board") and min(fleet.asked[f"rack00{n}"] for n in "123") >= 5)

    with fleet_of(head, 3) as fleet:
        head.run("sinfo")
        assert not fleet.asked
        began = time.monotonic()
        with ThreadPoolExecutor() as pool:
            list(pool.map(watch, range(4)))
        assert max(fleet.asked.values()) <= 1 + (time.monotonic() - began) / 0.9


def test_a_node_that_gives_no_readings_loses_only_its_own(head):
    def measured():
        return ["util" in node["gpus"][0] for node in web.get("board")["nodes"] if node["gpus"]]

    with fleet_of(head, 2) as fleet, serving(head) as web:
        until(lambda: measured() == [True, True])
        fleet.mute.add("rack001")
        until(lambda: measured() == [False, True])
        fleet.mute.clear()
        until(lambda: measured() == [True, True])
